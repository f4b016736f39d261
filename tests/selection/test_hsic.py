import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from eyewall.selection.stages import paper_count
from tests import textbook_selection as textbook


def numbers(selection):
    return [int(name[1:]) for name in selection.ranking["factor"]]


def test_the_twin_is_the_trace_formula(tangled):
    factors, targets = tangled(rows=40)
    centring = np.eye(40) - 1 / 40
    trace = np.trace(rbf_kernel(factors, gamma=0.5 / 14) @ centring @ rbf_kernel(targets, gamma=0.25) @ centring)
    assert textbook.hsic0(factors, textbook.centred_kernel(targets)) == pytest.approx(trace / 39**2)


@pytest.mark.parametrize(("seed", "rows", "scaling"), [(0, 300, "standard"), (1, 517, "standard"), (2, 90, "decimal")])
def test_the_set_grows_as_by_the_textbook(selector, tangled, seed, rows, scaling):
    fast = selector(*tangled(rows, seed=seed), scaling=scaling)
    expected = textbook.grow(fast.sample.factors.T, fast.sample.targets.T, 10)
    found = fast.select("hsic-clu", 10)
    assert numbers(found) == list(expected)
    assert found.ranking["score"].tolist() == pytest.approx(list(expected.values()), rel=2e-3)


def test_near_twins_are_told_apart(selector, tangled):
    factors, targets = tangled()
    factors[:, 6:] = factors[:, [3]] + 3e-4 * np.random.default_rng(1).normal(size=(300, 8))
    fast = selector(factors, targets)
    expected = textbook.grow(fast.sample.factors.T, fast.sample.targets.T, 5)
    assert numbers(fast.select("hsic-clu", 5)) == list(expected)


@pytest.mark.parametrize("block", [300, 50])
def test_single_scores_are_the_mean_over_blocks(selector, tangled, block):
    fast = selector(*tangled(), exact_rows=block, block_rows=block)
    factors, targets = (np.split(part.T, 300 // block) for part in (fast.sample.factors, fast.sample.targets))
    expected = [
        np.mean([textbook.hsic0(x[:, [at]], textbook.centred_kernel(y)) for x, y in zip(factors, targets, strict=True)])
        for at in range(14)
    ]
    assert fast.single_hsic(np.arange(14)) == pytest.approx(expected, rel=1e-8)
    assert ("6 random blocks of 50" in fast.select("hsic", 2).estimator) == (block == 50)


@pytest.mark.parametrize("method", ["hsic-clu", "nx-hsic-clu", "hsic-res"])
@pytest.mark.parametrize("exact_rows", [20_000, 500])
def test_planted_factors_are_found_and_so_is_a_product(selector, method, exact_rows):
    random = np.random.default_rng(3)
    factors = random.normal(size=(2048, 30))
    target = factors[:, 4] + 1.5 * np.cos(2 * factors[:, 11]) + 1.5 * factors[:, 17] * factors[:, 23]
    found = selector(factors, target + random.normal(size=2048) / 5, exact_rows=exact_rows).select(method, 4)
    assert sorted(numbers(found)) == [4, 11, 17, 23]


@pytest.mark.parametrize("method", ["hsic-res", "hsic-pen"])
def test_copies_of_a_strong_factor_do_not_crowd_out_a_weak_one(selector, method):
    random = np.random.default_rng(4)
    factors = random.normal(size=(600, 12))
    factors[:, 1:5] = factors[:, [0]] + factors[:, 1:5] / 10
    fast = selector(factors, 2 * factors[:, 0] + factors[:, 9])
    assert 9 not in numbers(fast.select("hsic", 2))
    assert 9 in numbers(fast.select(method, 2))


def test_the_papers_count():
    assert [paper_count(factors) for factors in (1, 2, 200)] == [1, 2, 35]
