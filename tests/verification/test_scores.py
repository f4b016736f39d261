import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from eyewall.factors.history import History
from eyewall.geodesy import KM_PER_DEGREE
from eyewall.verification.bootstrap import ratio_of_sums
from eyewall.verification.calibration import calibrate
from eyewall.verification.errors import case_errors
from eyewall.verification.lineup import shift_late
from eyewall.verification.regression import regression_metrics
from eyewall.verification.scores import break_down, mark_shared, score
from tests.storms import one_storm

EASTWARD = one_storm([0] * 7, [177, 178, 179, -180, -179, -178, -177], 20 + 4.0 * np.arange(7))


def forecasts(*rows):
    table = pd.DataFrame(rows, columns=["model", "fix", "lead", "lat", "lon", "wind"])
    table = table.assign(time=EASTWARD["time"].to_numpy()[table.pop("fix")], storm_id="A")
    return table.astype({"model": "category", "storm_id": "category"})


def test_ahead_and_to_the_right_are_positive_across_the_date_line():
    errors = case_errors(forecasts(("M", 0, 12, 0, -179, 30), ("M", 1, 12, -1, 180, 30)), History(EASTWARD))
    assert errors["along_km"].tolist() == pytest.approx([2 * KM_PER_DEGREE, 0], abs=1e-6)
    assert errors["cross_km"].tolist() == pytest.approx([0, KM_PER_DEGREE], abs=1e-6)
    assert errors["wind_error"].tolist() == [2, -2]


def test_a_case_is_tropical_at_both_ends():
    history = History(EASTWARD.assign(status=["TS", "EX", None, "TS", "SS", "EX", "TS"]))
    assert case_errors(forecasts(*[("M", fix, 12, 0, 0, 1) for fix in range(7)]), history)["fix"].tolist() == [0, 2, 4]


def test_each_quantity_is_compared_on_its_shared_cases():
    table = forecasts(
        *[("base", fix, 6, 2, EASTWARD["lon"][fix + 1], 28 + 4 * fix) for fix in range(4)],
        *[("good", fix, 6, 1, EASTWARD["lon"][fix + 1], 23 + 4 * fix) for fix in range(3)],
        *[("wind only", fix, 6, np.nan, np.nan, 26 + 4 * fix) for fix in range(2)],
    )
    errors = mark_shared(case_errors(table, History(EASTWARD)))
    scores = score(errors, "base").set_index("model")
    assert scores[["n_track", "n_wind", "track_lost", "wind_lost"]].values.tolist() == [
        [3, 2, 1, 2],
        [3, 2, 0, 1],
        [0, 2, 0, 0],
    ]
    good = scores.loc["good", ["track_km", "track_skill", "wind_bias", "wind_skill", "track_nmi"]]
    assert good.tolist() == pytest.approx([KM_PER_DEGREE, 0.5, -1, 0.75, 60.04], abs=0.01)
    by_surface = break_down(errors).query("cut == 'surface'")
    assert by_surface[["value", "wind_mae"]].values.tolist() == [["water", 4], ["water", 1], ["water", 2]]


def test_a_late_model_starts_from_the_next_analysis():
    late = forecasts(("L", 1, 0, 0, 178, 24), ("L", 1, 12, 2, -178, 34), ("L", 1, 24, 4, -174, 44))
    shifted = shift_late(late, "L", History(EASTWARD)).set_index("lead")
    assert (shifted["time"] == EASTWARD["time"][2]).all()
    assert shifted.loc[[0, 12], ["lat", "lon", "wind"]].values.tolist() == [[0, 179, 28], [2, -177, 38]]


@pytest.mark.parametrize("storms", [25, 120])
def test_intervals_cover_errors_that_are_correlated_within_storms(storms):
    random, trials = np.random.default_rng(storms), 1000
    cases = random.integers(3, 40, (storms, trials))
    hard, luck, other_luck = random.lognormal(-0.08, 0.4, (3, storms, trials))  # each has a mean of 1
    ours, theirs = 90 * hard * luck * random.gamma(cases), 100 * hard * other_luck * random.gamma(cases)
    for found, truth in ((ratio_of_sums(ours, cases), 90), (ratio_of_sums(ours, theirs), 0.9)):
        assert 0.92 < np.mean((found.low <= truth) & (truth <= found.high)) < 0.975
    assert 0.025 < np.mean(ratio_of_sums(ours / 0.9, theirs).p_value < 0.05) < 0.08


def test_coverage_and_brier_skill_by_hand():
    table = forecasts(*[("M", fix, 24, fix, EASTWARD["lon"][fix + 4], 40) for fix in range(3)])
    table = table.assign(cone_km=150, wind_low=35, wind_high=41, ri_probability=[0.8, 0.5, 0.2])
    errors = case_errors(table, History(EASTWARD.assign(wind=[20, 24, 28, 30, 36, 39, 42])))
    row = calibrate(errors, table)[0].iloc[0]
    brier = metrics.brier_score_loss([1, 1, 0], [0.8, 0.5, 0.2])
    assert row[["cone_coverage", "wind_coverage", "ri_brier"]].tolist() == pytest.approx([2 / 3, 2 / 3, brier])
    assert row["ri_brier_skill"] == pytest.approx(1 - brier / (2 / 9))


def test_the_papers_metrics_are_scikit_learns():
    observed, forecast = np.random.default_rng(0).uniform(10, 40, (2, 50, 2))
    found = regression_metrics(forecast, observed)
    assert found["mse"] == pytest.approx(metrics.mean_squared_error(observed, forecast))
    assert found["mae"] == pytest.approx(metrics.mean_absolute_error(observed, forecast))
    assert found["mape"] == pytest.approx(100 * metrics.mean_absolute_percentage_error(observed, forecast))
    assert found["r2"] == pytest.approx(metrics.r2_score(observed, forecast))
    assert regression_metrics(np.array([[30.0], [10]]), np.array([[10.0], [10.0 + 1e-9]]))["smape"] == pytest.approx(50)
