"""What a training must show besides its loss: whether drivers differ, and what moves the rate."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from transit_assets.report.charts import Chart, Series
from transit_assets.studies.base.modeled import Review
from transit_assets.studies.base.training import Training
from transit_assets.studies.driver_risk.people import calibration_by_group
from transit_assets.studies.driver_risk.reasons import contributions
from transit_assets.studies.driver_risk.settings import NAME, has_duties
from transit_assets.studies.driver_risk.variables import variable
from transit_assets.warehouse import sql
from transit_assets.warehouse.runner import digest
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.evaluation import Evaluation, Figure
    from transit_assets.modeling.explanations import Effects
    from transit_assets.modeling.model import Model

EXPLAINED_ROWS = 3_000
FACTORS, DEPENDENCES = 12, 6
POOLED_TESTS = 12
NO_RANKING = (
    "The model does not clearly beat the fleet's average rate, so no driver is ranked: the "
    "differences between them may be chance."
)


def may_rank(build: Build, model: Model) -> bool:
    """Whether this model clearly beat the fleet's average rate when it was last tested."""
    training = Training.latest(build, NAME)
    return bool(training and training.facts["may_rank"].get(_identity(model)))


def review(build: Build, evaluation: Evaluation) -> Review:
    trained, of_duties = evaluation.trained, has_duties(build.project)
    rows, winner = trained.split.later, trained.winner
    rows = rows.assign(
        had_accident=rows["accidents"] > 0, **trained.task.target.columns(rows, winner.predicted)
    )
    last = Training.latest(build, NAME)
    earlier = last.facts["tests"] if last and "champion" in trained.tested else []
    tests = _pooled(earlier, _against_fleet(evaluation, rows, of_duties))
    ranks = clearly_gains(tests)
    serving = winner.model if trained.decision.winner == "champion" else trained.model
    top = _top_tenth(build, rows, of_duties, evaluation.seed)
    explained = _effects(winner.model, rows, of_duties, evaluation.seed) if ranks else None
    name = evaluation.champion_name
    importance = explained.importance if explained else {}
    return Review(
        charts=_charts(explained) if explained else {},
        figures=[
            *((name, "test", figure, value) for figure, value in top.items()),
            (name, "test", "gain_on_fleet_average", tests[-1]["gain"] / len(rows)),
            *_by_treatment(evaluation),
        ],
        facts={
            "may_rank": (last.facts["may_rank"] if last else {}) | {_identity(serving): ranks},
            "tests": tests,
            "top": top,
            "groups": calibration_by_group(rows, build.read("driver_details")),
            "leading": [label for label, size in importance.items() if size > 0.01],
            "observed": int(rows["had_accident"].sum()),
            "predicted": float(rows["probability"].sum()),
        },
    )


def _identity(model: Model) -> str:
    return digest(model.seen.until, model.recipe.name, model.recipe.calibration)


def _against_fleet(evaluation: Evaluation, rows: pd.DataFrame, of_duties: bool) -> dict[str, Any]:
    """The loss saved on giving everyone the fleet's average rate, and its standard error.

    That average is the model's own for the day, so a model that knows only the weather or the
    trend saves nothing. Nor may it do worse than one rate for all days.
    """
    from transit_assets.modeling.metrics import mean_interval
    from transit_assets.modeling.rates import chance, log_losses
    from transit_assets.modeling.splits import clusters

    trained = evaluation.trained
    expected, exposure = rows["rate"] * rows["exposure"], rows["exposure"].astype(float)
    rivals = [expected.sum() / exposure.sum()]
    if of_duties:
        day = rows["period_start"].dt.tz_localize(None).dt.normalize()
        rivals.append(
            expected.groupby(day).transform("sum") / exposure.groupby(day).transform("sum")
        )
    happened, drivers = rows["had_accident"].to_numpy(), clusters(trained.task, rows)
    bunching = vars(trained.winner.model.recipe.calibration)["dispersion"]
    losses = [
        log_losses(happened, chance((rate * exposure).to_numpy(), bunching)) for rate in rivals
    ]
    gains = [
        mean_interval(loss - trained.winner.losses, drivers, evaluation.seed) for loss in losses
    ]
    gain = min(gains, key=lambda each: each.low)
    return {
        "from": rows["period_start"].min().timestamp(),
        "to": rows["period_start"].max().timestamp(),
        "gain": gain.value * len(rows),
        "error": (gain.value - gain.low) / 1.96 * len(rows),
    }


def _pooled(earlier: list[dict[str, Any]], test: dict[str, Any]) -> list[dict[str, Any]]:
    """A retrain's test has too few accidents to judge by, so it joins the tests before it."""
    return [*(each for each in earlier if each["to"] < test["from"]), test][-POOLED_TESTS:]


def clearly_gains(tests: list[dict[str, Any]]) -> bool:
    """The tests together show a clear gain, and the newest shows no clear loss."""
    gain, error = sum(t["gain"] for t in tests), math.hypot(*(t["error"] for t in tests))
    newest = tests[-1]
    return gain > 1.96 * error + 1e-6 and newest["gain"] > -1.96 * newest["error"]


def _top_tenth(build: Build, rows: pd.DataFrame, of_duties: bool, seed: int) -> dict[str, float]:
    import pandas as pd

    from transit_assets.modeling.metrics import mean_interval

    build.con.register(
        "tested", rows[["driver_id", "period_start", "exposure", "accidents", "rate"]]
    )
    months = build.query(sql.model("driver_top_tenth"), days=30 if of_duties else 1)
    build.con.unregister("tested")
    each = months.loc[months.index.repeat(months["accidents"].astype(int))]
    share = mean_interval(each["is_top"].to_numpy(float), pd.factorize(each["driver_id"])[0], seed)
    return {
        "top_tenth_share": share.value,
        "top_tenth_share_low": share.low,
        "top_tenth_share_high": share.high,
        "top_tenth_exposure_share": float(
            months["exposure"][months["is_top"]].sum() / months["exposure"].sum()
        ),
    }


def _by_treatment(evaluation: Evaluation) -> list[Figure]:
    """Each learner's best validation loss with each way of filling unknown values that it tried."""
    best: dict[tuple[str, str], float] = {}
    trials = evaluation.trained.trials
    for trial in trials:
        own = [len(t.fold.rows) for t in trials if t.learner is trial.learner]
        if len(trial.fold.rows) == max(own):
            key = (trial.learner.name, f"log_loss_imputing_{trial.params['impute']}")
            best[key] = min(trial.loss, best.get(key, math.inf))
    return [(learner, "validation", figure, loss) for (learner, figure), loss in best.items()]


def _effects(model: Model, rows: pd.DataFrame, of_duties: bool, seed: int) -> Effects:
    from transit_assets.modeling.explanations import Effects

    sample = rows.sample(min(EXPLAINED_ROWS, len(rows)), random_state=seed)
    values = contributions(model, sample)
    shown = sample[[]].copy()
    for name in values:
        about = variable(name, of_duties=of_duties)
        column = sample.reindex(columns=[name])[name]
        shown.insert(
            shown.shape[1], about.label, column * about.scale if about.scale != 1 else column, True
        )
    return Effects(shown, (values - values.mean()).to_numpy(), "the accident rate")


def _charts(effects: Effects) -> dict[str, Chart]:
    import numpy as np

    top, leading = effects.importance.head(FACTORS), effects.importance.head(DEPENDENCES)
    top = top[top >= top.max() / 100]
    importance = Chart(
        "What moves the accident rate most",
        [Series("row_bars", 100 * np.expm1(top.to_numpy()), list(top.index))],
        "Typical effect on the rate (%)",
        caption="Up or down, from the mean absolute SHAP value.",
    )
    return {"shap_importance": importance} | {
        f"shap_dependence_{number}": _dependence(effects, label)
        for number, label in enumerate(leading.index[leading > 0.01], 1)
    }


def _dependence(effects: Effects, label: str) -> Chart:
    """Means of many rows, because a dot for each would be some driver's record."""
    import numpy as np
    import pandas as pd

    column = effects.rows[label]
    if column.dtype.kind not in "iuf":
        return effects.dependence_chart(label)
    points = pd.DataFrame({"value": column.to_numpy(float), "effect": effects.of(label)}).dropna()
    means = points.groupby((20 * points["value"].rank(pct=True)).clip(upper=19).astype(int)).mean()
    line = Series("line", means["value"], 100 * np.expm1(means["effect"]))
    return Chart(f"{label} and the accident rate", [line], label, "Change from the usual (%)")
