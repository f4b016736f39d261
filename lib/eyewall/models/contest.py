"""Judging sets of factors by the models that are trained on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost

from eyewall.compute.pool import Pool
from eyewall.geodesy import distance_km
from eyewall.models.linear import column_moments, standard_scores
from eyewall.models.svr.machine import Parameters
from eyewall.models.svr.search import Rows, fit_machine
from eyewall.selection.screening import decimal_unit
from eyewall.settings.models import SvrSettings
from eyewall.verification.bootstrap import ratio_of_sums
from eyewall.verification.regression import regression_metrics

ABLATION = ("hsic", "nx-hsic", "hsic-clu", "nx-hsic-clu")
NO_FACTORS = "none"
_PAPER_TREES = {"max_depth": 5, "eta": 0.1, "subsample": 0.8, "lambda": 1, "alpha": 0.8, "nthread": 1}
_PAPER_ROUNDS = 30
_SVR = SvrSettings(exact_rows=3000)


@dataclass(frozen=True)
class Contest:
    """One target. A model learns `lessons` from the training rows, and `finish` makes test values of what it predicts.

    Those values are latitude and longitude, or wind.
    """

    training: pd.DataFrame
    test: pd.DataFrame
    always: list[str]  # the columns that every model has beside the selected ones
    lessons: np.ndarray
    finish: Callable[[np.ndarray], np.ndarray]
    observed: np.ndarray
    storms: np.ndarray
    seed: int
    standardise: bool
    own_model: Callable[[list[str]], np.ndarray] | None = None  # `run`'s correction, from the selected names

    def models(self) -> list[str]:
        return ["xgboost", "svr", *["correction"] * bool(self.own_model)]

    def forecast(self, model: str, factors: list[str]) -> np.ndarray:
        if not factors:
            return self.finish(np.zeros((len(self.test), self.lessons.shape[1])))
        if model == "correction" and self.own_model:
            return self.finish(self.own_model(factors))
        inputs, test = (table[factors + self.always].to_numpy(float) for table in (self.training, self.test))
        if model == "xgboost":
            matrix = xgboost.DMatrix(inputs, self.lessons, nthread=1)
            booster = xgboost.train(_PAPER_TREES | {"seed": self.seed}, matrix, _PAPER_ROUNDS)
            return self.finish(booster.inplace_predict(test).reshape(len(test), -1))
        (mean, spread), unit = column_moments(inputs), column_moments(self.lessons)[1]
        if not self.standardise:
            spread, unit = decimal_unit(inputs), np.ones_like(unit)
        inputs, test = standard_scores(inputs, mean, spread), standard_scores(test, mean, spread)
        parameters = Parameters(1, 1 / inputs.shape[1], 0.1)
        machines = [
            fit_machine(Rows(inputs, lesson), parameters, _SVR, self.seed) for lesson in (self.lessons / unit).T
        ]
        return self.finish(np.column_stack([machine.predict(test) for machine in machines]) * unit)


def judge(contest: Contest, sets: dict[str, list[str]], reference: str, pool: Pool) -> pd.DataFrame:
    """A row for each set and model: the six metrics, the mean error, and the error over that of the reference set."""
    entries = pd.MultiIndex.from_product([list(sets), contest.models()], names=["method", "model"])
    distinct = sorted({(model, tuple(sorted(sets[method]))) for method, model in entries})
    found = dict(zip(distinct, pool.map(_forecast, contest, distinct, "Training on each selection"), strict=True))
    forecasts = [found[model, tuple(sorted(sets[method]))] for method, model in entries]
    observed, is_track = contest.observed, contest.observed.shape[1] == 2
    errors = [
        distance_km(*values.T, *observed.T) if is_track else np.abs(values - observed)[:, 0] for values in forecasts
    ]
    by_storm = pd.DataFrame(np.column_stack(errors), columns=entries).groupby(contest.storms)
    totals, counts = by_storm.sum(), by_storm.count().to_numpy()
    mean = ratio_of_sums(totals.to_numpy(), counts, contest.seed)
    ratio = ratio_of_sums(
        totals.to_numpy(), totals[[(reference, model) for _, model in entries]].to_numpy(), contest.seed
    )
    table = pd.DataFrame([regression_metrics(values, observed) for values in forecasts], entries)
    name = "track_km" if is_track else "wind_mae"
    table = table.assign(**{name: mean.value, f"{name}_low": mean.low, f"{name}_high": mean.high})
    table = table.assign(ratio=ratio.value, ratio_low=ratio.low, ratio_high=ratio.high, n=len(observed)).reset_index()
    return table.assign(
        factors=table["method"].map(lambda method: len(sets[method])), ablation=table["method"].isin(ABLATION)
    )


def _forecast(contest: Contest, item: tuple[str, tuple[str, ...]]) -> np.ndarray:
    return contest.forecast(item[0], list(item[1]))
