"""Keeping a command, and every Python process that it starts, on this machine."""

import os
from contextlib import contextmanager

GUARD = """
import pathlib, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in (None, "127.0.0.1", "localhost", "::1"):
        with pathlib.Path(__file__).with_name("tried").open("a") as tried:
            print(sys.argv, host, file=tried)
        raise OSError("this must stay on the machine")

sys.addaudithook(refuse)
"""


@contextmanager
def offline(folder):
    """An environment in which a connection beyond this machine is refused, and fails the test."""
    (folder / "sitecustomize.py").write_text(GUARD)
    (tried := folder / "tried").touch()
    # Some libraries report usage only where they see no sign of a test, and the command must
    # turn that off itself.
    signs = ("CI", "PYTEST_", "DAGSTER_", "GX_", "MLFLOW_")
    plain = {name: value for name, value in os.environ.items() if not name.startswith(signs)}
    paths = [str(folder), *filter(None, [os.environ.get("PYTHONPATH")])]
    yield plain | {"PYTHONPATH": os.pathsep.join(paths)}
    assert not tried.read_text(), tried.read_text()
