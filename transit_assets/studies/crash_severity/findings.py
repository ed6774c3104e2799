"""The study's section of the report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from transit_assets.report.blocks import Block, Columns, Findings, Fold, Heading, Picker, Table
from transit_assets.report.charts import GREY, PALETTE, Chart, Series, ranks_on_map
from transit_assets.report.wording import change_in_rate, counted, listed, told_apart
from transit_assets.studies.base.crashes import CrashSeverity
from transit_assets.studies.base.diagnostics import diagnostics, model_cautions
from transit_assets.studies.base.training import Training
from transit_assets.studies.crash_severity.hotspots import level_weights
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import columns_of
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

STUDY = "crash_severity"
PLACES_SHOWN = 15
MONTHS_SHOWN = 36
NO_PROOF = "The factors are associations among recorded crashes, not proof of cause."
WEAK_AUC = 0.65
FEW_WORST = 200
"""With fewer records at the worst level, a factor may lead by chance."""


def findings(build: Build) -> Findings:
    settings, training = build.project.section(CrashSeverity), Training.latest(build, STUDY)
    worst = settings.level_names[-1]
    months = build.query(sql.model("crash_months"), worst=worst)
    dated = months.dropna(subset="month")
    hotspots = build.read("crash_hotspots").sort_values("rank").head(PLACES_SHOWN)
    factors = training.facts.get("factors", []) if training else []
    count = int(months["worst"].sum())
    auc = training.figures.get(f"auc_{worst}", (None,))[0] if training else None
    doubt = factors_doubt(worst, count, auc)
    return Findings(
        answer=f"{_share(months, worst)} {_leading(factors) if training else ''}",
        changes=[month_on_month(dated)],
        actions=_actions(hotspots),
        cautions=[*model_cautions(build, STUDY), *([f"{doubt}{NO_PROOF}"] if factors else [])],
        blocks=[
            *(_factors(training, settings, doubt) if training and factors else []),
            *_by_month(dated, worst),
            *_places(build, hotspots, settings),
            *_newest(build, worst),
            *diagnostics(build, STUDY),
        ],
    )


def _share(months: pd.DataFrame, worst: str) -> str:
    records, count = months["records"].sum(), months["worst"].sum()
    dated, when = months["month"].dropna(), ""
    if months.loc[dated.index, "records"].sum() > records / 2:
        when = " from " + " to ".join(dict.fromkeys(f"{m:%B %Y}" for m in dated.iloc[[0, -1]]))
    share = f"Of {counted(records, 'record')}{when}, {count:,} ({count / max(records, 1):.1%}) "
    return f'{share}{"is" if count == 1 else "are"} at the worst level, "{worst}".'


def _leading(factors: list[dict[str, Any]]) -> str:
    if not factors:
        return (
            "No one factor clearly raises their odds. To find one may take more records, or more "
            "columns about each."
        )
    leading = (f"when {each['when']} (×{each['factor']:.1f})" for each in factors[:3])
    return f"The odds rise most {listed(leading)}."


def month_on_month(months: pd.DataFrame) -> str:
    """A month that the files cover in part is not compared with a whole one."""
    whole = months[months["is_whole"].astype(bool)]
    if months.empty:
        return "Months cannot be compared: that needs each crash's date, as occurred_at."
    if len(whole) < 2:
        return f"Months can be compared once the files cover two whole ones, not {len(whole)}."
    before, last = whole.iloc[-2], whole.iloc[-1]
    lengths = (last["month"].days_in_month, before["month"].days_in_month)
    return (
        f"{last['month']:%B %Y} had {counted(last['records'], 'record')}, against "
        f"{before['records']:,} in {before['month']:%B %Y}. "
        f"{change_in_rate(last['records'], before['records'], lengths, 'a day')} "
        f"{last['worst']:,} {'was' if last['worst'] == 1 else 'were'} at the worst level, against "
        f"{before['worst']:,} before."
    )


def _actions(hotspots: pd.DataFrame) -> list[str]:
    if hotspots.empty:
        return []
    at = hotspots["latitude"].map("{:.4f}, ".format) + hotspots["longitude"].map("{:.4f}".format)
    top = hotspots.assign(name=told_apart(hotspots["name"], at)).head(3)
    places = [f"{row.name}, {counted(row.crashes, 'crash', 'crashes')}" for row in top.itertuples()]
    return [f"Inspect the worst places: {'; '.join(places)}."]


def factors_doubt(worst: str, count: int, auc: float | None) -> str:
    if count < FEW_WORST:
        return f'With only {count:,} at the level "{worst}", some of its factors may be chance. '
    if auc is not None and auc < WEAK_AUC:
        return (
            f'The model says little: it puts a "{worst}" record above another {auc:.0%} of the '
            "time, where chance would 50%. "
        )
    return ""


def _by_month(months: pd.DataFrame, worst: str) -> list[Block]:
    shown = months[months["is_whole"].astype(bool)].tail(MONTHS_SHOWN)
    if len(shown) < 3:
        return []
    titles = {"records": "All records", "worst": f'"{worst}" records'}
    charts = [
        Chart(
            f"{title}, in each whole month",
            [Series("bars", shown["month"], shown[column], colour=colour)],
            y_label="Records",
        )
        for (column, title), colour in zip(titles.items(), PALETTE, strict=False)
    ]
    return [Heading("When"), *charts]


def _factors(training: Training, settings: CrashSeverity, doubt: str) -> list[Block]:
    factors, charts, levels = training.facts["factors"], training.charts, settings.level_names
    by_level = {
        levels[number - 1]: [
            c for name, c in charts.items() if name.startswith(f"shap_level_{number}_")
        ]
        for number in range(len(levels), 0, -1)
    }
    # From no change, since a bar from zero would make 1.1 times the odds look large.
    bars = Series(
        "row_bars",
        [100 * (each["factor"] - 1) for each in factors],
        [each["when"] for each in factors],
        labels=[f"×{each['factor']:.1f}" for each in factors],
    )
    return [
        Chart(
            f'What raises the odds of "{levels[-1]}"',
            [bars],
            "Rise on the usual odds (%)",
            caption="Each leading factor's riskiest common value, with the rest allowed for. "
            + doubt,
            wide=True,
        ),
        Fold("Each level's factors in detail (SHAP)", [Picker("Level", by_level)]),
    ]


def _places(build: Build, top: pd.DataFrame, settings: CrashSeverity) -> list[Block]:
    if top.empty:
        return ["To rank the worst places, the files need a latitude and a longitude."]
    # The crashes themselves draw the roads.
    around = build.query(
        "select latitude, longitude from {{ ref('located_crashes') }} "
        "order by hash(file, line) limit 4000"
    )
    for name in around:
        low, high = around[name].quantile([0.002, 0.998])
        around = around[around[name].between(low, high)]
    shown = top[::-1]
    chart = Chart(
        "The worst places, on the map",
        [
            Series("points", around["longitude"], around["latitude"], colour=GREY, size=2),
            Series(
                "points",
                shown["longitude"],
                shown["latitude"],
                shade=shown["weighted_crashes"],
                size=13,
                hover=shown["rank"].astype(str) + ". " + shown["name"],
            ),
            ranks_on_map(top["longitude"], top["latitude"], top["name"]),
        ],
        shade_label="Weighted crashes",
        caption="Numbers are ranks in the table. Grey dots are a sample of all crashes.",
        is_map=True,
        wide=True,
    )
    columns: Columns = {
        "rank": "Rank",
        "name": "Place",
        "crashes": "Crashes",
        "worst_crashes": f'Of them "{settings.level_names[-1]}"',
        "weighted_crashes": ("Weighted crashes", ",.0f"),
        "change": ("Change", "+.0%"),
        "latitude": ("Latitude", ".5f"),
        "longitude": ("Longitude", ".5f"),
    }
    levels = zip(settings.level_names, level_weights(settings), strict=True)
    weights = [f'{weight:g} for "{name}"' for name, weight in levels]
    caption = (
        f"Crashes within {settings.hotspot_radius_m:,.0f} m, over the newest "
        f"{settings.hotspot_months} months at most, weighted "
        f"{listed(weights)}."
    )
    if top["change"].notna().any():
        caption += (
            " The change is in weighted crashes a month: the newer half of that time (a year at "
            "most) against as long before. With few crashes, much of it is chance."
        )
    return [Heading("Where"), chart, Table.of("The worst places", top, columns, caption)]


def _newest(build: Build, worst: str) -> list[Block]:
    # A champion from before `levels` was changed has other columns.
    probability = f"probability_{worst}"
    if probability not in columns_of(build.con, build.ref("crash_severity_scores")):
        return []
    rows = build.query(sql.model("riskiest_new_crashes"), probability=probability)
    columns: Columns = {
        "crash": "Crash",
        "occurred_at": "When",
        "severity": "Severity",
        "probability": (f'Chance of "{worst}"', ".1%"),
        "reasons": "Why",
    }
    table = Table.of("The riskiest of the newest crashes", rows, columns)
    return [Fold("The newest crashes, with their reasons", [table])] if len(rows) else []
