"""The study's section of the report: the fleet's picture, which singles out no driver."""

from __future__ import annotations

from typing import Any

from transit_assets.report.blocks import Block, Columns, Findings, Fold, Table
from transit_assets.report.names import model_name
from transit_assets.report.wording import change_in_rate, counted, day
from transit_assets.studies.base.diagnostics import INTERVAL, diagnostics, model_cautions
from transit_assets.studies.base.training import Training
from transit_assets.studies.driver_risk.page import COACHED, FAIR_USE, FILE
from transit_assets.studies.driver_risk.review import NO_RANKING
from transit_assets.studies.driver_risk.scores import SCORES
from transit_assets.studies.driver_risk.settings import NAME, has_duties
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build


def findings(build: Build) -> Findings:
    training, cautions = Training.latest(build, NAME), model_cautions(build, NAME)
    of_duties = has_duties(build.project)
    changes = [_change(build) if of_duties else _change_of_periods(build)]
    if training is None or not build.has(SCORES):
        answer = f"No driver is ranked yet. {build.skipped.get(SCORES, '')}"
        return Findings(answer, changes=changes, cautions=cautions or [answer])
    [(drivers, ranked, expected, as_of)] = build.con.execute(
        f"select count(*), count(rank), sum(rate * exposure), max(as_of) from {build.ref(SCORES)}"
    ).fetchall()
    outlook = (
        f"In the 30 days from {day(as_of)}, {counted(drivers, 'driver')} can expect about "
        f"{counted(expected, 'accident')}."
    )
    facts, rows = training.facts, "duties" if of_duties else "periods"
    tested = (
        f"The model expected {facts['predicted']:,.0f} of the test's {rows} to have an accident, "
        f"and {facts['observed']:,} did."
    )
    trust = [*_groups(facts["groups"], rows), *diagnostics(build, NAME, tested, *_tuning(build))]
    if not ranked:
        return Findings(f"{NO_RANKING} {outlook}", trust, changes, [], [NO_RANKING, *cautions])

    top, leading = facts["top"], facts["leading"][:3]
    charts = [chart for name, chart in training.charts.items() if name.startswith("shap_")]
    more = [Fold("Further factors", charts[4:])] if charts[4:] else []
    return Findings(
        answer=(
            f"{outlook} When tested, the tenth of drivers that the model put first had "
            f"{top['top_tenth_share']:.0%} of the accidents (95% interval "
            f"{top['top_tenth_share_low']:.0%} to {top['top_tenth_share_high']:.0%}), and did "
            f"{top['top_tenth_exposure_share']:.0%} of the work."
            + (f" What moves the rate most: {'; '.join(leading)}." if leading else "")
        ),
        blocks=[*charts[:4], *more, *trust],
        changes=changes,
        actions=[f"Coach the {counted(min(COACHED, ranked), 'driver')} at the top of {FILE}."],
        cautions=[*cautions, f"{FAIR_USE} Its reasons are associations, not proof of cause."],
    )


def _change(build: Build) -> str:
    months = build.query(sql.model("accidents_by_month"))
    if len(months) < 2:
        return "Accidents can be compared with earlier ones once the duties go back over 30 days."
    (now, before), hours = months["accidents"].astype(int), tuple(months["hours"])
    return (
        f"The newest 30 days had {counted(now, 'accident')} in {hours[0]:,.0f} duty hours, against "
        f"{before:,} in {hours[1]:,.0f} in the 30 before. "
        + change_in_rate(now, before, hours, "per duty hour")
    )


def _change_of_periods(build: Build) -> str:
    periods = build.query(sql.model("accidents_by_period"))
    if len(periods) < 2:
        return "Accidents can be compared with earlier ones once the files cover two periods."
    (now, before), (last, earlier) = periods["accidents"].astype(int), periods["starts_in"]
    return (
        f"The periods that began in {last:%B %Y} had {counted(now, 'accident')}, against "
        f"{before:,} for {earlier:%B %Y}. "
        + change_in_rate(now, before, tuple(periods["exposure"]), "for the same exposure")
    )


def _groups(groups: list[dict[str, Any]], tested: str) -> list[Block]:
    import pandas as pd
    from scipy.special import gammaincinv

    if not groups:
        return []
    rows = pd.DataFrame(groups)
    observed, predicted = rows["observed"], rows["predicted"]
    rows = rows.assign(
        ratio=observed / predicted,
        low=gammaincinv(observed, 0.025).fillna(0) / predicted,
        high=gammaincinv(observed + 1, 0.975) / predicted,
    )
    columns: Columns = {
        "group": "Group",
        "drivers": "Drivers",
        "observed": "Observed",
        "predicted": ("Predicted", ",.1f"),
        "ratio": ("Observed ÷ predicted", ".2f"),
        **{name: (header, ".2f") for name, header in INTERVAL.items()},
    }
    caption = (
        f"Test {tested} with an accident. An interval that misses 1 means that the model "
        "misjudges the group. Groups of under five drivers are not shown."
    )
    table = Table.of("Predicted and observed, by sex and age", rows, columns, caption)
    return [Fold("Is the model fair to each group?", [table])]


def _tuning(build: Build) -> list[Block]:
    headers = {
        "log_loss_with_defaults": "Default",
        "log_loss": "Tuned",
        "log_loss_imputing_none": "Not filled",
        "log_loss_imputing_mean": "Means",
        "log_loss_imputing_forest": "Chained forests",
    }
    rows = build.read(f"{NAME}_leaderboard").query("split == 'validation'")
    wide = rows.pivot_table("value", "model", "metric").reindex(columns=list(headers))
    wide = wide.dropna(subset="log_loss_with_defaults").rename(index=model_name)
    table = Table.of(
        "Tuned against default, and by the way that unknown values were filled",
        wide.reset_index(),
        {"model": "Learner", **{name: (header, "#.5g") for name, header in headers.items()}},
        "The best validation log loss. A blank was not tried: the budget goes to the leaders.",
    )
    return [table] if len(wide) else []
