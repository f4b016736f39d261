"""What a network is built from and trained on, as plain values that can be sent to a worker."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eyewall.settings.models import AttentionSettings


@dataclass(frozen=True)
class Design:
    steps: int
    series: int
    static: int
    environment: int
    leads: int
    settings: AttentionSettings
    feature_attention: bool = True
    temporal_attention: bool = True
    decoder: bool = True


class Inputs(NamedTuple):
    """Standard scores, rows first."""

    sequence: np.ndarray  # rows by steps by series, oldest step first
    static: np.ndarray
    environment: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Inputs:
        return Inputs(*(array[rows] for array in self))


@dataclass(frozen=True)
class Lessons:
    """Inputs with scaled changes (NaN where unknown), and how often each row should be drawn."""

    inputs: Inputs
    change: np.ndarray
    chance: np.ndarray


@dataclass(frozen=True)
class Course:
    """One network's training: from random weights or from `start`, with a rate that falls from `rate` to zero."""

    design: Design
    seed: int
    steps: int
    rate: float
    start: list[np.ndarray] | None = None


class Outputs(NamedTuple):
    change: np.ndarray  # rows by leads by 3
    feature_weights: np.ndarray  # rows by steps by series; each step's sum to 1
    temporal_weights: np.ndarray  # rows by leads by steps; each lead's sum to 1
