"""The commands and their options. Each imports its work when called, so that --help is quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from transit_assets.errors import TransitError, explain, is_disk_full
from transit_assets.warehouse import validator

app = typer.Typer(
    help="Checked tables, tuned models and a monthly report from your own transit and crash files.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, typer.Option("-C", metavar="FOLDER", help="The project folder.")]
StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="Such as crash_severity.")]
AcceptLoss = Annotated[
    bool, typer.Option("--accept-loss", help="Go on though a source has lost dates that it had.")
]
HERE = Path()


@app.callback()
def _before_command(context: typer.Context, folder: Folder = HERE) -> None:
    """-C may also stand before the command."""
    context.default_map = {str(context.invoked_subcommand): {"folder": folder}}
    if context.invoked_subcommand in ("demo", "run", "score"):
        validator.start()  # before Dagster is imported, so that the two load side by side


@app.command()
def demo(folder: Folder = HERE) -> None:
    """Write a simulated operator's files, and run everything on them."""
    from transit_assets.cli import running

    running.demo(folder)


@app.command()
def init(
    files: Annotated[list[Path], typer.Argument(metavar="FILE…")], folder: Folder = HERE
) -> None:
    """Read your files and write a commented transit.toml."""
    from transit_assets.cli.init import init

    init(files, folder)


@app.command()
def run(
    names: Annotated[list[str] | None, typer.Argument(metavar="[STUDY or TABLE…]")] = None,
    budget: Annotated[
        float | None,
        typer.Option(min=1, metavar="SECONDS", help="For each study's sweep and fits [120]."),
    ] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Start from a first fit, though nothing changed.")
    ] = False,
    accept_loss: AcceptLoss = False,
    folder: Folder = HERE,
) -> None:
    """Build what is named and all that it needs, or everything."""
    from transit_assets.cli import running

    running.run(folder, names or [], running.RunOptions(budget, retrain, accept_loss))


@app.command()
def score(accept_loss: AcceptLoss = False, folder: Folder = HERE) -> None:
    """Load new files and score them with today's champions, without training."""
    from transit_assets.cli import running

    running.score(folder, running.RunOptions(accept_loss=accept_loss))


@app.command()
def predict(
    study: StudyName,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    out: Annotated[Path, typer.Option("-o", "--out", help="A .csv or .parquet file to write.")],
    explain: Annotated[bool, typer.Option("--explain", help="Add reasons. It is slower.")] = False,
    folder: Folder = HERE,
) -> None:
    """Score a file shaped like the study's source."""
    from transit_assets.cli import models

    models.predict(folder, study, file, out, explain)


@app.command()
def ask(
    variable: str,
    given: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Evidence.")] = None,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Answer in JSON.")] = False,
    folder: Folder = HERE,
) -> None:
    """Ask the crash network for the chances of a variable's values."""
    from transit_assets.cli.ask import ask

    ask(folder, variable, [*(given or []), *(more or [])], as_json)


@app.command()
def models(folder: Folder = HERE) -> None:
    """List the model versions and the gate's decisions."""
    from transit_assets.cli import models

    models.list_versions(folder)


@app.command()
def rollback(study: StudyName, folder: Folder = HERE) -> None:
    """Restore a study's previous champion, and score with it."""
    from transit_assets.cli import models

    models.roll_back(folder, study)


@app.command()
def sql(
    query: str,
    warehouse: Annotated[
        bool, typer.Option("--warehouse", help="Reach every table. Waits for a run to end.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row, as CSV.")] = False,
    folder: Folder = HERE,
) -> None:
    """Query the exports."""
    from transit_assets.cli.query import print_query

    print_query(folder, query, in_warehouse=warehouse, as_csv=as_csv)


@app.command()
def forget(driver_id: str, folder: Folder = HERE) -> None:
    """Erase a driver's rows and scores, and keep them out of later runs."""
    from transit_assets.cli.forget import forget

    forget(folder, driver_id)


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="Dagster's port.")] = 3000,
    mlflow_port: Annotated[int, typer.Option(min=1, max=65535, help="MLflow's port.")] = 5000,
    folder: Folder = HERE,
) -> None:
    """Start Dagster, with its schedules, and MLflow on 127.0.0.1."""
    from transit_assets.cli.servers import serve

    serve(folder, port, mlflow_port)


def main() -> None:
    # Looking for garbage among the libraries' objects is a sixth of loading them, and of exiting.
    gc.set_threshold(20_000, 10, 30)
    atexit.register(gc.freeze)
    try:
        app(prog_name="transit")
    except Exception as error:
        if not isinstance(error, TransitError | OSError) and not is_disk_full(error):
            raise
        print(explain(error), file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
