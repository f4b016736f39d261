import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from eyewall.models.rules.items import Items, information_cuts
from eyewall.models.rules.outcome import Outcome
from eyewall.models.rules.windows import Windows
from eyewall.tables import KNOT_MS

START = pd.Timestamp("2020-12-31")
KEYS = st.tuples(st.sampled_from("AB"), st.sampled_from([0, 3, 6, 9, 12, 18, 24, 30]))


@given(st.dictionaries(KEYS, st.integers(20, 150) | st.none(), min_size=8), st.sampled_from([6, 12]))
def test_windows_never_span_a_gap_or_two_storms(winds, lead):
    records = pd.DataFrame([(*key, wind) for key, wind in winds.items()], columns=["storm_id", "hour", "wind"])
    windows = Windows.of(records.assign(time=START + pd.to_timedelta(records["hour"], "h")), "wind")
    columns = windows.keys["storm_id"], records["hour"][windows.middle], windows.last_change, windows.change(lead)
    found = {
        (storm, hour): (last, None if np.isnan(ahead) else ahead)
        for storm, hour, last, ahead in zip(*columns, strict=True)
    }
    expected = {}
    for (storm, hour), wind in winds.items():
        before, *after = (winds.get((storm, hour + step)) for step in (-6, *range(6, lead + 1, 6)))
        if wind and before:
            expected[storm, hour] = wind - before, after[-1] - wind if all(after) else None
    assert found == expected


KNOTS = np.arange(20, 150, 5)


@pytest.mark.parametrize(
    ("winds", "unit"),
    [
        (KNOTS, "kt"),
        ((KNOTS * KNOT_MS).astype(np.float32), "m/s"),
        ((KNOTS * KNOT_MS).round(1), "m/s"),
        ((KNOTS * 1.852).round(), "km/h"),
    ],
)
@pytest.mark.parametrize("steps", [1, 6])
def test_steps_of_five_knots_count_in_any_unit_and_rounding(winds, unit, steps):
    outcome = Outcome.fit(winds, "wind", unit, 6, 5 * steps, None)
    rise = winds[steps:] - winds[:-steps]
    assert set(outcome.classify(rise)) == {2}
    assert set(outcome.classify(-rise)) == {0}
    assert set(outcome.classify(winds[steps - 1 : -1] - winds[:-steps])) == {1}


def test_thirty_knots_is_fifteen_in_whole_metres_per_second():
    whole = Outcome.fit(np.arange(10, 70), "wind", "m/s", 24, 30, "intensify")
    assert whole.classify(np.array([14, 15, -20, np.nan])).tolist() == [0, 1, 0, -1]
    assert whole.continued(np.array([3, 4])).tolist() == [0, 1]
    smooth = Outcome.fit(np.random.default_rng(0).uniform(10, 70, 99), "wind", "m/s", 24, 30, "weaken")
    assert smooth.classify(np.array([-15.4, -15.5, 20])).tolist() == [0, 1, 0]


def test_the_papers_cuts_are_half_a_deviation_from_the_mean_and_a_gap_has_no_item():
    values = np.array([[2, 4, 4, 4, 5, 5, 7, 9, np.nan], [1] * 9]).T  # mean 5, deviation 2
    items = Items.fit(["A", "A"], [False, True], values, np.zeros(9, int), "deviation")
    assert items.cuts[0].tolist() == [4, 6]
    assert items.names == ["A=LO", "A=M", "A=HI", "A=Decreasing", "A=Stable", "A=Increasing"]
    assert items.holds(values).sum(axis=1).tolist() == [4, 2, 2, 0, 0, 0]


def test_information_cuts_find_where_the_outcome_changes():
    random = np.random.default_rng(0)
    values = random.integers(-4, 12, 2000) / 10
    observed = np.where(random.random(2000) < 0.8, np.digitize(values, [0.25, 0.65]), 1)
    cuts, gain = information_cuts(values + random.normal(0, 1e-7, 2000), observed, trend=False)
    assert cuts.tolist() == [0.25, 0.65]
    assert gain == pytest.approx(2000 * mutual_info_score(observed, np.digitize(values, cuts)))
    low, high = information_cuts(values, observed, trend=True)[0]
    assert low < 0 < high
