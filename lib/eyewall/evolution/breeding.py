"""One generation's step. A population is a boolean array with a chromosome in each row."""

import numpy as np

from eyewall.settings.evolution import EvolutionSettings


def decode(chromosomes: np.ndarray, width: int) -> np.ndarray:
    """Each run of `width` bits along the last axis as a whole number, highest bit first."""
    return chromosomes.reshape(*chromosomes.shape[:-1], -1, width) @ (1 << np.arange(width)[::-1])


def rates(best_so_far: np.ndarray, settings: EvolutionSettings) -> tuple[float, float]:
    """The chances of crossover and mutation, given the best fitness after each generation so far."""
    if not settings.adaptive:
        return settings.crossover, settings.mutation
    stalled = min(int((best_so_far[:-1] == best_so_far[-1]).sum()) / settings.patience, 1)
    crossover = settings.crossover_low + stalled * (settings.crossover_high - settings.crossover_low)
    return crossover, min(settings.mutation * (1 + stalled * (settings.mutation_boost - 1)), 1)


def roulette(fitness: np.ndarray, windowed: bool) -> np.ndarray:
    """Each chromosome's chance of being drawn as a parent. Negative fitness is always windowed."""
    viable = np.isfinite(fitness)
    if not viable.any():
        return np.full(len(fitness), 1 / len(fitness))
    worst = fitness[viable].min()
    weights = np.where(viable, fitness - (worst if windowed else min(worst, 0)), 0)
    return weights / weights.sum() if weights.any() else viable / viable.sum()


def breed(
    population: np.ndarray,
    fitness: np.ndarray,
    crossover: float,
    mutation: float,
    settings: EvolutionSettings,
    random: np.random.Generator,
) -> np.ndarray:
    """The elite, then children by roulette selection, one-point crossover and bit flips."""
    size, bits = population.shape
    pairs = (size - settings.elite + 1) // 2
    parents = population[random.choice(size, (2, pairs), p=roulette(fitness, settings.windowed))]
    cuts = np.where(random.random(pairs) < crossover, random.integers(1, max(bits, 2), pairs), bits)
    children = np.where(np.arange(bits) < cuts[:, None], parents, parents[::-1]).reshape(-1, bits)
    children ^= random.random(children.shape) < mutation
    return np.vstack([population[np.argsort(-fitness, kind="stable")[: settings.elite]], children])[:size]
