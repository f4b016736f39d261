import numpy as np
import pytest
from scipy.stats import pearsonr, rankdata

from eyewall.selection.binning import quantile_codes
from eyewall.selection.correlation import dcor_scores, pearson_scores
from eyewall.selection.nmi import chance_scores, nmi_scores
from tests import textbook_selection as textbook


def test_bins_go_by_middle_rank(tangled):
    factors = tangled(rows=307)[0].T
    assert (quantile_codes(factors, 10) == (rankdata(factors, axis=1) - 0.5) * 10 // 307).all()


@pytest.mark.parametrize("bins", [2, 10, 40])
def test_nmi_is_scikit_learns(tangled, bins):
    factors, targets = (part.T for part in tangled())
    expected = textbook.nmi(quantile_codes(factors, bins).T, quantile_codes(targets, bins).T)
    assert nmi_scores(factors, targets, bins) == pytest.approx(expected, abs=1e-12)


def test_chance_is_the_mean_score_of_noise():
    factors, targets = np.split(np.random.default_rng(0).normal(size=(402, 3000)), [400])
    assert nmi_scores(factors, targets, 10).mean() == pytest.approx(chance_scores(factors, targets, 10)[0], rel=0.03)


def test_distance_correlation_is_that_of_dcor(tangled):
    import dcor  # it compiles on import, and two test processes that do so together corrupt its cache and abort

    factors, targets = (part.T for part in tangled())
    expected = [sum(dcor.distance_correlation(x, y, method="naive") for y in targets) for x in factors]
    assert dcor_scores(factors, targets) == pytest.approx(expected, abs=1e-10)


def test_pearson_is_scipys(tangled):
    factors, targets = (part.T for part in tangled())
    expected = [sum(abs(pearsonr(x, y).statistic) for y in targets) for x in factors]
    assert pearson_scores(factors, targets) == pytest.approx(expected)
