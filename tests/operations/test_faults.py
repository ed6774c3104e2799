import json
import shutil
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.building import exported, transit, write_crashes
from transit_assets.studies import open_project
from transit_assets.warehouse import validator
from transit_assets.warehouse.database import locked

STUDY = "crash_severity"


@pytest.fixture
def webhook():
    told = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            told.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", told
        server.shutdown()


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_a_broken_file_is_loud_and_leaves_the_last_good_outputs(trained_crashes, webhook):
    folder, (address, told) = trained_crashes, webhook
    settings, broken = folder / "transit.toml", folder / "crashes-broken.csv"
    settings.write_text(f'webhook = "{address}"\n{settings.read_text()}')
    broken.write_text("crash_id,weather\n1,Rain\n")
    assert "crashes-broken.csv" in transit(folder, "run", STUDY, status=1)
    page = (folder / "report.html").read_text("utf-8")
    assert "The last run failed, so these figures are those of 20" in page
    assert "The odds rise most when" in page
    assert len(exported(folder, "crash_severity_scores")) == 3_000
    assert [message["failed"] for message in told] == [["raw_crashes"]]

    broken.unlink()
    transit(folder, "run", STUDY)
    assert "The last run failed" not in (folder / "report.html").read_text("utf-8")
    assert len(told) == 1


def test_one_studys_failure_leaves_the_others_running(trained_crashes):
    folder, settings = trained_crashes, trained_crashes / "transit.toml"
    settings.write_text(f'{settings.read_text()}[sources.trips]\nfiles = ["trips.csv"]\n')
    (folder / "trips.csv").write_text("Service unavailable\n")
    write_crashes(folder, 10, date(2024, 1, 1), date(2024, 1, 2))
    assert "trips.csv" in transit(folder, "score", status=1)
    assert len(exported(folder, "crash_severity_scores")) == 3_010
    page = (folder / "report.html").read_text("utf-8")
    assert "trips.csv" in page and "3,010" in page


def test_a_checker_that_dies_passes_no_table_and_is_started_again(trained_crashes):
    write_crashes(trained_crashes, 10, date(2024, 1, 1), date(2024, 1, 2))
    validator.start().kill()
    assert "Great Expectations stopped" in transit(trained_crashes, "score", status=1)
    assert len(exported(trained_crashes, "crash_severity_scores")) == 3_000
    assert "Scored 10 rows" in transit(trained_crashes, "score")


def test_a_copy_never_writes_to_the_original(trained_crashes, _trained_crashes):
    before = contents(_trained_crashes)
    assert "Version 2 " in transit(trained_crashes, "run", STUDY, "--retrain")
    transit(trained_crashes, "rollback", STUDY)
    assert contents(_trained_crashes) == before


def test_a_lost_registry_is_trained_again(trained_crashes):
    shutil.rmtree(trained_crashes / "mlruns")
    assert "is the champion" in transit(trained_crashes, "run", STUDY)


def test_a_second_run_waits_and_says_for_whom_while_readers_go_on(trained_crashes):
    project, messages, order = open_project(trained_crashes), [], []
    is_waiting = threading.Event()

    def second():
        with locked(project, lambda message: (messages.append(message), is_waiting.set())):
            order.append("second")

    with locked(project, print):
        (thread := threading.Thread(target=second)).start()
        assert is_waiting.wait(30)
        assert "3000" in transit(
            trained_crashes, "sql", "select count(*) from crash_severity_scores"
        )
        assert "champion" in transit(trained_crashes, "models")
        order.append("first")
    thread.join()
    assert order == ["first", "second"]
    assert messages[0].startswith("Waiting for") and "(process " in messages[0]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("timezone = “UTC”", "straight quotes"),
        ('timezone =\xa0"UTC"', "no-break space"),
        ('files = ["C:\\data\\crashes.csv"]', "with / in place"),
    ],
)
def test_a_line_of_settings_that_cannot_be_read_is_quoted_with_its_cause(tmp_path, line, hint):
    (tmp_path / "transit.toml").write_text(f"# Ours\n{line}\n", encoding="utf-8")
    said = transit(tmp_path, "models", status=2)
    assert line in said and hint in said
