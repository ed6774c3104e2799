"""What every study's section says of its model."""

from transit_assets.report.blocks import Block, Columns, Fold, Table
from transit_assets.report.names import measure, model_name
from transit_assets.report.wording import counted, day, listed
from transit_assets.studies.base.crashes import RESTATES, plain_name
from transit_assets.studies.base.training import Training
from transit_assets.warehouse.steps import Build

INTERVAL = {"low": "95% from", "high": "95% to"}
"""The headers of a 95% interval's ends."""
_LEADING_METRICS = 5
_FOUR_DIGITS = "#,.4g"


def model_cautions(build: Build, study: str) -> list[str]:
    """Sentences for `Findings.cautions`."""
    training, champion = Training.latest(build, study), build.facts.get(f"{study}_champion", {})
    if f"{study}_champion" in build.skipped:
        return [f"There is no model yet. {build.skipped[f'{study}_champion']}"]
    if training is None:
        return []
    cautions = []
    if champion.get("model") == "baseline":
        cautions.append(f"A simple rule, the baseline, stands in for a model. {training.reason}")
    if training.winner != "champion" and champion.get("version") != training.version:
        cautions.append(
            f"Version {champion.get('version')} serves after a rollback. The test figures here "
            f"are those of version {training.version}."
        )
    return cautions


def diagnostics(build: Build, study: str, *more: Block) -> list[Block]:
    """The folded account of the model: the gate, its figures, the leaderboard and the plots."""
    training, champion = Training.latest(build, study), build.facts.get(f"{study}_champion")
    if training is None or not champion:
        return []
    first = getattr(build.project.sections[study], "test_from", None)
    charts = training.charts
    blocks: list[Block] = [
        f"Version {champion['version']} ({model_name(champion['model'])}) is in use. The latest "
        f"training's best model was tested on {counted(training.test_rows, 'row')} that it had "
        f"never seen, by {measure(training.metric).name.lower()}. {training.reason} "
        f"{training.waiting}",
        *([f"test_from is set, so it is fitted on nothing from {day(first)} on."] if first else []),
        *more,
        *(charts[name] for name in training.diagnostics),
        _figures(training),
        _leaderboard(build, study, training),
        *_left_out(training),
    ]
    return [*_restating(training), Fold("How far to trust the model", blocks)]


def _restating(training: Training) -> list[str]:
    names = [name for name, why in training.left_out.items() if why.startswith(RESTATES)]
    return [f"Left out, as they only restate the outcome: {listed(names)}."] if names else []


def _left_out(training: Training) -> list[Table]:
    import pandas as pd

    by_reason: dict[str, list[str]] = {}
    for name, why in training.left_out.items():
        by_reason.setdefault(why, []).append(plain_name(name))
    rows = [(", ".join(names), why) for why, names in by_reason.items()]
    table = Table("Columns left out", pd.DataFrame(rows, columns=["Columns", "Why"]))
    return [table] if rows else []


def _figures(training: Training) -> Table:
    import pandas as pd

    rows = pd.DataFrame(
        [(*measure(metric), *values) for metric, values in training.figures.items()],
        columns=["name", "meaning", "value", *INTERVAL],
    )
    numbers = {name: (text, _FOUR_DIGITS) for name, text in {"value": "Value", **INTERVAL}.items()}
    columns: Columns = {"name": "Figure", **numbers, "meaning": "Meaning"}
    has_levels = "worst_level_recall" in training.figures
    caption = "Precision, recall, F1 and AUC that name no level are means over the levels."
    return Table.of("On the test rows", rows, columns, caption * has_levels)


def _leaderboard(build: Build, study: str, training: Training) -> Table:
    rows = build.read(f"{study}_leaderboard")
    rows.loc[rows["split"] == "validation", "metric"] += " in validation"
    wide = rows.pivot_table("value", "model", "metric", sort=False)
    chooser = f"{training.metric} in validation"
    tested = [name for name in training.figures if name in wide][:_LEADING_METRICS]
    columns: Columns = {
        "model": "Model",
        chooser: (f"{measure(training.metric).name} in validation", _FOUR_DIGITS),
        **{name: (measure(name).name, _FOUR_DIGITS) for name in tested},
        "fit_s": (measure("fit_s").name, ".1f"),
    }
    ranked = wide.sort_values(chooser if chooser in wide else training.metric)
    return Table.of(
        "Every model tried",
        ranked.rename(index=model_name).reset_index(),
        columns,
        "The validation rows chose among the models. The other figures are from the test rows, "
        "which decided only whether the chosen one is used.",
    )
