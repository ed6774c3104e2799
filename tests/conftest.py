import re
import shutil
from datetime import date
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.building import transit, write_crashes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def real_data(tmp_path):
    """Makes a writable copy of a folder of real data, or skips the test where there is none."""

    def copy(name):
        if not (REAL_DATA / name).is_dir():
            pytest.skip("the real data is not here")
        folder = shutil.copytree(REAL_DATA / name, tmp_path / name, copy_function=shutil.copyfile)
        for inner in (folder, *folder.rglob("*/")):
            inner.chmod(0o755)
        return folder

    return copy


@pytest.fixture(scope="session")
def _trained_crashes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes")
    write_crashes(folder, 3_000, date(2023, 1, 1), date(2023, 12, 31))
    transit(folder, "run", "crash_severity")
    return folder


@pytest.fixture
def trained_crashes(_trained_crashes, tmp_path):
    """A copy of a project with a year of simulated crashes and a severity champion."""
    return shutil.copytree(_trained_crashes, tmp_path / "a copy")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the path")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    """A browser tab that may ask nothing of another machine. Its `errors` are the console's."""
    page = browser.new_page()
    outside, page.errors = [], []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("console", lambda said: said.type == "error" and page.errors.append(said.text))
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert outside == [] and page.errors == []
