from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from eyewall.models.buoy.baselines import baselines
from eyewall.models.buoy.combiner import GatedMLP
from eyewall.models.buoy.series import HOUR, Series, natural_step, unfit_drivers
from eyewall.models.buoy.svr import Kernel, MultiKernelSVR
from eyewall.models.buoy.trust import trust


@pytest.mark.parametrize("estimator", [MultiKernelSVR(), GatedMLP()], ids=repr)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [(found["check_name"], found["exception"]) for found in results if found["status"] == "failed"] == []


def test_with_one_kernel_the_svr_is_libsvms():
    random = np.random.default_rng(0)
    x = random.normal(size=(120, 2))
    y = np.sin(2 * x[:, 0]) + random.normal(0, 0.2, 120)
    spread = np.abs(y - y.mean()).mean()
    ours = MultiKernelSVR([Kernel(1.0)], epsilon=0.1, smoothing=0.01, max_iter=5000, tol=1e-7).fit(x, y)
    theirs = SVR(gamma=1 / x.var(axis=0).sum(), C=spread, epsilon=0.1 * spread).fit(x, y)
    np.testing.assert_allclose(ours.predict(x), theirs.predict(x), atol=0.02)


@pytest.mark.parametrize("telling", range(3))
def test_the_kernel_that_explains_the_target_gets_the_weight(telling):
    x = np.random.default_rng(0).normal(size=(400, 3))
    y = np.cos(2 * x[:, telling]) if telling else x[:, 0]
    svr = MultiKernelSVR([Kernel(None, [0]), Kernel(1.0, [1]), Kernel(1.0, [2])]).fit(x, y)
    assert svr.kernel_weights_.sum() == pytest.approx(1)
    assert svr.kernel_weights_[telling] > 0.9


def test_the_mlp_learns_when_to_believe_each_member():
    good, bad, regime = np.random.default_rng(0).normal(size=(3, 6000))
    table = np.column_stack([np.where(regime > 0, good, bad), np.where(regime > 0, bad, good), regime])
    mlp = GatedMLP().fit(table[:5000], good[:5000])
    assert np.std(mlp.predict(table[5000:]) - good[5000:]) < 0.6 * np.std(table[:, :2].mean(axis=1) - good)
    fixed = table[:50], mlp._seen(table[:50]), good[:50], np.ones(50), 1.0
    assert check_grad(lambda at: mlp._loss(at, *fixed)[0], lambda at: mlp._loss(at, *fixed)[1], mlp.coef_) < 1e-4


def test_trust_falls_once_forecasts_are_known_to_fail_and_then_returns():
    forecast = np.random.default_rng(0).normal(size=900)
    change = np.where(np.arange(900) // 300 == 1, -forecast, forecast)
    change[::7] = np.nan
    kept = trust(forecast, change, 6, 1500)
    assert kept[:306].tolist() == [1] * 306
    assert kept[306] < 1
    assert kept[400:600].max() == 0
    assert kept[800:].min() > 0.99


def test_a_step_holds_its_mean_and_a_gap_stays_a_gap():
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta([-70, 10, 50, 60, 185], "min")
    series = Series.of(pd.DataFrame({"chl": [np.nan, 1, 2, 5, 7], "ph": 8.0}, times), "chl", HOUR)
    assert series.times.hour.tolist() == [0, 1, 2, 3]
    np.testing.assert_array_equal(series.target, [1.5, 5, np.nan, 7])
    np.testing.assert_array_equal(series.ahead(2), [np.nan, 7, np.nan, np.nan])


@pytest.mark.parametrize(("spacing", "hours"), [("5min", 1), ("61min", 1), ("150min", 3), ("1D", 24), ("7D", 168)])
def test_the_step_is_an_hour_unless_readings_are_rarer(spacing, hours):
    assert natural_step(pd.Series(1.0, pd.date_range("2024", periods=9, freq=spacing))) == timedelta(hours=hours)


def test_counters_and_copies_are_no_drivers():
    random = np.random.default_rng(0)
    target = pd.Series(random.lognormal(size=300))
    columns = {"record": np.arange(300) % 200, "rfu": (5 * target + 1).round(1), "log": np.log(target)}
    drivers = pd.DataFrame(columns | {"oxygen": target + random.normal(size=300), "allowed": 2 * target})
    copy = "a copy of the target"
    assert unfit_drivers(drivers, target, ["allowed"]) == {"record": "a counter", "rfu": copy, "log": copy}


def test_yesterday_is_the_latest_known_value_at_the_valid_hour():
    readings = pd.DataFrame({"chl": np.arange(400.0)}, pd.date_range("2024", periods=400, freq="h"))
    found = baselines(Series.of(readings, "chl", HOUR), 280, np.array([300]), [1, 24, 30])
    assert found.query("model == 'yesterday'")["value"].tolist() == [277, 300, 282]
