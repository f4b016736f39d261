"""The base models' tasks. Each is trained once per fold, on the steps before that fold."""

from dataclasses import dataclass

import numpy as np

from eyewall.models.buoy.inputs import Inputs
from eyewall.models.buoy.svr import Kernel, MultiKernelSVR
from eyewall.settings.buoy import StackSettings

KERNELS = ("linear on history", "Gaussian on state and clock", "Gaussian with drivers")
_GAMMA = 0.15
_ROWS_PER_CALL = 1024


@dataclass(frozen=True)
class Course:
    """What every task shares."""

    inputs: Inputs
    settings: StackSettings
    seed: int


@dataclass(frozen=True)
class Fold:
    """Learn from the pairs within steps `start` to `cut`, and forecast from `cut` to `stop`."""

    start: int
    cut: int
    stop: int

    @property
    def unseen(self) -> np.ndarray:
        return np.arange(self.cut, self.stop)


def svr_table(inputs: Inputs, rows: np.ndarray, lead: int) -> tuple[np.ndarray, list[Kernel]]:
    """The columns for the lead of this index, and the `KERNELS` over them."""
    history = inputs.history(rows)
    state = np.hstack([inputs.summary[rows], inputs.rhythm[rows, lead]])
    latest = history[:, np.maximum(inputs.window - 1 - np.array([1, 2, 3, 6, 24 - inputs.reach[lead] % 24]), 0)]
    blocks = [history, 3 * state, np.arcsinh(np.hstack([latest, state])), inputs.clock[rows], inputs.drivers[rows] / 2]
    ends = np.cumsum([block.shape[1] for block in blocks]).tolist()
    kernels = [Kernel(None, slice(ends[1])), *(Kernel(_GAMMA, slice(ends[1], end)) for end in ends[3:])]
    return np.hstack(blocks), kernels


def blank_svr(course: Course, lead: int) -> MultiKernelSVR:
    settings, kernels = course.settings.svr, svr_table(course.inputs, np.zeros(1, int), lead)[1]
    return MultiKernelSVR(kernels, settings.c, settings.epsilon, landmarks=settings.landmarks, random_state=course.seed)


def train_svr(course: Course, item: tuple[Fold, int]) -> tuple[MultiKernelSVR, np.ndarray]:
    (fold, lead), inputs = item, course.inputs
    change = inputs.lessons(fold.start, fold.cut)[:, lead]
    rows = np.flatnonzero(~np.isnan(change))
    svr = blank_svr(course, lead).fit(svr_table(inputs, rows, lead)[0], change[rows], inputs.weights(rows))
    return svr, run_svr(inputs, fold.unseen, lead, svr)


def run_svr(inputs: Inputs, rows: np.ndarray, lead: int, svr: MultiKernelSVR) -> np.ndarray:
    parts = [svr.predict(svr_table(inputs, part, lead)[0]) for part in in_parts(rows)]
    return np.concatenate([np.empty(0), *parts])


def train_lstm(course: Course, fold: Fold) -> tuple[list[np.ndarray], np.ndarray]:
    from eyewall.models.buoy import lstm

    weights = lstm.train(course.inputs, course.inputs.lessons(fold.start, fold.cut), course.settings.lstm, course.seed)
    parts = [run_lstm((course, weights), part) for part in in_parts(fold.unseen)]
    return weights, np.concatenate([np.empty((0, len(course.inputs.reach))), *parts])


def run_lstm(shared: tuple[Course, list[np.ndarray]], rows: np.ndarray) -> np.ndarray:
    from eyewall.models.buoy import lstm

    course, weights = shared
    return lstm.predict(course.inputs, rows, course.settings.lstm, weights)


def in_parts(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[at : at + _ROWS_PER_CALL] for at in range(0, len(rows), _ROWS_PER_CALL)]
