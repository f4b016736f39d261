"""`eyewall run`: select factors, train, forecast the test seasons and score the forecasts."""

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.folder import ResultFolder, result_folder
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.environment import error_selector, with_environment
from eyewall.models.forecaster import Forecaster
from eyewall.models.samples import QUANTITIES
from eyewall.progress import Progress
from eyewall.settings.run import RunSettings
from eyewall.summary import Summary
from eyewall.tables import FIX_KEY, write_parquet
from eyewall.verification.cases import has_history, is_synoptic
from eyewall.verification.errors import case_errors
from eyewall.verification.scores import mark_shared, score
from eyewall.workflows.scoring import Scored, score_tables, store_scores
from eyewall.workflows.study import Study, prepare_study, split_tracks
from eyewall.workflows.tracks import store_tracks


def run(settings: RunSettings, progress: Progress | None = None) -> Summary:
    with result_folder("run", settings) as folder:
        tracks = store_tracks(settings, folder)
        history, split = split_tracks(tracks, settings)
        with open_pool(settings.master, progress) as pool:
            study = prepare_study(history, split, settings.leads, settings, pool, folder)
            known, test = study.known, study.samples.take(split.test & is_synoptic(history.fixes))
            if study.environment:
                selected = _select(study, settings, pool, folder)
                known, test = (with_environment(s, history, study.environment.factors, selected) for s in (known, test))
            forecaster = Forecaster(settings)
            with folder.stage("training"):
                forecaster.refit(known, pool)
            with folder.stage("forecasting"):
                forecasts = forecaster.table(forecaster.guide(test, pool))
        with folder.stage("scoring"):
            scored = _score(forecasts, study, settings, folder)
            tables = score_tables(scored.scores, "metric") | _factor_gain(scored, settings, folder)
        with folder.stage("writing"):
            write_parquet(forecasts, folder.path("forecasts.parquet"), tracks.metadata)
            _store_factors(study, folder)
            forecaster.save(folder.path("models"))
            study.climatology.save(folder.path("models/climatology.npz"))
    return Summary(settings.out, tracks.notes + study.notes, tables)


def _select(study: Study, settings: RunSettings, pool: Pool, folder: ResultFolder) -> dict[str, list[str]]:
    assert study.environment
    with folder.stage("selection"):
        selections = {
            quantity: error_selector(study.known, study.environment.factors, quantity, settings, pool).select(
                settings.method, settings.count
            )
            for quantity in QUANTITIES
        }
    ranking = pd.concat([selection.ranking.assign(target=target) for target, selection in selections.items()])
    write_parquet(ranking, folder.path("selection.parquet"), {"estimator": selections["track"].estimator})
    dropped = pd.concat([selection.dropped.assign(target=target) for target, selection in selections.items()])
    write_parquet(dropped, folder.path("dropped.parquet"))
    return {target: list(selection.ranking["factor"]) for target, selection in selections.items()}


def _score(forecasts: pd.DataFrame, study: Study, settings: RunSettings, folder: ResultFolder) -> Scored:
    errors = case_errors(forecasts, study.history, has_history(study.history))
    if study.environment:
        errors["factors"] = np.where(errors["fix"].isin(study.environment.factors.index), "with", "without")
    return store_scores(errors, "cliper", "best track", settings.seed, folder)


def _factor_gain(scored: Scored, settings: RunSettings, folder: ResultFolder) -> dict[str, pd.DataFrame]:
    """Do the factors add skill? The paired gain over history alone, on the cases that have factors."""
    errors = scored.errors
    if "factors" not in errors or "xgboost" not in errors["model"].cat.categories:
        return {}
    gain = score(mark_shared(errors[errors["factors"] == "with"]), HISTORY_MODEL, settings.seed)
    write_parquet(gain, folder.path("factor_gain.parquet"))
    return {"g": gain.query("model=='xgboost'")[["lead", "n", "track_skill", "wind_skill", "wind_skill_low"]]}


def _store_factors(study: Study, folder: ResultFolder) -> None:
    table = study.history.fixes[FIX_KEY].join(study.samples.history)
    write_parquet(table.join(study.environment.factors) if study.environment else table, folder.path("factors.parquet"))
