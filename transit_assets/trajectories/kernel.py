"""How the sequential loops are compiled."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))
"""For arguments to kernels: Numba compiles one again for each literal that it is given."""

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"arcp", "reassoc", "contract"},
    "_nrt": False,
}


@cache
def _version(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


class _FolderCache(FunctionCache):
    """Numba's own misses a change to what a kernel takes from the files beside it."""

    def _index_key(self, *arguments: Any) -> tuple[Any, int]:
        folder = Path(self._py_func.__code__.co_filename).parent
        return super()._index_key(*arguments), _version(folder)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba's own first loads the whole of its compiler, which a cached kernel does not use."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def kernel(function: F) -> F:
    """Compiled once and kept on disk. It releases the GIL, so that days can run on threads.

    It may allocate no array. That spares it the counting of references, a third of its time.
    """
    compiled: Any = numba.njit(cache=True, **_OPTIONS)(function)
    compiled._cache = _FolderCache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A small part of a kernel, compiled into it: a call would copy every field of its tuples."""
    return cast(F, numba.njit(forceinline=True, **_OPTIONS)(function))
