"""`transit ui`, as a service is left to run it."""

import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import date

import dagster as dg
import psutil
import pytest
from dagster_graphql import DagsterGraphQLClient

from benchmarks.serving import free_port
from tests.building import TRANSIT, exported, write_crashes
from tests.offline import offline
from transit_assets.orchestration.instance import open_instance
from transit_assets.studies import open_project

PATIENCE_S = 240


def eventually(find, patience_s=PATIENCE_S):
    for _ in range(2 * patience_s):
        if found := find():
            return found
        time.sleep(0.5)
    raise TimeoutError


@contextmanager
def ui(folder, environment):
    """Gives Dagster's port, MLflow's port and the Dagster instance."""
    ports = free_port(), free_port()
    command = [*TRANSIT, "ui", "--port", ports[0], "--mlflow-port", ports[1], "-C", folder]
    with subprocess.Popen(map(str, command), env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert b"http://127.0.0.1" in [process.stdout.readline() for _ in range(3)][-1]
            with open_instance(open_project(folder)) as instance:
                yield *ports, instance
            servers = psutil.Process(process.pid).children(recursive=True)
            assert listening(servers) == {"127.0.0.1"}
        finally:
            process.terminate()
    assert not psutil.wait_procs(servers, 10)[1]


def listening(processes):
    ours = {process.pid for process in processes}
    return {c.laddr.ip for c in psutil.net_connections() if c.pid in ours and c.status == "LISTEN"}


def test_the_uis_stay_on_this_machine_share_the_project_and_make_up_a_missed_retrain(
    trained_crashes, tmp_path, page
):
    folder = trained_crashes
    with (folder / "transit.toml").open("a") as settings:
        settings.write('[crash_network]\ntrials = 1\n[schedules]\nscore = "off"\n')
    page.set_default_timeout(1000 * PATIENCE_S)
    with offline(tmp_path) as environment:
        with ui(folder, environment) as (dagster, mlflow, instance):
            page.goto(f"http://127.0.0.1:{dagster}/assets/marts/crash_severity_scores")
            page.get_by_text("probability_").first.wait_for()
            page.goto(f"http://127.0.0.1:{mlflow}/#/models/crash_severity")
            page.get_by_text("champion").first.wait_for()
            page.goto("about:blank")
            page.errors.clear()  # those pages are not ours

            write_crashes(folder, 10, date(2024, 1, 1), date(2024, 1, 2))
            launched = DagsterGraphQLClient("127.0.0.1", dagster).submit_job_execution("score")
            predict = ["predict", "crash_severity", "crashes-2024-01-01.csv", "-o", "out.csv"]
            commands = [
                subprocess.Popen([*TRANSIT, *words], cwd=folder, env=environment)
                for words in (["run", "crash_severity"], predict)
            ]
            assert [command.wait() for command in commands] == [0, 0]
            eventually(lambda: instance.get_run_by_id(launched).is_finished)
            assert instance.get_run_by_id(launched).is_success
            assert len(exported(folder, "crash_severity_scores")) == 3_010
            [schedule] = eventually(instance.all_instigator_state)

        # The machine is now off for seventy days, over at least two retrains.
        then = time.time() - 70 * 86_400
        was = schedule.instigator_data._replace(start_timestamp=then, last_iteration_timestamp=then)
        with open_instance(open_project(folder)) as instance:
            instance.update_instigator_state(schedule.with_data(was))
        with ui(folder, environment) as (_, _, instance):
            retrains = dg.RunsFilter(job_name="retrain")
            eventually(lambda: any(run.is_finished for run in instance.get_runs(retrains)))
            assert [run.is_success for run in instance.get_runs(retrains)] == [True]
    assert len(exported(folder, "crash_network_edges"))


def test_the_guard_notices_a_connection_to_another_machine(tmp_path):
    event = "import sys; sys.audit('socket.connect', None, ('192.0.2.1', 80))"  # opens no socket
    with pytest.raises(AssertionError, match="192"), offline(tmp_path) as environment:
        subprocess.run([sys.executable, "-c", event], env=environment, capture_output=True)


def test_a_watcher_hears_of_an_event_while_its_run_goes_on(tmp_path):
    (tmp_path / "transit.toml").write_text('timezone = "UTC"')
    project, heard = open_project(tmp_path), []
    with open_instance(project) as writer, open_instance(project) as watcher:
        run = writer.add_run(dg.DagsterRun(job_name="score"))
        writer.report_engine_event("first", run)
        watcher.watch_event_logs(run.run_id, None, lambda event, cursor: heard.append(event))
        writer.report_engine_event("second", run)
        eventually(lambda: "second" in [event.message for event in heard], 10)
