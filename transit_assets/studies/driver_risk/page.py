"""drivers.html: the ranking with its reasons, for those entitled to see it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transit_assets.report.blocks import Block, Columns, Fold, Picker, Table
from transit_assets.report.page import Page, Part, render_blocks, render_page
from transit_assets.report.wording import counted, day
from transit_assets.studies.driver_risk.review import NO_RANKING
from transit_assets.studies.driver_risk.scores import SCORES
from transit_assets.studies.driver_risk.settings import QUESTION, has_duties
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pandas as pd

FILE = "drivers.html"
COACHED = 20
MOST_LISTED = 5_000
FAIR_USE = "A score is grounds for coaching, not for discipline."


def drivers_page(scores: pd.DataFrame, *, of_duties: bool) -> bytes:
    scores = scores.sort_values("rank")
    answer, blocks = NO_RANKING, []
    if scores["rank"].notna().any():
        top = scores.head(COACHED)
        answer = (
            f"Of {counted(len(scores), 'driver')}, the first {len(top)} have on average a "
            f"{top['probability'].mean():.1%} chance of an accident in these 30 days, against "
            f"{scores['probability'].mean():.1%} for all."
        )
        blocks = _ranking(scores, of_duties)
    dated = "".join(f"By version {n} of the model. " for n in scores["model_version"].head(1))
    title = "".join(f" from {day(as_of)}" for as_of in scores["as_of"].head(1))
    part = Part("ranking", f"The 30 days{title}", render_blocks(blocks), QUESTION, answer)
    subtitle = f"{dated}{FAIR_USE} Show this page only to those entitled to staff records."
    return render_page(Page("Driver risk", subtitle, [part]))


def _ranking(scores: pd.DataFrame, of_duties: bool) -> list[Block]:
    fleet = (scores["rate"] * scores["exposure"]).sum() / scores["exposure"].sum()
    scores = scores.assign(
        per=scores["rate"] * (1_000 if of_duties else 1), times=scores["rate"] / fleet
    )
    columns: Columns = {
        "driver_id": "Driver",
        "depot": "Depot",
        "probability": ("Chance of an accident", ".1%"),
        "per": (f"Accidents per {'1,000 hours' if of_duties else 'unit of exposure'}", "#.3g"),
        "times": ("Times the fleet's rate", ".1f"),
        "exposure": ("Hours expected", ".0f") if of_duties else "Exposure expected",
        "reasons": "Why",
    }

    def table(title: str, rows: pd.DataFrame, rank: str = "rank", caption: str = "") -> Table:
        return Table.of(title, rows, {rank: ("Rank", ",.0f"), **columns}, caption)

    work, roster = "the driver's usual exposure", ""
    if of_duties:
        work = "planned duties or else the usual ones"
        roster = "[roster] marks a reason that a roster can change. "
    how_to_read = (
        f"The chance is of at least one accident, over {work}. It grows with the work expected; "
        f"the rate of accidents does not. {roster}Reasons are associations, not proof of cause."
    )
    blocks: list[Block] = [how_to_read, table("Coach first", scores.head(COACHED))]
    listed = scores.head(MOST_LISTED)
    if scores["depot"].nunique() > 1:
        in_depots = scores[(scores["rank"] <= MOST_LISTED) | (scores["depot_rank"] <= COACHED)]
        depots = {
            str(depot): [table(f"The ranking in {depot}", rows, "depot_rank")]
            for depot, rows in in_depots.groupby("depot")
        }
        blocks.append(Picker("Depot", depots))
    rest = f"The others are in exports/{SCORES}.parquet." if len(listed) < len(scores) else ""
    blocks.append(Fold("The whole ranking", [table("All depots", listed, caption=rest)]))
    return blocks


def _write(build: Build) -> Built:
    page = drivers_page(build.read(SCORES), of_duties=has_duties(build.project))
    return Built(files={FILE: page})


PAGE_STEP = Step(("drivers_page",), (SCORES,), _write, description=__doc__ or "")
