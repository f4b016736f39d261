import numpy as np
import pytest

from eyewall.evolution.breeding import breed, decode, rates, roulette
from eyewall.settings.evolution import EvolutionSettings


def test_genes_are_binary_numbers():
    bits = np.array([[0, 0, 1, 1, 1, 0, 1, 0]], bool)
    assert decode(bits, 4).tolist() == [[3, 10]]


@pytest.mark.parametrize(
    ("fitness", "windowed", "chances"),
    [
        ([1, 3, 4], False, [1 / 8, 3 / 8, 4 / 8]),
        ([1, 3, 4], True, [0, 2 / 5, 3 / 5]),
        ([-3, -2, -np.inf, 0], False, [0, 1 / 4, 0, 3 / 4]),
        ([2, -np.inf, 2], True, [1 / 2, 0, 1 / 2]),
        ([-np.inf, -np.inf], True, [1 / 2, 1 / 2]),
    ],
)
def test_roulette(fitness, windowed, chances):
    assert roulette(np.array(fitness, float), windowed) == pytest.approx(chances)


def test_adaptive_rates_rise_on_stagnation_and_fall_back():
    adaptive = EvolutionSettings(patience=2)
    assert rates(np.array([1, 2]), adaptive) == pytest.approx((0.75, 0.001))
    assert rates(np.array([1, 2, 2]), adaptive) == pytest.approx((0.825, 0.002))
    assert rates(np.array([2, 2, 2, 2]), adaptive) == pytest.approx((0.9, 0.003))
    assert rates(np.array([2, 2, 2, 3]), adaptive) == pytest.approx((0.75, 0.001))
    assert rates(np.array([2, 2, 2]), EvolutionSettings(adaptive=False)) == (0.85, 0.001)


def test_crossover_and_mutation_happen_at_their_rates():
    settings, random = EvolutionSettings(population=4000), np.random.default_rng(0)
    population, equal = np.repeat(np.arange(4000)[:, None] % 2 == 0, 20, axis=1), np.ones(4000)
    joins = np.diff(breed(population, equal, 0.6, 0, settings, random), axis=1).sum(axis=1)
    assert joins.max() == 1
    assert joins.mean() == pytest.approx(0.6 / 2, abs=0.03)  # half of the pairs are alike
    assert breed(population & False, equal, 0, 0.05, settings, random).mean() == pytest.approx(0.05, abs=0.003)
