"""Backward elimination by XGBoost: drop a factor if the held-out error is strictly lower without it.

The answer is that of refitting from scratch for one factor after another, at a fraction of the work:
- the data are quantised once, and a factor is hidden by giving it no weight in column sampling;
- each round's rows are fixed in advance, so the trees before a factor's first use need no refit;
- few removals succeed, so the next several are tried at once and those after a success are tried again.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import xgboost

from eyewall.compute.pool import Pool
from eyewall.settings.selection import EliminationSettings

_MOST_TRIALS_PER_WORKER = 16


@dataclass(frozen=True)
class Experiment:
    """Binned inputs and centred targets, rows first. Column c holds factor c % `factors`, now or at an earlier step."""

    codes: np.ndarray
    targets: np.ndarray
    held_out: np.ndarray
    factors: int
    settings: EliminationSettings
    seed: int
    _idle: list[xgboost.DMatrix] = field(default_factory=list)

    def parameters(self) -> dict[str, float]:
        settings = self.settings
        trees = {"max_depth": settings.depth, "eta": settings.rate, "lambda": settings.l2, "alpha": settings.l1}
        return trees | {"max_bin": settings.bins, "base_score": 0, "nthread": 1}

    def round_rows(self) -> np.ndarray:
        """Rounds by training rows: 1 where the round's tree sees the row."""
        draws = np.random.default_rng(self.seed).random((self.settings.rounds, np.count_nonzero(~self.held_out)))
        return (draws < self.settings.subsample).astype(np.float32)

    @contextmanager
    def training_matrix(self) -> Iterator[xgboost.DMatrix]:
        """A quantised matrix that no other thread is using. Each worker makes one and keeps it."""
        try:
            matrix = self._idle.pop()
        except IndexError:
            matrix = xgboost.QuantileDMatrix(self.codes[~self.held_out], max_bin=self.settings.bins, nthread=1)
        yield matrix
        self._idle.append(matrix)


@dataclass(frozen=True)
class _Fit:
    """The model of one target."""

    model: bytes
    first_use: dict[int, int]  # the first round that splits on each factor
    misses: np.ndarray  # on the held-out rows


def eliminate(experiment: Experiment, order: Sequence[int], keep: int, pool: Pool) -> dict[int, tuple[float, float]]:
    """Visit the factors once, in order. Return those dropped, with the error before and after. `keep` always stay."""
    dropped: dict[int, tuple[float, float]] = {}
    waiting, batch = list(order), pool.workers
    with pool.share(experiment) as shared, pool.progress.track("Eliminating by XGBoost", len(order)) as advance:
        fits = pool.map_shared(_fit, shared, [(target, [], None) for target in range(experiment.targets.shape[1])])
        while waiting and len(order) - len(dropped) > keep:
            trials = [factor for factor in waiting if any(factor in fit.first_use for fit in fits)][:batch]
            results = pool.map_shared(_try_without, shared, [([*dropped, factor], fits) for factor in trials])
            visited, batch = len(waiting), min(2 * batch, _MOST_TRIALS_PER_WORKER * pool.workers)
            for factor, better in zip(trials, results, strict=True):
                visited = waiting.index(factor) + 1
                if better:
                    dropped[factor] = _error(fits), _error(better)
                    fits, batch = better, max(batch // 4, pool.workers)
                    break
            waiting = waiting[visited:]
            advance(visited)
    return dropped


def _error(fits: list[_Fit]) -> float:
    return float(np.linalg.norm([fit.misses for fit in fits], axis=0).mean())


def _try_without(experiment: Experiment, item: tuple[list[int], list[_Fit]]) -> list[_Fit] | None:
    """The models without the last of the hidden factors, if they are better."""
    hidden, fits = item
    trial = [
        _fit(experiment, (target, hidden, fit)) if hidden[-1] in fit.first_use else fit
        for target, fit in enumerate(fits)
    ]
    return trial if _error(trial) < _error(fits) else None


def _fit(experiment: Experiment, item: tuple[int, list[int], _Fit | None]) -> _Fit:
    target, hidden, earlier = item
    observed, rows = experiment.targets[~experiment.held_out, target], experiment.round_rows()
    visible = ~np.isin(np.arange(experiment.codes.shape[1]) % experiment.factors, hidden)
    # Sampling as many columns as are visible, with these weights, takes exactly the visible ones.
    parameters = experiment.parameters() | {"colsample_bytree": min((visible.sum() + 0.5) / len(visible), 1)}
    start = earlier.first_use[hidden[-1]] if earlier else 0
    kept_trees = xgboost.Booster(parameters, model_file=bytearray(earlier.model))[:start] if earlier and start else None
    with experiment.training_matrix() as matrix:
        matrix.set_info(feature_weights=np.where(visible, 1e30, 0))
        booster = xgboost.Booster(parameters, [matrix], model_file=kept_trees)
        for round_ in range(start, len(rows)):
            misses = booster.predict(matrix, output_margin=True, training=True, validate_features=False) - observed
            booster.boost(matrix, round_, grad=misses * rows[round_], hess=rows[round_])
    predicted = booster.inplace_predict(experiment.codes[experiment.held_out])
    misses = predicted.astype(float) - experiment.targets[experiment.held_out, target]
    return _Fit(bytes(booster.save_raw()), _first_use(booster, experiment.factors), misses)


def _first_use(booster: xgboost.Booster, factors: int) -> dict[int, int]:
    first: dict[int, int] = {}
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    for round_, tree in enumerate(trees):
        for column, child in zip(tree["split_indices"], tree["left_children"], strict=True):
            if child >= 0:
                first.setdefault(column % factors, round_)
    return first
