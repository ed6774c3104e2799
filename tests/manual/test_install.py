import os
import subprocess
import sys
from datetime import date

from tests.building import exported
from tests.manual.reading import ROOT, commands
from transit_assets.simulation.crashes import LEVELS, simulate_crashes


def test_the_readmes_path_from_pip_to_a_report(tmp_path):
    site, folder = tmp_path / "site", tmp_path / "mine"
    install = "-m pip install --quiet --no-deps --no-build-isolation --no-index . --target"
    subprocess.run([sys.executable, *install.split(), site], cwd=ROOT, check=True)
    folder.mkdir()
    crashes = simulate_crashes(2_000, date(2023, 1, 1), date(2024, 12, 31))
    is_older = crashes["occurred_at"].dt.year == 2023
    crashes[is_older].to_csv(folder / "crashes-2023.csv", index=False)
    crashes[~is_older].to_excel(folder / "crashes-2024.xlsx", index=False)

    def installed(*words):
        command = [sys.executable, next(site.glob("bin/transit*")), *words]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    [init] = [words for words in commands() if words[0] == "init"]
    assert installed(*init).returncode == 0
    assert "timezone: this still needs your answer" in installed("run").stderr
    settings, answers = folder / "transit.toml", {"timezone": '"UTC"', "levels": LEVELS}
    lines = [
        f"{key} = {answers[key]}" if '"ASK:' in line and (key := line.split()[0]) else line
        for line in settings.read_text("utf-8").splitlines()
    ]
    settings.write_text("\n".join(lines), "utf-8")
    done = installed("run", "--budget", "2")
    assert (done.returncode, done.stderr) == (0, "")
    assert len(exported(folder, "crash_severity_scores")) == 2_000
    assert "What makes a crash serious or fatal?" in (folder / "report.html").read_text("utf-8")
