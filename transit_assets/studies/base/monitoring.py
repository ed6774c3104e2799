"""How each version's issued scores did, once their outcomes came."""

from functools import partial

from transit_assets.modeling.registry import Registry
from transit_assets.studies.base.modeled import Modeled
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.database import has_table
from transit_assets.warehouse.steps import Build, Built, Step

TOLERANCE = 0.1
"""How much worse than on its test rows a model may clearly be, before it is said."""
LEAST_OUTCOMES = 100


def monitoring_steps(modeled: Modeled) -> list[Step]:
    if not (modeled.scores and modeled.outcomes):
        return []
    reads = sql.refs(sql.model(modeled.outcomes))
    return [
        Step(
            (f"{modeled.study}_monitoring",),
            (f"{modeled.study}_champion", modeled.scores),
            partial(_monitor, modeled.study, modeled.scores, modeled.outcomes),
            optional=tuple(name for name in reads if name != modeled.scores),
            watches={"accuracy": "The scores do about as well in use as they did in the test."},
        )
    ]


def _monitor(study: str, scores: str, outcomes: str, build: Build) -> Built:
    import pandas as pd

    name, issued = f"{study}_monitoring", f"history.{scores}"
    if not has_table(build.con, issued):
        build.write(name, sql.Sql(contract(name).no_rows))
        return Built()
    registered = Registry(build.project, study).versions()
    # Numbers start again if the registry is ever deleted.
    issued = f"(from {issued} where scored_at >= {sql.literal(registered[0].created_at)})"
    versions = pd.DataFrame(
        (
            v.number,
            v.tags["metric"],
            float(v.tags["test_loss"]),
            v.tags["fitted_until"] or "infinity",
        )
        for v in registered
    ).set_axis(["model_version", "metric", "test_loss", "fitted_until"], axis=1)
    build.con.register("versions", versions)
    losses = build.render(sql.model(outcomes), issued=sql.Sql(issued))
    build.write(name, build.render(sql.model("model_monitoring"), study=study, outcomes=losses))

    judged = build.read(name).query(f"outcomes >= {LEAST_OUTCOMES}")
    alerts = [
        f"{study.replace('_', ' ').capitalize()}: in {row.month:%B %Y}, version "
        f"{row.model_version} did worse than in its test ({row.metric.replace('_', ' ')} "
        f"{row.loss:.3g} against {row.test_loss:.3g}, over {row.outcomes:,} outcomes)."
        for row in judged.sort_values(["month", "model_version"]).tail(1).itertuples()
        if row.loss - 3 * row.loss_error > row.test_loss + TOLERANCE * abs(row.test_loss)
    ]
    return Built(alerts={"accuracy": alerts})
