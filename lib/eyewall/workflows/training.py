"""The stages of `run` that take long: selecting factors and training each model. Finished ones are kept."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.folder import ResultFolder
from eyewall.models.environment import error_selector
from eyewall.models.forecaster import Forecaster
from eyewall.models.samples import QUANTITIES, Samples
from eyewall.settings.run import RunSettings
from eyewall.workflows.study import Study, study_key

_SECTIONS = {"ga-svr": ["ga_svr"], "attention": ["attention"], "consensus": ["ga_svr", "attention", "models"]}


def select_factors(study: Study, settings: RunSettings, pool: Pool, folder: ResultFolder) -> dict[str, pd.DataFrame]:
    """The tables `selection` and `dropped`, for track and for wind."""

    def select() -> dict[str, pd.DataFrame]:
        assert study.environment
        screened = pd.DataFrame(study.environment.left_out.items(), columns=["factor", "reason"])
        screened["stage"] = "screening"
        rankings, dropped = [], []
        for target in QUANTITIES:
            selector = error_selector(study.known, study.environment.factors, target, settings, pool)
            selection = selector.select(settings.method, settings.count)
            rankings.append(selection.ranking.assign(target=target, estimator=selection.estimator))
            dropped += [selection.dropped.assign(target=target), screened.assign(target=target)]
        return {"selection": pd.concat(rankings), "dropped": pd.concat(dropped)}

    with folder.stage("selection"):
        return folder.stages.tables("selection", _key(settings), select)


def train_models(study: Study, known: Samples, settings: RunSettings, pool: Pool, folder: ResultFolder) -> Forecaster:
    """Each model is tuned and judged on the validation seasons without having seen them, and then learns them too."""
    forecaster = Forecaster(settings, folder.stages.checkpoints("ga-svr", _key(settings, "ga_svr")))
    training, validation = study.split.training_and_validation(known)
    assert validation.as_if_live is not None
    best_track, live = replace(validation, guidance={}, as_if_live=None), validation.as_if_live
    for name in forecaster.models:

        def train(target: Path, name: str = name, parts: tuple[Samples, Samples] = (best_track, live)) -> None:
            forecaster.models[name].fit(training, parts[0], pool)
            np.savez(target / "validation.npz", *(forecaster.judge(name, part, pool) for part in parts))
            forecaster.models[name].refit(known, pool)
            forecaster.save(name, target / "model")

        with folder.stage(f"training {name}"):
            kept = folder.stages.folder(name, _key(settings, *_SECTIONS.get(name, [])), train)
            forecaster.load(name, kept / "model")
            shutil.copytree(kept / "model", folder.path(f"models/{name}"))
            with np.load(kept / "validation.npz") as stored:
                best_track, live = best_track.guided(name, stored["arr_0"]), live.guided(name, stored["arr_1"])
    return forecaster


def refit_models(forecaster: Forecaster, samples: Samples, pool: Pool, folder: ResultFolder) -> None:
    """Replace the saved models by ones that have learned from these samples."""
    with folder.stage("refitting"):
        for name, model in forecaster.models.items():
            model.refit(samples, pool)
            forecaster.save(name, folder.path(f"models/{name}"))


def _key(settings: RunSettings, *more: str) -> dict[str, Any]:
    later = {"method", "leads", "count", "selection", *more}
    return study_key(settings) | settings.model_dump(mode="json", include=later)
