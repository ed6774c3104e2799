import json

import pandas as pd
import pytest

from tests.trajectories import cities


@pytest.mark.parametrize(
    ("name", "arrival_s", "dwell_s", "correlation", "stands"),
    [("helsinki_10s", 1, 1.5, 0.75, 0.95), ("helsinki_30s", 3.5, 3, 0.4, 0.85)],
)
def test_helsinki_agrees_with_the_door_sensor(
    real_data, found, name, arrival_s, dwell_s, correlation, stands
):
    found(folder := real_data(name))
    score = cities.helsinki(folder)
    most = {"arrival_offset_s": 5, "dwell_offset_s": 8}
    most |= {"arrival_error_s": arrival_s, "dwell_error_s": dwell_s}
    least = {"visited": 0.98, "dwell_correlation": correlation}
    least |= {"stands_found": stands, "passes_found": 0.9}
    missed = [cell for cell in most if not score[cell] <= most[cell]]
    missed += [cell for cell in least if not score[cell] >= least[cell]]
    assert not missed, score


def test_toronto_has_a_complete_trip_for_each_run(real_data, found):
    found(folder := real_data("toronto"))
    assert all(0.95 <= share <= 1.03 for share in cities.toronto(folder).values())


def test_brooklyn_deadhead_and_layover_are_on_no_trip(real_data, found):
    found(folder := real_data("brooklyn"))
    score = cities.brooklyn(folder)
    assert score["right"] >= 0.97 and score["kept_off"] >= 0.6


def test_washington_trips_are_found_without_their_ids_and_are_valid_tides(real_data, found):
    cities.hide_ids(folder := real_data("washington"))
    found(folder)
    score = cities.washington(folder)
    assert score["trips"] == 114
    assert score["found"] >= 0.98 and score["right_route"] >= 0.99 and score["right_trip"] >= 0.95

    kinds = {"date": "date32", "datetime": "timestamp", "integer": "int", "boolean": "bool"}
    schemas = real_data("formats") / "tides"
    for table in ("trips_performed", "stop_visits"):
        schema = json.loads((schemas / f"{table}.schema.json").read_text(encoding="utf-8"))
        rows = pd.read_parquet(folder / "exports" / f"{table}.parquet", dtype_backend="pyarrow")
        assert not rows.duplicated(schema["primaryKey"]).any()
        for field in schema["fields"]:
            name, rules = field["name"], field.get("constraints", {})
            if rules.get("required"):
                assert rows[name].notna().all(), name
            if name in rows:
                values = rows[name].dropna()
                assert kinds.get(field["type"], "string") in str(values.dtype), name
                assert "enum" not in rules or values.isin(rules["enum"]).all(), name
                assert "minimum" not in rules or values.min() >= rules["minimum"], name
