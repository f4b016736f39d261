"""Mining once, and choosing among the rules by their items' minimum supports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.evolution.breeding import decode
from eyewall.evolution.search import evolve
from eyewall.evolution.state import Search
from eyewall.models.rules.book import Rulebook
from eyewall.models.rules.fitness import GENE_BITS, Cases, Judge, confidence_steps, fitness, support_steps
from eyewall.models.rules.items import Items
from eyewall.models.rules.mining import least_hits, mine
from eyewall.models.rules.ruleset import RuleSet
from eyewall.models.rules.scores import event_scores
from eyewall.settings.evolution import EvolutionSettings
from eyewall.settings.rules import MiningSettings


@dataclass(frozen=True)
class Minimums:
    """What a rule must reach: the lowest support among those of its items, and the confidence."""

    supports: np.ndarray
    confidence: float


class Candidates:
    """Every rule of the training windows that a chromosome, or one of the `uniform` supports, could admit.

    With an `event` there are two outcomes, 0 and 1. Rules are then for the event alone, and the other is the fallback.
    """

    def __init__(
        self,
        items: Items,
        training: Cases,
        validation: Cases,
        mining: MiningSettings,
        event: int | None = None,
        uniform: Sequence[float] = (),
    ) -> None:
        self.items, self.training, self.validation, self.mining, self.event = items, training, validation, mining, event
        for part, cases in {"training": training, "validation": validation}.items():
            if event is not None and np.ptp(cases.observed) == 0:
                raise InputError(f"the event happens in none of the {part} windows, or in all, so skill has no meaning")
        wanted = np.ones(training.observed.max() + 1, bool) if event is None else np.arange(2) == event
        self.rules = mine(training.holds, training.observed, wanted, min([mining.lowest_support, *uniform]), mining)
        if mining.significance:
            self.rules = self.rules.significant(training.holds, training.observed, mining.significance)
        self.judge = Judge.of(self.rules, training, validation, event, mining)

    def search(
        self, evolution: EvolutionSettings, seed: int, pool: Pool, label: str = "", checkpoint: Path | None = None
    ) -> Search:
        return evolve(
            fitness,
            self.judge,
            GENE_BITS * self.judge.genes,
            evolution,
            seed,
            pool,
            cheap=True,
            checkpoint=checkpoint,
            label=label,
        )

    def minimums(self, chromosome: np.ndarray) -> Minimums:
        genes = decode(chromosome, GENE_BITS)
        confidence = self.mining.confidence if self.event is None else confidence_steps(self.mining)[genes[-1]]
        return Minimums(support_steps(self.mining)[genes[: len(self.training.holds)]], float(confidence))

    def uniform(self, support: float) -> Minimums:
        """One support for all items. For an event, with the confidence that has most skill on validation."""

        def skill(minimums: Minimums) -> float:
            alarms = self.holding(minimums).fire(self.validation.holds) >= 0
            return event_scores(self.validation.observed == self.event, alarms)["peirce_skill"]

        choices = [Minimums(np.full(len(self.training.holds), support), step) for step in confidence_steps(self.mining)]
        return choices[0] if self.event is None else max(choices, key=skill)

    def holding(self, minimums: Minimums) -> RuleSet:
        return self.rules.holding(least_hits(minimums.supports, len(self.training.observed)), minimums.confidence)

    def book(self, minimums: Minimums) -> Rulebook:
        rules = self.holding(minimums).pruned()
        if self.event is not None:
            return Rulebook(self.items, rules, 1 - self.event)
        unmatched = self.training.observed[rules.fire(self.training.holds) < 0]
        return Rulebook(
            self.items, rules, int(np.bincount(unmatched if len(unmatched) else self.training.observed).argmax())
        )
