"""The report's tables, in a planner's words."""

import pandas as pd

from transit_assets.report.blocks import Columns, Table

COLUMNS: Columns = {
    "rank": ("Rank", "d"),
    "name": "Place",
    "label": "Route",
    "element_kind": "Kind",
    "routes": "Routes",
    "bus_hours_per_day": ("Bus-hours lost a day", ",.2f"),
    "delay_s": ("Lost a trip (s)", ".0f"),
    "change_s": ("Change in a month (s)", "+.0f"),
    "variance_share": ("Share of variance", ".0%"),
    "importance": ("Importance", ".3f"),
    "worst_hours": "Worst hours",
    "remedy": "What may help",
    "trips": ("Complete trips", ",d"),
    "run_time_min": ("Run time (min)", ".1f"),
    "stop_delay_min": ("Lost at stops (min)", ".1f"),
    "signal_delay_min": ("Lost at signals (min)", ".1f"),
    "road_delay_min": ("Lost on the road (min)", ".1f"),
    "unhealthy_share": ("Unhealthy trips", ".0%"),
    "period": "Period",
    "early_share": ("Early", ".0%"),
    "on_time_share": ("On time", ".0%"),
    "late_share": ("Late", ".0%"),
    "seen_share": ("Scheduled trips seen", ".0%"),
    "mean_headway_min": ("Headway (min)", ".1f"),
    "headway_cv": ("Irregularity", ".2f"),
    "bunched_share": ("Bunched", ".0%"),
    "excess_wait_min": ("Excess wait (min)", ".1f"),
    "factor": "Factor",
    "correlation": ("Correlation with a worse grade", ".2f"),
    "p_value": ("p", ".2g"),
    "model": "Model",
    "accuracy": ("Accuracy", ".0%"),
    "balanced_accuracy": ("Balanced accuracy", ".0%"),
    "macro_f1": ("Macro F1", ".2f"),
}


def table(title: str, rows: pd.DataFrame, columns: str, caption: str = "") -> Table:
    """The named columns that have any value. `NAME_min` is `NAME_s` in minutes."""
    names = columns.split()
    shown = {n: rows[n[:-3] + "s"] / 60 if n.endswith("_min") else rows[n] for n in names}
    return Table.of(title, pd.DataFrame(shown), {name: COLUMNS[name] for name in names}, caption)
