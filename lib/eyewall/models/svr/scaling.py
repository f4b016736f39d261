"""Which inputs an SVR takes, and on what scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eyewall.models.linear import column_moments, standard_scores
from eyewall.models.svr.search import Rows
from eyewall.selection.correlation import pearson_scores
from eyewall.settings.models import SvrSettings


@dataclass(frozen=True)
class Scaling:
    """An input becomes (x - offset) / width * emphasis, where an emphasis of zero leaves it out."""

    offset: np.ndarray
    width: np.ndarray
    emphasis: np.ndarray
    target: np.ndarray  # its offset and width

    @classmethod
    def fit(
        cls, inputs: np.ndarray, target: np.ndarray, settings: SvrSettings, emphasis: np.ndarray | None = None
    ) -> Self:
        both = np.column_stack([inputs, target])
        offset, width = column_moments(both)
        emphasis = np.ones(inputs.shape[1]) if emphasis is None else emphasis.copy()
        if settings.screen:
            strength = pearson_scores(standard_scores(inputs, offset[:-1], width[:-1], np.inf).T, target[None])
            emphasis[np.argsort(-strength, kind="stable")[settings.screen :]] = 0
        if settings.scaling == "unit":
            filled = np.where(np.isnan(both), offset, both)
            offset, width = filled.min(axis=0), np.where(np.ptp(filled, axis=0) > 0, np.ptp(filled, axis=0), 1)
        return cls(offset[:-1], width[:-1], emphasis, np.array([offset[-1], width[-1]]))

    def inputs(self, inputs: np.ndarray) -> np.ndarray:
        return (standard_scores(inputs, self.offset, self.width, 4) * self.emphasis)[:, self.emphasis > 0]

    def rows(self, inputs: np.ndarray, target: np.ndarray) -> Rows:
        """Those that have a target."""
        known = ~np.isnan(target)
        return Rows(self.inputs(inputs[known]), (target[known] - self.target[0]) / self.target[1])

    def restore(self, scaled_target: np.ndarray) -> np.ndarray:
        return scaled_target * self.target[1] + self.target[0]
