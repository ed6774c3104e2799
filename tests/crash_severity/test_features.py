import json
import math

import numpy as np
import pytest

from tests.building import built, exported
from transit_assets.studies.crash_severity.hotspots import find_places
from transit_assets.warehouse import sql


def project(folder, csv, settings='levels = ["none", "hurt", "dead"]', columns=""):
    (folder / "crashes.csv").write_text(csv)
    (folder / "transit.toml").write_text(
        'timezone = "America/Sao_Paulo"\nholidays = "BR"\n'
        f'[sources.crashes]\nfiles = ["crashes.csv"]\n{columns}\n[crash_severity]\n{settings}'
    )
    return folder


def features(folder, columns):
    with built(folder, "crash_features") as con:
        return con.execute(
            f"select {columns} from features.crash_features order by line"
        ).fetchall()


WHEN = (
    "occurred_hour, occurred_in_rush_hour, occurred_weekday, occurred_on_weekend, "
    "occurred_on_holiday, occurred_month, occurred_season"
)


def test_times_are_local_and_seasons_southern(tmp_path):
    csv = (
        "occurred_at,severity\n2023-07-14 08:30,none\n2023-12-25 08:30,hurt\n2023-04-15 23:10,dead"
    )
    assert features(project(tmp_path, csv), WHEN) == [
        (8, True, "Friday", False, False, 7, "winter"),
        (8, False, "Monday", False, True, 12, "summer"),
        (23, False, "Saturday", True, False, 4, "autumn"),
    ]


def test_nothing_is_finer_than_the_dates(tmp_path):
    by_day = project(tmp_path, "occurred_at,severity\n2023-07-14,none")
    assert features(by_day, WHEN) == [(None, None, "Friday", False, False, 7, "winter")]
    (tmp_path / "warehouse.duckdb").unlink()
    by_year = project(
        tmp_path, "y,severity\n2023,none", columns='columns = { occurred_at = { year = "y" } }'
    )
    assert features(by_year, WHEN) == [(None,) * 7]


def test_killed_and_injured_give_three_levels(tmp_path):
    folder = project(tmp_path, "killed,injured\n0,0\n0,2\n1,0\n1,3", settings="")
    assert features(folder, "severity") == [("damage only",), ("injury",), ("fatal",), ("fatal",)]


def test_a_place_knows_only_its_earlier_days(tmp_path):
    here, nearby = "-30.0011,-51.0011", "-30.0211,-51.0211"
    csv = f"""occurred_at,severity,latitude,longitude
2023-01-02 10:00,hurt,{here}
2023-01-02 11:00,none,{nearby}
2023-01-03 09:00,none,{here}
2023-01-03 10:00,dead,{here}"""
    # One of the area's two earlier crashes hurt someone, and it was here: (1 + 20 / 2) / 21.
    shares = features(project(tmp_path, csv), "place_share_above_mildest")
    assert shares == [(None,), (None,), (pytest.approx(11 / 21),), (pytest.approx(11 / 21),)]


def test_the_recent_mix_comes_from_earlier_months(tmp_path):
    months = [("01", 300, 100), ("02", 100, 300), ("03", 1, 0)]
    lines = [
        f"2023-{month}-15 10:00,{level}"
        for month, *counts in months
        for level, count in zip(("none", "hurt"), counts, strict=True)
        for _ in range(count)
    ]
    folder = project(
        tmp_path, "occurred_at,severity\n" + "\n".join(lines), 'levels = ["none", "hurt"]'
    )
    shifts = features(folder, "recent_shift_2")
    # By March: 100 / 2 + 300 = 350 recent injuries, where the long run expects 300 of 600.
    surprise = 50**2 / 300
    assert shifts[-1][0] == pytest.approx(math.log(400 / 350) * surprise / (surprise + 1))
    assert abs(shifts[500][0]) < 1e-4


def test_a_circle_is_not_cut_by_the_date_line_or_shared():
    latitude = np.array([0, 0, 0, 0.01])
    longitude = np.array([179.9998, -179.9998, 179.9999, 179.9999])
    assert list(find_places(latitude, longitude, np.array([1, 1, 1, 5.0]), 100)) == [1, 1, 1, 0]


def test_a_hotspot_counts_each_crash_once_at_its_worst(tmp_path):
    csv = """crash_id,occurred_at,severity,latitude,longitude,street
1,2023-01-10 10:00,hurt,-30.0000,-51,Rua A
2,2023-02-10 10:00,hurt,-30.0002,-51,Rua A
2,2023-02-10 10:00,dead,-30.0002,-51,Rua A
3,2023-02-11 10:00,none,-30.5000,-51,Rua B"""
    with built(
        project(tmp_path, csv, 'levels = ["none", "hurt", "dead"]\nhotspot_name = ["Street"]'),
        "crash_hotspots",
    ):
        first, second = exported(tmp_path, "crash_hotspots").to_dict("records")
    assert (first["name"], first["crashes"], first["weighted_crashes"]) == ("Rua A", 2, 5 + 13)
    assert first["change"] == pytest.approx(13 / 5 - 1)
    assert (second["rank"], second["weighted_crashes"]) == (2, 1)
    points = json.loads((tmp_path / "exports" / "crash_hotspots.geojson").read_text())["features"]
    assert points[1]["geometry"]["coordinates"] == [-51, -30.5]


def test_a_mistyped_year_and_clashing_names_change_nothing(tmp_path):
    lines = [f"2023-0{1 + n % 3}-15 10:00,hurt,-30,-51,{n % 2},x" for n in range(200)]
    csv = "occurred_at,severity,latitude,longitude,severity_rank,Month\n" + "\n".join(
        [*lines, "2032-01-15 10:00,hurt,-30,-51,0,x"]
    )
    with built(project(tmp_path, csv), "crash_hotspots") as con:
        months = con.execute(
            sql.render(sql.model("crash_months"), "features.{}".format, worst="dead")
        )
        found = [(row[0] and row[0].month, row[1]) for row in months.fetchall()]
    assert found == [(1, 67), (2, 67), (3, 66), (None, 1)]
    assert list(exported(tmp_path, "crash_hotspots")["weighted_crashes"]) == [201 * 5]
