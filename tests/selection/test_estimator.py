import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from eyewall.compute.pool import Pool
from eyewall.selection.estimator import FactorSelector
from eyewall.selection.stability import stability
from eyewall.settings.selection import METHODS, RANKERS, SelectionSettings

QUICK = SelectionSettings.model_validate({"elimination": {"rounds": 2}})


@pytest.mark.parametrize("method", [*RANKERS, "nx-hsic-clu"])
def test_scikit_learns_checks(method):
    results = check_estimator(FactorSelector(method, 2, QUICK, Pool(1)), on_fail=None, on_skip=None)
    assert [(found["check_name"], found["exception"]) for found in results if found["status"] == "failed"] == []


@pytest.mark.parametrize("method", [method for method in METHODS if "crqa" not in method])
def test_in_a_pipeline(method):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 8)), columns=list("abcdefgh"))
    target, pipeline = (
        table["c"] - table["f"],
        make_pipeline(FactorSelector(method, 2, pool=Pool(2)), LinearRegression()),
    )
    assert cross_val_score(pipeline, table, target, cv=2).min() > 0.999
    assert list(pipeline.fit(table, target)[0].get_feature_names_out()) == ["c", "f"]


def test_spark_selects_the_same(selector, tangled, spark):
    factors, targets = tangled(700, 40)
    here, there = (selector(factors, targets, pool, elimination={"rounds": 4}) for pool in (Pool(2), spark))
    for method in ("nx-hsic-clu", "hsic-res", "hsic-pen", "nmi", "dcor"):
        ours, theirs = here.select(method, 4), there.select(method, 4)
        pd.testing.assert_frame_equal(ours.ranking, theirs.ranking, check_exact=True)
        pd.testing.assert_frame_equal(ours.dropped, theirs.dropped)


def test_stability_names_the_stand_in(selector):
    random = np.random.default_rng(0)
    factors = random.normal(size=(600, 10))
    target = factors[:, 0] + factors[:, 5] + random.normal(size=600)
    factors[:, :2] = factors[:, [0]] + factors[:, 2:4] / 10
    fast = selector(factors, target, groups=np.arange(600) // 10)
    table = stability(fast, "hsic-pen", ["f00", "f05"], 20).set_index("factor")
    assert table.loc["f05", "frequency"] == 1
    assert 0 < table.loc["f00", "frequency"] < table.loc["f00", "with_stand_ins"] == 1
    assert table.loc["f00", "stand_ins"] == ["f01"]
