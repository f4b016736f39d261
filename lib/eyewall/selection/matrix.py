"""Factors by rows, in memory or, when too large to send to every worker, in files that all workers can read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class StoredMatrix:
    """`.npy` files that each hold the next `per_file` factors. Sending it to a worker sends only their paths."""

    files: list[Path]
    per_file: int

    def __getitem__(self, index: tuple[Sequence[int] | np.ndarray, slice | np.ndarray]) -> np.ndarray:
        factors, rows = index
        first = self._maps[0][0, rows]
        values = np.empty((len(factors), len(first)), first.dtype)
        for position, factor in enumerate(factors):
            values[position] = self._maps[factor // self.per_file][factor % self.per_file, rows]
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredMatrix, (self.files, self.per_file)

    @cached_property
    def _maps(self) -> list[np.ndarray]:
        return [np.asarray(np.load(file, mmap_mode="r")) for file in self.files]


Matrix = np.ndarray | StoredMatrix
