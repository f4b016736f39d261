"""The stack: its training forward in time, and its forecasts with their uncertainty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise, product
from typing import Any, Self

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.models.buoy import members
from eyewall.models.buoy.combiner import GatedMLP
from eyewall.models.buoy.inputs import Inputs, scale_floor
from eyewall.models.buoy.members import Course, Fold
from eyewall.models.buoy.series import Series
from eyewall.models.buoy.trust import MEMORY_STEPS, trust
from eyewall.settings.buoy import StackSettings

STACK = "crt-el"
_FIRST_FOLD, _FEWEST_PAIRS = 0.4, 15
_CHANCES = np.linspace(0.001, 0.999, 999)


@dataclass(frozen=True)
class Ensemble:
    """`learned` holds plain arrays: `lstm/N`, `svr/LEAD/NAME`, `mlp/LEAD/NAME` and `record/LEAD/NAME`.

    The record tells how the stack did on unseen training steps: quantiles of its errors, and its last forecasts.
    """

    target: str
    drivers: list[str]
    step: timedelta
    leads: list[int]
    settings: StackSettings
    floor: float
    can_be_negative: bool
    learned: Mapping[str, Any]

    @classmethod
    def fit(cls, series: Series, leads: Sequence[int], settings: StackSettings, pool: Pool, seed: int = 0) -> Self:
        """The MLP and the intervals learn from forecasts of blocks that lay ahead of what the base models had seen."""
        floor = scale_floor(series.target)
        inputs = Inputs.of(series, leads, settings.window, floor)
        course, folds = Course(inputs, settings, seed), _folds(inputs, leads, settings.folds)
        networks = pool.map(members.train_lstm, course, folds, "Training the LSTM", isolated=True)
        items = list(product(folds, range(len(leads))))
        machines = dict(zip(items, pool.map(members.train_svr, course, items, "Training the SVR"), strict=True))
        learned = {f"lstm/{layer}": weights for layer, weights in enumerate(networks[0][0])}
        unseen = np.arange(folds[-1].cut, len(series))
        by_lstm = np.concatenate([changes for _, changes in reversed(networks)])
        for index, lead in enumerate(leads):
            by_svr = np.concatenate([machines[fold, index][1] for fold in reversed(folds)])
            table, change = _opinions(inputs, unseen, by_lstm[:, index], by_svr), inputs.change[unseen, index]
            known, pairs = ~np.isnan(change), int(np.count_nonzero(~np.isnan(inputs.change[:, index])))
            mlp = GatedMLP(hidden=settings.hidden, random_state=seed)
            mlp.fit(table[known], change[known], inputs.weights(unseen[known]))
            combined, last = mlp.predict(table), slice(-MEMORY_STEPS - inputs.reach[index], None)
            errors = change - combined * trust(combined, change, inputs.reach[index], pairs)
            record = {"errors": np.quantile(errors[known], _CHANCES), "pairs": np.asarray(pairs)}
            record |= {"times": series.times[unseen[last]].to_numpy(), "forecasts": combined[last]}
            learned |= _fitted(machines[folds[0], index][0], f"svr/{lead}/") | _fitted(mlp, f"mlp/{lead}/")
            learned |= {f"record/{lead}/{name}": values for name, values in record.items()}
        named = str(series.target.name), list(series.drivers), series.step, list(leads)
        return cls(*named, settings, floor, bool((series.target < 0).any()), learned)

    def forecast(
        self, series: Series, rows: np.ndarray, pool: Pool, interval: float = 0.9, bloom_level: float | None = None
    ) -> pd.DataFrame:
        """The stack's and the base models' forecasts, issued at these steps. The stack's have `low` and `high`."""
        inputs = Inputs.of(
            replace(series, drivers=series.drivers[self.drivers]), self.leads, self.settings.window, self.floor
        )
        level, scale, tables = inputs.level[rows], inputs.scale[rows], []
        for lead, changes in self._changes(inputs, series.times, rows, pool):
            errors = self.learned[f"record/{lead}/errors"]
            low, high = np.interp([(1 - interval) / 2, (1 + interval) / 2], _CHANCES, errors)
            for model, change in changes.items():
                columns = {"value": change} | ({"low": change + low, "high": change + high} if model == STACK else {})
                values = {name: self._possible(level + scale * column) for name, column in columns.items()}
                if model == STACK and bloom_level is not None:
                    values["bloom_chance"] = 1 - np.interp((bloom_level - level) / scale - change, errors, _CHANCES)
                tables.append(pd.DataFrame({"model": model, "time": series.times[rows], "lead": lead, **values}))
        return pd.concat(tables, ignore_index=True)

    def _changes(
        self, inputs: Inputs, times: pd.DatetimeIndex, rows: np.ndarray, pool: Pool
    ) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
        """Each model's forecast change by lead. The steps before `rows` are forecast too, for their recent record."""
        steps = np.arange(max(rows[0] - inputs.reach.max() - MEMORY_STEPS, 0), rows[-1] + 1)
        course, weights = Course(inputs, self.settings, 0), list(self._under("lstm/").values())
        by_lstm = np.concatenate(pool.map(members.run_lstm, (course, weights), members.in_parts(steps), isolated=True))
        for index, lead in enumerate(self.leads):
            svr = self._revive(members.blank_svr(course, index), f"svr/{lead}/")
            mlp = self._revive(GatedMLP(hidden=self.settings.hidden), f"mlp/{lead}/")
            own = {"lstm": by_lstm[:, index], "mk-svr": members.run_svr(inputs, steps, index, svr)}
            combined, record = mlp.predict(_opinions(inputs, steps, *own.values())), self._under(f"record/{lead}/")
            # Forecasts of steps that the models have learned would flatter them.
            unlearned = pd.Series(record["forecasts"], record["times"]).reindex(times[steps]).to_numpy()
            judged = np.where(np.isnan(unlearned), combined, unlearned)
            kept = trust(judged, inputs.change[steps, index], inputs.reach[index], record["pairs"])
            changes = {STACK: combined * kept, **own}
            yield lead, {model: change[rows - steps[0]] for model, change in changes.items()}

    @property
    def fewest_readings(self) -> int:
        """The steps with a reading that a forecast needs behind it."""
        return self.settings.window // 2

    def kernel_weights(self) -> pd.DataFrame:
        weights = [self.learned[f"svr/{lead}/kernel_weights_"] for lead in self.leads]
        return pd.DataFrame(weights, pd.Index(self.leads, name="lead"), members.KERNELS).reset_index()

    def _possible(self, values: np.ndarray) -> np.ndarray:
        return values if self.can_be_negative else np.maximum(values, 0)

    def _under(self, prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): value for key, value in self.learned.items() if key.startswith(prefix)}

    def _revive(self, estimator: Any, prefix: str) -> Any:
        vars(estimator).update(self._under(prefix))
        return estimator


def _fitted(estimator: Any, prefix: str) -> dict[str, np.ndarray]:
    return {prefix + name: np.asarray(value) for name, value in vars(estimator).items() if name.endswith("_")}


def _opinions(inputs: Inputs, rows: np.ndarray, by_lstm: np.ndarray, by_svr: np.ndarray) -> np.ndarray:
    """The MLP's inputs: the base models' changes, and how unsettled the target is."""
    return np.column_stack([by_lstm, by_svr, inputs.summary[rows, -2:]])


def _folds(inputs: Inputs, leads: Sequence[int], count: int) -> list[Fold]:
    """The longest first, so that workers finish together. That one sees everything and gives the final models."""
    steps = len(inputs.level)
    paired = np.flatnonzero(~np.isnan(inputs.change).all(axis=1))
    cuts = np.quantile(paired, np.linspace(_FIRST_FOLD, 1, count + 1)[:-1]).astype(int).tolist() if len(paired) else [0]
    start = min(inputs.window // 2, cuts[0] // 4)  # the first steps have too little history to learn from
    for first, stop in ((start, cuts[0]), (cuts[0], steps)):
        for lead, pairs in zip(leads, (~np.isnan(inputs.lessons(first, stop))).sum(axis=0), strict=True):
            if pairs < _FEWEST_PAIRS:
                raise InputError(
                    f"too few readings {lead} h apart to train on: a fold has {pairs} such pairs and needs "
                    f"{_FEWEST_PAIRS}. Give a longer record, shorter --leads, or a --step that the readings fill"
                )
    return [Fold(start, cut, stop) for cut, stop in pairwise([*cuts, steps, steps])][::-1]
