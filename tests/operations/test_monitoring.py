"""Issued scores against the crashes that came after a champion's fit."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.building import built, exported, write_crashes
from tests.crash_network.known import crashes
from tests.crash_network.test_study import write
from transit_assets.modeling.registry import Registry
from transit_assets.studies import open_project
from transit_assets.warehouse.runner import read_states


def monitored(folder, study):
    with built(folder, f"{study}_monitoring", trains=False) as con:
        rows = con.execute(f"from features.{study}_monitoring").df()
        return rows, read_states(con)[f"{study}_monitoring"].warnings


def test_a_replaced_versions_record_outlasts_an_export_in_another_order(trained_crashes):
    later = write_crashes(trained_crashes, 200, date(2024, 1, 2), date(2024, 1, 30), seed=1)
    monitored(trained_crashes, "crash_severity")
    scores = exported(trained_crashes, "crash_severity_scores").merge(later["crash_id"])
    chances = [row[f"probability_{row['severity']}"] for row in scores.to_dict("records")]

    with built(trained_crashes, "crash_severity_champion", retrain=True):
        later[::-1].to_csv(trained_crashes / "crashes-2024-01-02.csv", index=False)
    [row] = monitored(trained_crashes, "crash_severity")[0].itertuples()
    assert (row.model_version, row.outcomes) == (1, 200)
    assert row.loss == pytest.approx(-np.log(chances).mean())


def test_a_network_is_judged_by_later_crashes_and_warns_when_they_stop_fitting(tmp_path):
    rows = crashes(9_000).assign(occurred_at=pd.Timestamp("2024-01-01"))
    rows["occurred_at"] += pd.to_timedelta(rows.index // 100, "D")
    first, march = rows[:6_000], rows[6_000:]
    write(tmp_path, first, 'variables = ["light", "road", "weather", "severity"]\nsmoothing = 0')
    with built(tmp_path, "crash_network_champion"):
        champion = Registry(open_project(tmp_path), "crash_network").champion()

    def add(later):
        later.rename(columns={"severity": "Harm"}).to_csv(tmp_path / "crashes-2.csv", index=False)
        found, warnings = monitored(tmp_path, "crash_network")
        [row] = found.itertuples()
        assert (row.model_version, row.month.month, row.outcomes) == (1, 3, 3_000)
        return row.loss, warnings

    # By counting: each variable's share among all records, over that among those like its parents.
    network, loss = champion.scorer().model.predictor.network, 0
    for name, parents in zip(network.names, network.parents, strict=True):
        if given := [network.names[parent] for parent in parents]:
            both = march.merge(first.groupby(given)[name].value_counts(True).reset_index())
            alone = both[name].map(first[name].value_counts(normalize=True))
            loss += np.log(alone / both["proportion"]).mean()
    assert loss < -0.01
    assert add(march) == (pytest.approx(loss, abs=2e-3), [])

    random = np.random.default_rng(0)
    unrelated = {name: random.permutation(march[name]) for name in ("light", "road", "weather")}
    [warning] = add(march.assign(**unrelated))[1]
    assert "in March 2024, version 1 did worse than in its test" in warning
