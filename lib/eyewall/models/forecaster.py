"""A run's models, trained, applied and stored together."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.samples import Samples
from eyewall.settings.run import MODELS, RunSettings

BASELINES = ("persistence", "cliper")


def model_names(asked: Sequence[str]) -> list[str]:
    """The models to train, each after those it builds on. The baselines are always among them."""
    names = {*BASELINES, *(asked or MODELS)}
    if "xgboost" in names:
        names.add(HISTORY_MODEL)
    return [name for name in MODELS if name in names]


class Forecaster:
    def __init__(self, settings: RunSettings) -> None:
        self.settings = settings
        self.models: dict[str, Model] = {
            name: resolve_name(f"eyewall.models.{MODELS[name]}")(settings) for name in model_names(settings.models)
        }

    def fit(self, training: Samples, validation: Samples, pool: Pool) -> Samples:
        """Train and tune each model. Return the validation samples with each one's forecasts as guidance."""
        for name, model in self.models.items():
            model.fit(training, validation, pool)
            validation = validation.guided(name, model.predict(validation, pool))
        return validation

    def refit(self, samples: Samples, pool: Pool) -> None:
        for model in self.models.values():
            model.refit(samples, pool)

    def guide(self, samples: Samples, pool: Pool) -> Samples:
        """The samples with each model's forecasts as guidance."""
        for name, model in self.models.items():
            samples = samples.guided(name, model.predict(samples, pool))
        return samples

    def table(self, guided: Samples) -> pd.DataFrame:
        """`forecasts.parquet`. Without factors `xgboost-history` is `xgboost`, and is shown only if asked for."""
        hidden = not guided.environment and HISTORY_MODEL not in self.settings.models
        names = [name for name in self.models if not (hidden and name == HISTORY_MODEL)]
        return pd.concat([guided.forecast_table(name, guided.guidance[name]) for name in names], ignore_index=True)

    def save(self, folder: Path) -> None:
        for name, model in self.models.items():
            model.save(folder / name)

    def load(self, folder: Path) -> None:
        for name, model in self.models.items():
            model.load(folder / name)
