import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori
from scipy.stats import hypergeom
from sklearn.metrics import balanced_accuracy_score

from eyewall.errors import InputError
from eyewall.models.rules.candidates import Candidates
from eyewall.models.rules.fitness import Cases, fitness
from eyewall.models.rules.items import Items
from eyewall.models.rules.mining import mine
from eyewall.settings.rules import MiningSettings
from tests import textbook_rules as textbook

PAPER = {"lowest_support": 0.04, "support_step": 0.01, "max_items": 0, "significance": 0}


def problem(seed, event=False, features=5):
    """300 training windows, so that many supports fall exactly on a minimum, and 130 for validation."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(430, features)) + random.normal(size=(430, 1))
    signal = values[:, 0] - values[:, 1] + values[:, 2] + random.normal(size=430)
    observed = (signal > 2).astype(int) if event else np.digitize(signal, [-0.9, 0.9])
    values[random.random(values.shape) < 0.03] = np.nan
    items = Items.fit([f"x{n}" for n in range(features)], [False] * features, values, observed, "deviation")
    parts = [Cases(items.holds(values[rows]), observed[rows]) for rows in (slice(300), slice(300, None))]
    return items, *parts, values[300:]


def listed(rules):
    return list(zip(rules.itemsets(), rules.outcomes, rules.hits, rules.matches, strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_random_chromosomes_give_the_rules_and_fitness_of_textbook_msapriori(seed):
    items, training, validation, values = problem(seed)
    mining = MiningSettings(**PAPER, fallback=seed % 2, confidence=0.6 if seed < 4 else 0.3)
    candidates = Candidates(items, training, validation, mining, uniform=[0.02])
    chromosomes = np.random.default_rng(seed).random((8, 60)) < np.linspace(0.2, 0.9, 8)[:, None]
    sizes = set()
    for chromosome, found in zip(chromosomes, fitness(candidates.judge, chromosomes), strict=True):
        supports = [(4 + int("".join(map(str, gene)), 2)) / 100 for gene in chromosome.reshape(-1, 4).astype(int)]
        expected = textbook.rules_of(training, supports, mining.confidence, range(3))
        assert listed(candidates.holding(candidates.minimums(chromosome))) == expected
        assert found == textbook.accuracy_of(expected, training, validation, mining.fallback)
        predicted, fired = candidates.book(candidates.minimums(chromosome)).apply(values)
        assert np.where(fired < 0, None, predicted).tolist() == textbook.predictions_of(expected, validation.holds)
        assert np.mean(predicted == validation.observed) == textbook.accuracy_of(expected, training, validation, True)
        sizes.add(len(expected))
    assert len(sizes) > 3


def test_an_event_is_judged_by_peirce_skill_at_the_chromosomes_confidence():
    items, training, validation, _ = problem(0, event=True)
    mining = MiningSettings(**PAPER | {"lowest_support": 0.01}, confidence=0.2)
    candidates = Candidates(items, training, validation, mining, event=1)
    chromosomes = np.random.default_rng(0).random((10, 64)) < 0.4
    for chromosome, found in zip(chromosomes, fitness(candidates.judge, chromosomes), strict=True):
        minimums = candidates.minimums(chromosome)
        assert minimums.confidence == pytest.approx(0.2 + 0.02 * (chromosome[-4:] @ [8, 4, 2, 1]))
        expected = textbook.rules_of(training, minimums.supports, minimums.confidence, [1])
        assert listed(candidates.holding(minimums)) == expected
        alarms = [said or 0 for said in textbook.predictions_of(expected, validation.holds)]
        assert found == pytest.approx(balanced_accuracy_score(validation.observed, alarms, adjusted=True))


@pytest.mark.parametrize(("support", "max_items"), [(0.01, 0), (0.07, 0), (0.02, 2)])
def test_a_uniform_support_gives_the_itemsets_of_mlxtend(support, max_items):
    _, training, _, _ = problem(1, features=6)
    table = pd.DataFrame(np.vstack([training.holds, training.observed == np.arange(3)[:, None]]).T)
    theirs = apriori(table, support, max_len=(max_items and max_items + 1) or None)
    expected = {items: round(300 * share) for share, items in theirs.to_numpy() if min(items) < 18 <= max(items)}
    mining = MiningSettings(confidence=1e-9, max_items=max_items)
    rules = mine(training.holds, training.observed, np.ones(3, bool), support, mining)
    assert len(rules) == len(expected) > 20
    assert {frozenset([*items, 18 + outcome]): hits for items, outcome, hits, _ in listed(rules)} == expected


def test_pruning_drops_exactly_the_rules_behind_a_part_of_themselves():
    _, training, _, _ = problem(2)
    rules = mine(training.holds, training.observed, np.ones(3, bool), 0.02, MiningSettings(**PAPER))
    sets = [set(items) for items in rules.itemsets()]
    expected = [items for row, items in enumerate(sets) if not any(earlier <= items for earlier in sets[:row])]
    assert list(map(set, rules.pruned().itemsets())) == expected != sets


def test_each_item_of_a_significant_rule_beats_a_random_draw():
    _, training, _, _ = problem(3)
    rules = mine(training.holds, training.observed, np.ones(3, bool), 0.02, MiningSettings(**PAPER))

    def counts(item, items, outcome, hits, matches):
        wider = training.holds[[other for other in items if other != item]].all(axis=0)
        mean, variance = hypergeom.stats(wider.sum(), (training.observed[wider] == outcome).sum(), matches)
        return hits > mean + 2 * np.sqrt(variance) + 1e-9

    expected = [rule for rule in listed(rules) if len(rule[0]) == 1 or all(counts(item, *rule) for item in rule[0])]
    assert listed(rules.significant(training.holds, training.observed, 2)) == expected
    assert 5 < len(expected) < len(rules) / 2


def test_a_space_too_large_for_memory_is_refused_with_the_settings_to_change():
    holds, observed = np.ones((60, 64), bool), np.zeros(64, int)  # 2^60 itemsets
    with pytest.raises(InputError, match=r"mining\.lowest_support.*mining\.max_items"):
        mine(holds, observed, np.ones(1, bool), 0.5, MiningSettings(max_items=0))


def test_too_many_items_and_windows_are_refused():
    items, training, _, _ = problem(0)
    many = Cases(np.broadcast_to(True, (15, 3_000_000)), np.broadcast_to(0, 3_000_000))
    with pytest.raises(InputError, match="--validation-seasons"):
        Candidates(items, training, many, MiningSettings())
