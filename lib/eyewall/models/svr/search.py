"""The genetic search for C, gamma and epsilon."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.evolution.breeding import decode
from eyewall.evolution.search import evolve
from eyewall.models.nystroem import pick_landmarks, whitening
from eyewall.models.svr.machine import (
    Machine,
    Parameters,
    fit_exact,
    fit_nystroem,
    geometry,
    kernel_values,
    solve_primal,
)
from eyewall.settings.models import SvrSettings

_LOG_BITS, _PAPER_BITS = 5, 10
LOG_RANGES = np.log10([[0.03, 100], [0.01, 5], [0.01, 0.8]])  # C, gamma times the inputs' total variance, epsilon
_PAPER_EPSILON = 0.01
_SEARCH_ROWS, _SEARCH_LANDMARKS, _SEARCH_ITERATIONS = 5000, 160, 12
_FINALISTS = 4


@dataclass(frozen=True)
class Rows:
    """Scaled inputs and a scaled target."""

    inputs: np.ndarray
    target: np.ndarray

    def sample(self, count: int, seed: int) -> Rows:
        rows = pick_landmarks(np.arange(len(self.target)), count, seed) if count < len(self.target) else slice(None)
        return Rows(self.inputs[rows], self.target[rows])


def fit_machine(rows: Rows, parameters: Parameters, settings: SvrSettings, seed: int) -> Machine:
    if len(rows.target) <= settings.exact_rows:
        return fit_exact(rows.inputs, rows.target, parameters, settings.kernel)
    return fit_nystroem(rows.inputs, rows.target, parameters, settings.kernel, settings.landmarks, seed)


class _Trial:
    """Scores settings: by validation error on Nyström features or, as the paper does, by libsvm's training error."""

    def __init__(self, training: Rows, validation: Rows, settings: SvrSettings, seed: int) -> None:
        self.kind, self.as_paper = settings.kernel, settings.fitness == "training"
        self.training, self.validation = training.sample(_SEARCH_ROWS, seed), validation.sample(_SEARCH_ROWS, seed)
        self.variance = float(training.inputs.var(axis=0).sum()) or 1
        self.bits = 2 * _PAPER_BITS if self.as_paper else 3 * _LOG_BITS
        points = pick_landmarks(self.training.inputs, _SEARCH_LANDMARKS, seed)
        self.among_points = geometry(points, points, self.kind)
        self.to_training, self.to_validation = (
            geometry(rows.inputs, points, self.kind).astype(np.float32) for rows in (self.training, self.validation)
        )

    def parameters(self, chromosome: np.ndarray) -> Parameters:
        if self.as_paper:
            c, gamma = (decode(chromosome, _PAPER_BITS) + 1) * 100 / 2**_PAPER_BITS
            return Parameters(float(c), float(gamma), _PAPER_EPSILON)
        low, high = LOG_RANGES.T
        c, gamma, epsilon = 10 ** (low + (high - low) * decode(chromosome, _LOG_BITS) / (2**_LOG_BITS - 1))
        return Parameters(float(c), float(gamma / self.variance), float(epsilon))

    def error(self, parameters: Parameters) -> float:
        if self.as_paper:
            machine = fit_exact(self.training.inputs, self.training.target, parameters, self.kind)
            return float(np.square(machine.predict(self.training.inputs) - self.training.target).mean())
        white = whitening(kernel_values(self.among_points, parameters.gamma, self.kind), 1e-7).astype(np.float32)
        features = kernel_values(self.to_training, parameters.gamma, self.kind) @ white
        weights, intercept = solve_primal(features, self.training.target, parameters, _SEARCH_ITERATIONS)
        fitted = kernel_values(self.to_validation, parameters.gamma, self.kind) @ (white @ weights).astype(np.float32)
        return float(np.abs(fitted + intercept - self.validation.target).mean())

    def exact_error(self, parameters: Parameters) -> float:
        machine = fit_exact(self.training.inputs, self.training.target, parameters, self.kind)
        return float(np.abs(machine.predict(self.validation.inputs) - self.validation.target).mean())


def _fitness(trial: _Trial, chromosomes: np.ndarray, best: float) -> np.ndarray:
    return np.array([-trial.error(trial.parameters(chromosome)) for chromosome in chromosomes])


def search_parameters(
    training: Rows, validation: Rows, settings: SvrSettings, seed: int, pool: Pool, checkpoint: Path | None = None
) -> tuple[Parameters, pd.DataFrame]:
    """The best parameters, and each generation's `best` and `mean` error in the scaled target."""
    trial = _Trial(training, validation, settings, seed)
    search = evolve(_fitness, trial, trial.bits, settings.search, seed, pool, checkpoint=checkpoint, label="GA-SVR")
    best = trial.parameters(search.best)
    if not trial.as_paper and len(training.target) <= settings.exact_rows:  # libsvm will fit it, so libsvm decides
        leaders = np.unpackbits(search.seen[np.argsort(-search.seen_fitness, kind="stable")[:_FINALISTS]], axis=1)
        finalists = [trial.parameters(chromosome[: trial.bits]) for chromosome in leaders]
        best = finalists[np.argmin(pool.map(_Trial.exact_error, trial, finalists))]
    history = search.history()
    return best, history.assign(best=-history["best"], mean=-history["mean"])
