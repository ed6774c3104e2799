"""The manual's examples that need no demo."""

import re
import subprocess
import tomllib

import pytest

from docs.reference import PAGES
from tests.building import transit
from tests.manual.reading import ROOT, commands, examples
from transit_assets.orchestration.jobs import definitions
from transit_assets.studies import open_project


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == PAGES[name](), "Run `make reference`."


@pytest.mark.parametrize("block", examples("toml"), ids=lambda block: block.split()[0])
def test_the_manuals_settings_are_accepted(block, tmp_path):
    zone = "" if "timezone" in tomllib.loads(block) else 'timezone = "UTC"\n'
    (tmp_path / "transit.toml").write_text(zone + block, encoding="utf-8")
    assert definitions(open_project(tmp_path)).resolve_all_asset_specs()


def test_the_readmes_make_targets_run_what_the_other_tests_run():
    targets = re.findall(r"^make (\w+)", "\n".join(examples("sh")), re.MULTILINE)
    dry = subprocess.run(["make", "-ns", *targets], cwd=ROOT, capture_output=True, text=True)
    called = re.findall(r"run --frozen (transit \w+|pytest)", dry.stdout)
    assert called == ["transit demo", "transit ui", "pytest"]


def test_the_manuals_question_has_the_answer_shown(real_data):
    [words], [block] = commands("console"), examples("console")
    transit(folder := real_data("south_australia"), "run", "crash_network")
    shown = block.partition("\n")[2].split()
    assert transit(folder, *words).split()[: len(shown)] == shown
