import numpy as np
import pandas as pd

from transit_assets.modeling import guard

LEVELS = ["damage", "injury", "fatal"]
ROWS = 6_000


def crashes():
    random = np.random.default_rng(0)
    kind = random.choice(["rear-end", "side", "pedestrian"], ROWS, p=[0.5, 0.4, 0.1])
    # Every pedestrian is hurt: a real cause, which the rule for counts would flag.
    hurt = (kind == "pedestrian") | (random.random(ROWS) < 0.35)
    ranks = hurt * (1 + (random.random(ROWS) < 0.08))
    injured, killed = (ranks == 1) * random.integers(1, 3, ROWS), 1 * (ranks == 2)
    unhurt = random.integers(1, 5, ROWS)
    # Now and then, someone else in the crash came off worse.
    worst_in_crash = np.minimum(2, ranks + (random.random(ROWS) < 0.03))
    rows = {
        "kind": kind,
        "vehicles": random.integers(1, 4, ROWS),
        "injured": injured,
        "killed": killed,
        "unhurt": unhurt,
        "people": unhurt + injured + killed,
        "crash_severity": np.array(["PDO", "INJ", "FAT"])[worst_in_crash],
        "days_in_hospital": np.where(ranks > 0, random.gamma(2, 3, ROWS), np.nan),
    }
    return pd.DataFrame(rows), ranks


def test_columns_that_restate_the_outcome_are_found_and_real_causes_are_not():
    found = guard.restating(*crashes(), LEVELS)
    assert set(crashes()[0]) - set(found) == {"kind", "vehicles"}
    assert found["killed"] == 'Where it is above 0, almost no row is "damage".'
    assert found["people"] == 'Where it equals unhurt, almost no row is "injury" or "fatal".'


def test_a_count_needs_twenty_expected_rows_to_be_judged():
    ranks = np.tile([0, 1], 500)
    for marked, flagged in ((38, False), (40, True)):
        count = pd.DataFrame({"falls": 1 * (ranks == 1) * (np.arange(1000) < 2 * marked)})
        assert ("falls" in guard.restating(count, ranks, LEVELS[:2])) is flagged


def test_ids_free_text_and_constants_are_useless_but_streets_and_times_are_not():
    random = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "report_number": np.arange(ROWS) // 2,
            "remarks": [f"note {n}" for n in random.permutation(ROWS)],
            "state": "RS",
            "street": [f"street {n}" for n in random.zipf(1.5, ROWS)],
            "time": [
                f"{n // 3600}:{n // 60 % 60:02}:{n % 60:02}"
                for n in random.integers(86_400, size=ROWS)
            ],
            "kilometre": random.random(ROWS),
            "rollover": random.choice(["Y", None], ROWS),
        }
    )
    assert set(guard.useless(rows)) == {"report_number", "remarks", "state"}


def test_a_column_that_a_join_repeated_is_left_out_but_two_rare_flags_are_not():
    age = np.arange(4_000) % 60 + 18
    rows = pd.DataFrame(
        {
            "age": age,
            "tram": np.arange(4_000) < 15,
            "cart": np.arange(4_000) >= 3_985,
            "age_joined": np.r_[age[:-2], np.nan, 99],
        }
    )
    assert guard.copies(rows) == {"age_joined": "It repeats age."}
    assert guard.copies(rows[[]]) == guard.copies(rows[:0]) == {}
