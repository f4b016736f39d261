"""The genetic algorithm, on any pool."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eyewall.compute.pool import Pool, Shared
from eyewall.evolution.breeding import breed, rates
from eyewall.evolution.state import Search
from eyewall.settings.evolution import EvolutionSettings

type Fitness[T] = Callable[[T, np.ndarray, float], np.ndarray]
_Evaluate = Callable[[np.ndarray, float], np.ndarray]
_SAVE_SECONDS = 3


def evolve[T](
    fitness: Fitness[T],
    value: T,
    bits: int,
    settings: EvolutionSettings,
    seed: int,
    pool: Pool,
    *,
    cheap: bool = False,
    checkpoint: Path | None = None,
    label: str = "",
) -> Search:
    """Search bit strings for the highest fitness. The result is the same on any pool.

    `fitness(value, chromosomes, best)` scores each row of a boolean array, whatever other rows come with it. `best` is
    the island's best fitness in earlier generations, at first -inf. A score of NaN or -inf never breeds.

    Workers share out each generation's unseen chromosomes. With several islands, or a fitness so `cheap` that a
    generation costs less than a round of tasks, they take whole populations instead, from one migration to the next;
    only then do islands learn what the others have evaluated.

    A `checkpoint` of the same settings and seed is continued; that it came from the same `value` is for the caller to
    ensure.
    """
    signature = f"{bits} {seed} {settings.model_dump_json()}"
    search = (checkpoint and Search.load(checkpoint, signature)) or _random_search(bits, settings, seed)
    rounds = _by_island if cheap or settings.islands > 1 else _by_generation
    saved = time.monotonic()
    with pool.share(value) as shared, pool.progress.track(label, settings.generations - search.generation) as advance:
        for later in rounds(search, fitness, shared, settings, seed, pool):
            advance(later.generation - search.generation)
            search = later
            if checkpoint and (time.monotonic() - saved >= _SAVE_SECONDS or search.generation == settings.generations):
                search.save(checkpoint, signature)
                saved = time.monotonic()
    return search


def _random_search(bits: int, settings: EvolutionSettings, seed: int) -> Search:
    shape = settings.islands, settings.population, bits
    return Search.starting_from(np.random.default_rng(seed).integers(2, size=shape, dtype=bool))


def _by_generation[T](
    search: Search, fitness: Fitness[T], shared: Shared[T], settings: EvolutionSettings, seed: int, pool: Pool
) -> Iterator[Search]:
    def evaluate(chromosomes: np.ndarray, best: float) -> np.ndarray:
        batches = [chromosomes[part] for part in pool.split(len(chromosomes), per_worker=2)]
        return np.concatenate(pool.map_shared(lambda value, batch: fitness(value, batch, best), shared, batches))

    return _generations(search, 0, settings.generations, evaluate, settings, seed)


def _by_island[T](
    search: Search, fitness: Fitness[T], shared: Shared[T], settings: EvolutionSettings, seed: int, pool: Pool
) -> Iterator[Search]:
    def go_on(value: Any, item: tuple[Search, int, int]) -> Search:
        for latest in _generations(*item, partial(fitness, value), settings, seed):  # noqa: B007
            pass
        return latest

    while search.generation < settings.generations:
        if search.generation and settings.islands > 1:
            search = search.migrated()
        until = min(search.generation + settings.migration, settings.generations)
        items = [(search.island(index), index, until) for index in range(settings.islands)]
        search = search.rejoined(pool.map_shared(go_on, shared, items))
        yield search


def _generations(
    search: Search, island: int, until: int, evaluate: _Evaluate, settings: EvolutionSettings, seed: int
) -> Iterator[Search]:
    """The state of one island after each further generation."""
    known = dict(zip(map(bytes, search.seen), search.seen_fitness.tolist(), strict=True))
    for generation in range(search.generation, until):
        population, crossover, mutation = search.populations[0], np.nan, np.nan
        if generation:
            crossover, mutation = rates(search.records[0, :, 0], settings)
            random = np.random.default_rng([seed, island, generation])
            population = breed(population, search.fitness[0], crossover, mutation, settings, random)
        packed = np.packbits(population, axis=1)
        keys = [row.tobytes() for row in packed]
        unseen = {key: row for row, key in enumerate(keys) if key not in known}
        rows = list(unseen.values())
        found = np.fmax(evaluate(population[rows], search.best_fitness), -np.inf) if rows else np.empty(0)
        known.update(zip(unseen, found.tolist(), strict=True))
        fitness = np.array([known[key] for key in keys])
        viable = fitness[np.isfinite(fitness)]
        record = [fitness.max(), viable.mean() if len(viable) else np.nan, crossover, mutation, len(rows)]
        search = Search(
            population[None],
            fitness[None],
            np.concatenate([search.records, [[record]]], axis=1),
            np.concatenate([search.seen, packed[rows]]),
            np.concatenate([search.seen_fitness, found]),
        )
        yield search
