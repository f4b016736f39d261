"""The fitness of a chromosome of minimum supports, at a cost that does not grow with the number of rules.

A rule holds if any one of its items has a minimum that the rule reaches. So each item, at each of its 16 minimums,
admits some rules, and the first of them to match each window is found once. Under a chromosome, a window's rule is
then the first among those that its genes point to.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eyewall.compute.kernels import kernel
from eyewall.errors import InputError
from eyewall.evolution.breeding import decode
from eyewall.models.rules.bitsets import claim, match, overlap, pack
from eyewall.models.rules.mining import least_hits
from eyewall.models.rules.ruleset import RuleSet
from eyewall.models.rules.scores import peirce_skill
from eyewall.settings.rules import MiningSettings

GENE_BITS = 4
STEPS = 2**GENE_BITS
_TABLE_BYTES = 1 << 30


def support_steps(mining: MiningSettings) -> np.ndarray:
    return (mining.lowest_support + mining.support_step * np.arange(STEPS)).round(12)


def confidence_steps(mining: MiningSettings) -> np.ndarray:
    return (mining.confidence + mining.confidence_step * np.arange(STEPS)).round(12)


@dataclass(frozen=True)
class Cases:
    """Which items each window holds (item by window), and the number of its outcome."""

    holds: np.ndarray
    observed: np.ndarray


@dataclass(frozen=True)
class Judge:
    """All that scoring a chromosome needs. The rule numbered one past the last stands for none."""

    first: np.ndarray  # item, step, validation window: the first matching rule that the item admits
    outcomes: np.ndarray  # of each rule
    observed: np.ndarray  # of each validation window
    covered: np.ndarray  # item, step: the training windows that any admitted rule matches
    by_outcome: np.ndarray  # the training windows of each outcome
    confident: np.ndarray  # for an event, how many rules reach each step of confidence
    event: int | None
    fallback: bool

    @classmethod
    def of(cls, rules: RuleSet, training: Cases, validation: Cases, event: int | None, mining: MiningSettings) -> Self:
        kind = np.min_scalar_type(max(len(rules), 256))
        shape = (len(training.holds), STEPS, len(validation.observed))
        if np.prod(shape) * kind.itemsize > _TABLE_BYTES:
            raise InputError(
                f"{shape[0]:,} items on {shape[2]:,} validation windows need over {_TABLE_BYTES >> 30} GB; "
                "name fewer --predictors or lower --validation-seasons"
            )
        steps = np.searchsorted(least_hits(support_steps(mining), len(training.observed)), rules.hits, "right") - 1
        first = np.full(shape, len(rules), kind)
        _admit_first(pack(validation.holds), rules.antecedents, steps, first)
        kinds = max(training.observed.max(), validation.observed.max()) + 1
        return cls(
            first,
            rules.outcomes.astype(np.int32),
            validation.observed,
            _admit_all(pack(training.holds), rules.antecedents, steps),
            pack(training.observed == np.arange(kinds)[:, None]),
            np.searchsorted(-rules.confidence, -confidence_steps(mining), "right"),
            event,
            mining.fallback,
        )

    @property
    def genes(self) -> int:
        """One per item and, for an event, a last one for the confidence."""
        return len(self.first) + (self.event is not None)


def fitness(judge: Judge, chromosomes: np.ndarray, best: float = -np.inf) -> np.ndarray:
    """Peirce skill for an event. Otherwise accuracy, with unmatched windows given the fallback or counted wrong."""
    genes = decode(chromosomes, GENE_BITS)
    usable = np.full(len(genes), len(judge.outcomes)) if judge.event is None else judge.confident[genes[:, -1]]
    right, unmatched = _tally(judge.first, judge.outcomes, judge.observed, len(judge.by_outcome), genes, usable)
    if judge.event is not None:
        events = (judge.observed == judge.event).sum()
        misses, quiet = unmatched[:, judge.event], unmatched[:, 1 - judge.event]
        return peirce_skill(events - misses, misses, len(judge.observed) - events - quiet, quiet)
    if judge.fallback:
        right += unmatched[np.arange(len(genes)), _left_over(judge.covered, judge.by_outcome, genes).argmax(axis=1)]
    return right / len(judge.observed)


@kernel
def _admit_first(holders: np.ndarray, antecedents: np.ndarray, steps: np.ndarray, first: np.ndarray) -> None:
    taken, matched = np.zeros((len(holders), STEPS, holders.shape[1]), np.uint64), np.empty_like(holders[0])
    for rule in range(len(steps)):
        match(holders, antecedents[rule], matched)
        for item in antecedents[rule]:
            step = steps[rule]
            # What is taken at one minimum is taken at all lower ones.
            while item >= 0 and step >= 0 and claim(matched, taken[item, step], first[item, step], rule):
                step -= 1


@kernel
def _admit_all(holders: np.ndarray, antecedents: np.ndarray, steps: np.ndarray) -> np.ndarray:
    covered, matched = np.zeros((len(holders), STEPS, holders.shape[1]), np.uint64), np.empty_like(holders[0])
    for rule in range(len(steps)):
        match(holders, antecedents[rule], matched)
        for item in antecedents[rule]:
            if item >= 0 and steps[rule] >= 0:
                _unite(covered[item, steps[rule]], matched)
    for item in range(len(holders)):
        for step in range(STEPS - 1, 0, -1):
            _unite(covered[item, step - 1], covered[item, step])
    return covered


@kernel
def _unite(into: np.ndarray, other: np.ndarray) -> None:
    for word in range(len(into)):
        into[word] |= other[word]


@kernel
def _tally(
    first: np.ndarray, outcomes: np.ndarray, observed: np.ndarray, kinds: int, genes: np.ndarray, usable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each chromosome, the windows that a rule gets right, and the unmatched ones by outcome."""
    right, unmatched = np.zeros(len(genes), np.int64), np.zeros((len(genes), kinds), np.int64)
    for row in range(len(genes)):
        fired = first[0, genes[row, 0]].copy()
        for item in range(1, len(first)):
            offered = first[item, genes[row, item]]
            for window in range(len(fired)):
                fired[window] = min(fired[window], offered[window])
        for window in range(len(fired)):
            if fired[window] < usable[row]:
                right[row] += outcomes[fired[window]] == observed[window]
            else:
                unmatched[row, observed[window]] += 1
    return right, unmatched


@kernel
def _left_over(covered: np.ndarray, by_outcome: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """For each chromosome, the unmatched training windows by outcome; all of them, if none is unmatched."""
    counts = np.empty((len(genes), len(by_outcome)), np.int64)
    for row in range(len(genes)):
        matched = np.zeros_like(by_outcome[0])
        for item in range(len(covered)):
            _unite(matched, covered[item, genes[row, item]])
        for outcome in range(len(by_outcome)):
            counts[row, outcome] = overlap(~matched, by_outcome[outcome])
        if not counts[row].any():
            for outcome in range(len(by_outcome)):
                counts[row, outcome] = overlap(matched, by_outcome[outcome])
    return counts
