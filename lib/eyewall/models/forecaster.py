"""A run's models, trained, applied and stored together."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.samples import Samples
from eyewall.models.uncertainty import Uncertainty
from eyewall.settings.base import known_name
from eyewall.settings.run import MODELS, RunSettings

BASELINES = ("persistence", "cliper")
_PREFERENCE = ("consensus", "xgboost", "attention", HISTORY_MODEL, "cliper", "persistence")
_INPUTS = {False: "best-track", True: "real-time"}


def model_names(asked: Sequence[str]) -> list[str]:
    """The models to train, each after those it builds on. The baselines are always among them."""
    names = {*BASELINES, *asked}
    if not asked or names == {*BASELINES, "consensus"}:
        names = {*MODELS}
    if "xgboost" in names:
        names.add(HISTORY_MODEL)
    return [name for name in MODELS if name in names]


class Forecaster:
    def __init__(self, settings: RunSettings, checkpoints: Path | None = None) -> None:
        self.settings = settings
        self.models: dict[str, Model] = {
            name: resolve_name(f"eyewall.models.{MODELS[name]}")(settings, checkpoints)
            for name in model_names(settings.models)
        }
        self.uncertainty: dict[tuple[str, bool], Uncertainty] = {}  # by model, and whether the input is real-time
        # Without factors `xgboost-history` is `xgboost`, and is shown only if asked for.
        twin = not (settings.factors or settings.grids or HISTORY_MODEL in settings.models)
        self._shown = [name for name in self.models if not (twin and name == HISTORY_MODEL)]

    def judge(self, name: str, validation: Samples, pool: Pool) -> np.ndarray:
        """Forecast samples that the model has not trained on, and learn its uncertainty from the errors."""
        change = self.models[name].predict(validation, pool)
        self.uncertainty[name, validation.real_time] = Uncertainty.learn(validation, change)
        return change

    def only(self, asked: Sequence[str]) -> Self:
        """Keep just these models, if any are named, and those that they build on."""
        if wanted := {known_name("model of this run", name, self.models) for name in asked}:
            self._shown = [name for name in self.models if name in wanted]
            if "consensus" not in self._shown:
                self.models = {name: self.models[name] for name in model_names(self._shown)}
        return self

    def leading(self) -> str:
        """The model whose track and cone are put forward."""
        return next((name for name in _PREFERENCE if name in self._shown), "cliper")

    def guide(self, samples: Samples, pool: Pool, through: str | None = None) -> Samples:
        """The samples with each model's forecasts as guidance, up to the one named."""
        for name, model in self.models.items():
            samples = samples.guided(name, model.predict(samples, pool))
            if name == through:
                break
        return samples

    def table(self, guided: Samples) -> pd.DataFrame:
        """`forecasts.parquet`."""
        tables = []
        for name in dict.fromkeys([*self._shown, self.leading()]):
            change = guided.guidance[name]
            tables.append(
                guided.forecast_table(name, change, self.uncertainty[name, guided.real_time].columns(guided, change))
            )
        return pd.concat(tables, ignore_index=True)

    def save(self, name: str, folder: Path) -> None:
        self.models[name].save(folder)
        for real_time, source in _INPUTS.items():
            self.uncertainty[name, real_time].save(folder / f"errors-{source}.npz")

    def load(self, name: str, folder: Path) -> None:
        self.models[name].load(folder)
        for real_time, source in _INPUTS.items():
            self.uncertainty[name, real_time] = Uncertainty.load(folder / f"errors-{source}.npz")
