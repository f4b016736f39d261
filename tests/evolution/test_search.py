import numpy as np
import pytest

from eyewall.compute.pool import Pool
from eyewall.evolution import search as module
from eyewall.evolution.search import evolve
from eyewall.settings.evolution import EvolutionSettings

TARGET = np.random.default_rng(1).random(30) < 0.5


def settings(**changes):
    return EvolutionSettings(**{"population": 30, "generations": 12, "mutation": 0.01, "migration": 5} | changes)


def likeness(target, chromosomes, best):
    return (chromosomes == target).sum(axis=1)


def assert_same(one, other):
    for name, array in vars(one).items():
        np.testing.assert_array_equal(array, getattr(other, name), err_msg=name)


@pytest.mark.parametrize("adaptive", [True, False])
def test_it_finds_one_string_in_a_billion(adaptive):
    search = evolve(likeness, TARGET, 30, settings(generations=60, adaptive=adaptive), 0, Pool(1))
    assert search.best.tolist() == TARGET.tolist()
    assert search.history()["best"].is_monotonic_increasing


def test_no_chromosome_is_evaluated_twice_and_fitness_sees_the_earlier_best():
    calls = []

    def spy(target, chromosomes, best):
        calls.extend((row.tobytes(), best) for row in chromosomes)
        return likeness(target, chromosomes, best)

    history = evolve(spy, TARGET[:8], 8, settings(), 0, Pool(2)).history()
    assert len(calls) == len(dict(calls)) == history["evaluated"].sum() < 30 * 12
    earlier = history["best"].shift(fill_value=-np.inf)
    assert [best for _, best in calls] == earlier.repeat(history["evaluated"]).tolist()


@pytest.mark.parametrize("islands", [1, 3])
def test_workers_do_not_change_the_search(islands):
    alone = evolve(likeness, TARGET, 30, settings(islands=islands), 4, Pool(1))
    assert_same(alone, evolve(likeness, TARGET, 30, settings(islands=islands), 4, Pool(3)))
    assert_same(alone, evolve(likeness, TARGET, 30, settings(islands=islands), 4, Pool(2), cheap=True))
    assert not np.array_equal(alone.seen, evolve(likeness, TARGET, 30, settings(islands=islands), 5, Pool(1)).seen)


@pytest.mark.parametrize("islands", [1, 4])
def test_spark_gives_the_same_search(spark, islands):
    def fitness(target, chromosomes, best):
        return (chromosomes == target).sum(axis=1)

    short = settings(islands=islands, generations=3, migration=2)
    assert_same(evolve(fitness, TARGET, 30, short, 0, Pool(1)), evolve(fitness, TARGET, 30, short, 0, spark))


def test_the_best_is_kept_and_migrates_round_the_ring():
    still = settings(islands=3, crossover=0, mutation=0, adaptive=False)
    first = evolve(likeness, TARGET, 30, settings(islands=3, generations=1), 0, Pool(1)).populations[0, 0]
    history = evolve(likeness, first, 30, still, 0, Pool(1)).history()
    assert history[history["best"] == 30].groupby("island")["generation"].min().tolist() == [1, 6, 11]


def test_failed_chromosomes_never_win():
    def fitness(target, chromosomes, best):
        return np.where(chromosomes[:, 0], np.nan, -1.0 - chromosomes.sum(axis=1))

    search = evolve(fitness, None, 6, settings(), 0, Pool(1))
    assert search.best_fitness == -1
    assert np.isfinite(search.history()["mean"]).all()


@pytest.mark.parametrize("islands", [1, 2])
def test_an_interrupted_search_continues_to_the_same_end(tmp_path, monkeypatch, islands):
    monkeypatch.setattr(module, "_SAVE_SECONDS", 0)
    path, counts, plan = tmp_path / "search.npz", [], settings(islands=islands)
    whole = evolve(likeness, TARGET, 30, plan, 0, Pool(1))
    budget = len(whole.seen) * 2 // 3

    def tiring(target, chromosomes, best):
        counts.append(len(chromosomes))
        if sum(counts) > budget:
            raise KeyboardInterrupt
        return likeness(target, chromosomes, best)

    with pytest.raises(KeyboardInterrupt):
        evolve(tiring, TARGET, 30, plan, 0, Pool(1), checkpoint=path)
    counts.clear()
    assert_same(whole, evolve(tiring, TARGET, 30, plan, 0, Pool(1), checkpoint=path))
    another = evolve(likeness, TARGET, 30, plan, 1, Pool(1), checkpoint=path)
    assert_same(another, evolve(likeness, TARGET, 30, plan, 1, Pool(1)))


def test_a_search_too_large_to_remember_is_refused():
    with pytest.raises(ValueError, match="lower one of them"):
        EvolutionSettings(population=10**6, generations=10**3)
