"""Rules in the order in which they are tried."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from eyewall.compute.kernels import kernel
from eyewall.models.rules.bitsets import claim, match, overlap, pack


@dataclass(frozen=True)
class RuleSet:
    """A rule a row. Items and outcomes are numbers; `holds` is everywhere a boolean array of item by window."""

    antecedents: np.ndarray  # items in rising order, padded with -1
    outcomes: np.ndarray
    hits: np.ndarray  # mined windows with the antecedent and the outcome
    matches: np.ndarray  # mined windows with the antecedent

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def confidence(self) -> np.ndarray:
        return self.hits / self.matches

    def itemsets(self) -> list[tuple[int, ...]]:
        return [tuple(item for item in row if item >= 0) for row in self.antecedents.tolist()]

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def ranked(self) -> Self:
        """Most confident first. Ties go to the commoner rule, the shorter one, and then by item and outcome."""
        length = (self.antecedents >= 0).sum(axis=1)
        return self.take(np.lexsort([self.outcomes, *self.antecedents.T[::-1], length, -self.hits, -self.confidence]))

    def holding(self, least_hits: np.ndarray, confidence: float) -> Self:
        """The rules that reach the confidence and, as MSApriori asks, the lowest minimum among their items."""
        lowest = np.append(least_hits, np.inf)[self.antecedents].min(axis=1)
        return self.take((self.hits >= lowest) & (self.confidence >= confidence))

    def significant(self, holds: np.ndarray, observed: np.ndarray, deviations: float) -> Self:
        """The rules in which every item counts, on the windows that they were mined from.

        Were an item idle, the rule's windows would be a random draw from those that match without it. The confidence
        must beat that draw's by so many of its (hypergeometric) standard deviations.
        """
        keep, length = np.ones(len(self), bool), (self.antecedents >= 0).sum(axis=1)
        for place in range(self.antecedents.shape[1]):
            rows = length > max(place, 1)
            rules = self.take(rows)
            wider = replace(rules, antecedents=np.ascontiguousarray(np.delete(rules.antecedents, place, axis=1)))
            matches, hits = wider.record(holds, observed)
            chance = hits / matches
            spread = np.sqrt(chance * (1 - chance) * (1 / rules.matches - 1 / matches))
            keep[rows] &= rules.confidence - chance > deviations * spread
        return self.take(keep)

    def pruned(self) -> Self:
        """Without the rules that can never fire, because one that is tried earlier asks for only some of the items."""
        kept: dict[tuple[int, ...], int] = {}
        for row, items in enumerate(self.itemsets()):
            if not any(part in kept for size in range(len(items)) for part in combinations(items, size + 1)):
                kept[items] = row
        return self.take(np.fromiter(kept.values(), int))

    def fire(self, holds: np.ndarray) -> np.ndarray:
        """The first rule that matches each window, or -1."""
        return _fire(pack(holds), self.antecedents)[: holds.shape[1]]

    def record(self, holds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """How many of these windows each rule matches, and how many of those have its outcome."""
        by_outcome = pack(observed == np.arange(self.outcomes.max(initial=0) + 1)[:, None])
        return _record(pack(holds), self.antecedents, self.outcomes, by_outcome)


@kernel
def _fire(holders: np.ndarray, antecedents: np.ndarray) -> np.ndarray:
    fired = np.full(64 * holders.shape[1], -1)
    matched, taken = np.empty_like(holders[0]), np.zeros_like(holders[0])
    for rule in range(len(antecedents)):
        match(holders, antecedents[rule], matched)
        claim(matched, taken, fired, rule)
    return fired


@kernel
def _record(holders: np.ndarray, antecedents: np.ndarray, outcomes: np.ndarray, by_outcome: np.ndarray) -> np.ndarray:
    counts, matched = np.empty((2, len(outcomes)), np.int64), np.empty_like(holders[0])
    for rule in range(len(outcomes)):
        match(holders, antecedents[rule], matched)
        counts[0, rule], counts[1, rule] = overlap(matched, matched), overlap(matched, by_outcome[outcomes[rule]])
    return counts
