"""Everything that a search knows, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from eyewall.tables import FORMAT_VERSION

RECORD = ["best", "mean", "crossover", "mutation", "evaluated"]


@dataclass(frozen=True)
class Search:
    """A search after some generations. Random numbers derive from seed, island and generation, so none are kept."""

    populations: np.ndarray  # island, chromosome, bit
    fitness: np.ndarray  # island, chromosome
    records: np.ndarray  # island, generation, RECORD
    seen: np.ndarray  # every chromosome evaluated so far, its bits packed into bytes
    seen_fitness: np.ndarray

    @classmethod
    def starting_from(cls, populations: np.ndarray) -> Self:
        islands, size, bits = populations.shape
        nothing = np.empty((0, (bits + 7) // 8), np.uint8)
        records = np.empty((islands, 0, len(RECORD)))
        return cls(populations, np.full((islands, size), -np.inf), records, nothing, np.empty(0))

    @property
    def generation(self) -> int:
        """How many generations have been evaluated."""
        return self.records.shape[1]

    @property
    def best(self) -> np.ndarray:
        return self.populations[np.unravel_index(self.fitness.argmax(), self.fitness.shape)]

    @property
    def best_fitness(self) -> float:
        return float(self.fitness.max())

    def history(self) -> pd.DataFrame:
        """A row per island and generation: best and mean fitness, the rates that bred it, and new evaluations."""
        island, generation = np.indices(self.records.shape[:2]).reshape(2, -1) + 1
        columns = dict(zip(RECORD, self.records.reshape(-1, len(RECORD)).T, strict=True))
        return pd.DataFrame({"island": island, "generation": generation, **columns}).astype({"evaluated": int})

    def island(self, index: int) -> Self:
        one = slice(index, index + 1)
        return replace(self, populations=self.populations[one], fitness=self.fitness[one], records=self.records[one])

    def rejoined(self, islands: Sequence[Self]) -> Self:
        """This search once each of its islands has gone on alone."""
        old = len(self.seen)
        return type(self)(
            np.concatenate([island.populations for island in islands]),
            np.concatenate([island.fitness for island in islands]),
            np.concatenate([island.records for island in islands]),
            np.concatenate([self.seen, *(island.seen[old:] for island in islands)]),
            np.concatenate([self.seen_fitness, *(island.seen_fitness[old:] for island in islands)]),
        )

    def migrated(self) -> Self:
        """With each island's best in place of the worst of the next, round a ring."""
        populations, fitness = self.populations.copy(), self.fitness.copy()
        ring = np.arange(len(fitness))
        best, worst = (ring, fitness.argmax(axis=1)), (ring, fitness.argmin(axis=1))
        for array in (populations, fitness):
            array[worst] = np.roll(array[best], 1, axis=0)
        return replace(self, populations=populations, fitness=fitness)

    def save(self, path: Path, signature: str) -> None:
        """Replace the file in one step, so that an interruption leaves the earlier state or this one."""
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as file:
            np.savez(file, signature=f"{FORMAT_VERSION} {signature}", **vars(self))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path, signature: str) -> Self | None:
        """The saved state, unless there is none or it belongs to another search."""
        if not path.exists():
            return None
        with np.load(path) as stored:
            arrays = dict(stored)
        return cls(**arrays) if arrays.pop("signature") == f"{FORMAT_VERSION} {signature}" else None
