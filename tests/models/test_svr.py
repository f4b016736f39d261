import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from eyewall.compute.pool import Pool
from eyewall.models.svr.estimator import GeneticSVR
from eyewall.models.svr.machine import Parameters, fit_exact, fit_nystroem
from eyewall.settings.models import SvrSettings

RANDOM = np.random.default_rng(0)
INPUTS, NEW = RANDOM.normal(size=(2, 400, 4))
TARGET = np.sin(2 * INPUTS[:, 0]) + INPUTS[:, 1] + RANDOM.normal(size=400) / 5


def settings(population=8, generations=3, **more):
    return SvrSettings.model_validate({"search": {"population": population, "generations": generations}, **more})


@pytest.mark.parametrize("kind", ["rbf", "poly", "linear"])
def test_both_fits_predict_what_scikit_learns_does(kind):
    theirs = SVR(kernel=kind, C=1, gamma=0.2, epsilon=0.1, coef0=1).fit(INPUTS, TARGET).predict(NEW)
    parameters = Parameters(1, 0.2, 0.1)
    assert fit_exact(INPUTS, TARGET, parameters, kind).predict(NEW) == pytest.approx(theirs, abs=1e-9)
    assert np.abs(fit_nystroem(INPUTS, TARGET, parameters, kind, 400, 0).predict(NEW) - theirs).mean() < 0.02


def test_the_search_is_the_same_on_any_pool(spark):
    first, *others = (GeneticSVR(settings(), pool=pool).fit(INPUTS, TARGET) for pool in (Pool(1), Pool(4), spark))
    for other in others:
        assert other.parameters_ == first.parameters_
        pd.testing.assert_frame_equal(other.history_, first.history_, check_exact=True)


def test_validation_fitness_generalises_and_training_fitness_memorises():
    truth = np.sin(2 * NEW[:, 0]) + NEW[:, 1]
    errors = {
        fitness: np.abs(GeneticSVR(settings(fitness=fitness)).fit(INPUTS, TARGET).predict(NEW) - truth).mean()
        for fitness in ("validation", "training")
    }
    assert errors["validation"] < 0.3 < errors["training"]


def test_the_screen_keeps_the_most_correlated():
    fitted = GeneticSVR(settings(generations=1, screen=2)).fit(INPUTS, INPUTS[:, 3] - INPUTS[:, 1])
    assert np.flatnonzero(fitted.scaling_.emphasis).tolist() == [1, 3]


def test_scikit_learns_checks():
    results = check_estimator(GeneticSVR(settings(6, 1), pool=Pool(1)), on_fail=None, on_skip=None)
    assert [(found["check_name"], found["exception"]) for found in results if found["status"] == "failed"] == []
