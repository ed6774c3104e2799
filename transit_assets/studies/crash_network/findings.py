"""The study's section of the report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from transit_assets.report.blocks import Block, Columns, Findings, Fold, Heading, Table, Widget
from transit_assets.report.charts import GREY, Chart, Series
from transit_assets.report.wording import counted, listed
from transit_assets.studies.base.crashes import plain_name
from transit_assets.studies.base.diagnostics import INTERVAL, diagnostics, model_cautions
from transit_assets.studies.base.training import Training
from transit_assets.studies.crash_network.outputs import EDGES
from transit_assets.studies.crash_network.settings import OUTCOME, STUDY
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    from transit_assets.modeling.networks.network import Network
    from transit_assets.studies.crash_network.questions import Reply
    from transit_assets.studies.crash_network.records import Records

WIDGET = Path(__file__).with_name("network.js")
LEADING = 4
FIRM = 0.5
"""The strength from which an edge is taken seriously."""

Factors = dict[str, dict[str, "Reply"]]
"""By direct factor and value, the outcome given that value."""


def findings(build: Build) -> Findings:
    from transit_assets.studies.crash_network.questions import MEANING
    from transit_assets.studies.crash_network.records import Records

    cautions = model_cautions(build, STUDY)
    if not build.has(EDGES):
        return Findings.unanswered(" ".join(cautions) or "There is no network yet.")
    records = Records.read(build.project)
    network = records.network
    worst = network.variables[network.names.index(OUTCOME)].states[-1]
    factors = _direct_factors(records, worst)
    if training := Training.latest(build, STUDY):
        cautions += training.facts["doubts"]
    if weak := sum((edge.strength or 0) < FIRM for edge in network.edges):
        cautions.append(
            f"Of the {counted(len(network.edges), 'tie')} between factors, {weak} may be chance, "
            f"and {'is' if weak == 1 else 'are'} drawn dashed."
        )
    firm = firm_factors(network, factors)
    return Findings(
        answer=_answer(network, firm, worst),
        actions=actions(firm, worst),
        changes=_changes(build.facts[EDGES]["before"], build.facts[EDGES]["strengths"]),
        cautions=cautions,
        blocks=[
            MEANING,
            Widget(WIDGET, widget_data(network)),
            *_comparison(firm | factors, worst, min(len(firm), LEADING)),
            *_edges(build),
            *diagnostics(build, STUDY),
        ],
    )


def widget_data(network: Network) -> dict[str, Any]:
    place = network.names.index
    return {
        "variables": [
            {
                "name": plain_name(variable.name),
                "states": variable.states,
                "family": network.family(number),
                "table": [float(f"{p:.13g}") for p in network.tables[number].ravel().tolist()],
            }
            for number, variable in enumerate(network.variables)
        ],
        "edges": [
            vars(edge) | {"source": place(edge.source), "target": place(edge.target)}
            for edge in network.edges
        ],
        "order": network.elimination_order,
        "outcome": place(OUTCOME),
        "records": network.records,
        "firm": FIRM,
    }


def _direct_factors(records: Records, worst: str) -> Factors:
    """The outcome's neighbours. First is the one whose values part the worst level most."""
    from transit_assets.studies.crash_network.questions import reply

    network, factors = records.network, {}
    for edge in network.edges:
        if OUTCOME in (edge.source, edge.target):
            factor = network.names.index(edge.source if edge.target == OUTCOME else edge.target)
            factors[plain_name(network.names[factor])] = {
                value: reply(records, network.names.index(OUTCOME), {factor: [state]})
                for state, value in enumerate(network.variables[factor].states)
            }

    def spread(factor: str) -> float:
        return sum(
            each.records * ((each.probabilities[worst] or 0) - (each.overall[worst] or 0)) ** 2
            for each in factors[factor].values()
        )

    return {factor: factors[factor] for factor in sorted(factors, key=spread, reverse=True)}


def firm_factors(network: Network, factors: Factors) -> Factors:
    """Without those whose edge to the outcome may be chance."""
    firm = {
        plain_name(end)
        for edge in network.edges
        if OUTCOME in (edge.source, edge.target) and (edge.strength or 0) >= FIRM
        for end in (edge.source, edge.target)
    }
    return {name: replies for name, replies in factors.items() if name in firm}


def _riskiest(factors: Factors, worst: str) -> tuple[str, Reply] | None:
    """The value that most surely raises the worst level's chance, in words, and its reply."""
    from transit_assets.modeling.networks.variables import OTHER, UNKNOWN
    from transit_assets.studies.crash_network.questions import FEW_RECORDS

    clear = [
        (ends[0], f'{factor} is "{value}"', reply)
        for factor, replies in factors.items()
        for value, reply in replies.items()
        if value not in (OTHER, UNKNOWN) and reply.records >= FEW_RECORDS
        if (ends := reply.intervals[worst]) and ends[0] > (reply.overall[worst] or 0)
    ]
    return max(clear, key=lambda each: each[0])[1:] if clear else None


def _answer(network: Network, firm: Factors, worst: str) -> str:
    from transit_assets.studies.crash_network.questions import percent

    if not network.edges:
        return f"No dependence among the {len(network.variables)} variables is clear."
    if not (named := list(firm)):
        return "Severity is firmly tied to none of the network's variables."
    if len(named) > LEADING + 1:
        named[LEADING:] = [f"{len(named) - LEADING} more"]
    tied = f"Severity is tied directly to {listed(named)}."
    if not (riskiest := _riskiest(firm, worst)):
        return tied
    where, reply = riskiest
    return (
        f'{tied} The network puts the chance of "{worst}" at {percent(reply.probabilities[worst])} '
        f"where {where}, against {percent(reply.overall[worst])} overall."
    )


def actions(firm: Factors, worst: str) -> list[str]:
    if not (riskiest := _riskiest(firm, worst)):
        return []
    where, reply = riskiest
    # Any one factor's values share out all the records.
    values = next(iter(firm.values())).values()
    usual = sum(each.record_counts[worst] for each in values) / sum(each.records for each in values)
    times = reply.record_counts[worst] / reply.records / usual
    return [
        f"Look into the crashes in which {where}: {reply.record_counts[worst]:,} of their "
        f"{reply.records:,} records are at the worst level, {times:.1f} times the usual share."
    ]


def _changes(before: dict[str, float] | None, now: dict[str, float]) -> list[str]:
    if before is None:
        return []
    return [
        f"Since its last version, the network has {verb} these firm edges: {'; '.join(edges)}."
        for verb, one, other in (("gained", now, before), ("lost", before, now))
        if (edges := [edge for edge in one if one[edge] >= FIRM and edge not in other])
    ]


def _comparison(factors: Factors, worst: str, shown: int) -> list[Block]:
    """The first `shown` factors' charts, and the rest folded."""
    import pandas as pd

    if not factors:
        return []
    rows = pd.DataFrame(
        [
            (
                factor,
                value,
                reply.probabilities[worst],
                *(reply.intervals[worst] or (None, None)),
                reply.records,
                reply.record_counts[worst],
                reply.record_shares[worst],
            )
            for factor, replies in factors.items()
            for value, reply in replies.items()
        ],
        columns=["factor", "value", "chance", *INTERVAL, "records", "worst", "share"],
    )
    charts = [
        Chart(
            f"By {factor}",
            [
                Series("row_bars", 100 * own["chance"], own["value"], "The network"),
                Series("row_bars", 100 * own["share"], own["value"], "The records", colour=GREY),
            ],
            "Chance (%)",
        )
        for factor, own in rows.groupby("factor", sort=False)
    ]
    columns: Columns = {
        "factor": "Factor",
        "value": "Value",
        "chance": ("The network's chance", ".2%"),
        **{name: (header, ".2%") for name, header in INTERVAL.items()},
        "records": "Records",
        "worst": f'Of them "{worst}"',
        "share": ("Their share", ".2%"),
    }
    table = Table.of(f'The chance of "{worst}"', rows, columns)
    heading = Heading(f'The chance of "{worst}", by each factor that is tied to it')
    return [
        heading,
        *charts[:shown],
        Fold("Every such factor, with its figures", [*charts[shown:], table]),
    ]


def _edges(build: Build) -> list[Block]:
    edges = build.read(EDGES)
    edges[["source", "target"]] = edges[["source", "target"]].map(plain_name)
    table = Table.of(
        "Edges",
        edges,
        {"source": "From", "target": "To", "is_directed": "Arrow", "strength": ("Strength", ".0%")},
        "Strength is how often the edge is found again, in 200 random halves of the records.",
    )
    return [Fold("Every edge", [table])] if len(edges) else []
