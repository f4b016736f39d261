"""`eyewall run`: select factors, train, forecast the test seasons and score the forecasts."""

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.folder import ResultFolder, result_folder
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.samples import Samples
from eyewall.progress import Progress
from eyewall.report.models import add_factor_gain, add_models
from eyewall.report.page import Page
from eyewall.report.selection import add_run_selection
from eyewall.settings.run import RunSettings
from eyewall.summary import Summary
from eyewall.tables import FIX_KEY, write_parquet
from eyewall.verification.cases import has_history, is_synoptic
from eyewall.verification.errors import case_errors
from eyewall.verification.scores import mark_shared, score
from eyewall.verification.wording import factor_verdict, headline, score_tables
from eyewall.workflows.scoring import Scored, store_scores
from eyewall.workflows.study import Study, prepare_study, split_tracks
from eyewall.workflows.tracks import store_tracks
from eyewall.workflows.training import refit_models, select_factors, train_models


def run(settings: RunSettings, progress: Progress | None = None) -> Summary:
    with result_folder("run", settings) as folder:
        tracks = store_tracks(settings, folder)
        history, split = split_tracks(tracks, settings)
        with open_pool(settings.master, progress) as pool:
            study = prepare_study(history, split, settings.leads, settings, pool, folder)
            tables = select_factors(study, settings, pool, folder) if study.environment else {}
            selection = tables.get("selection")
            with folder.stage("factors"):
                known = study.lessons(study.known, selection, settings.seed)
            forecaster = train_models(study, known, settings, pool, folder)
            with folder.stage("forecasting"):
                scope = study.scope(known, tracks, selection)
                test = scope.samples(history.fixes[split.test], study.climatology, settings.leads)
                test = study.with_selection(test.take(is_synoptic(test.fixes)), selection)
                forecasts = forecaster.table(forecaster.guide(test, pool))
                for model in forecaster.models.values():
                    tables |= model.tables(test, pool)
            tables |= _paper_studies(study, test, settings, pool, folder)
            if settings.refit:
                known = study.lessons(study.through_last_season(settings, pool), selection, settings.seed)
                refit_models(forecaster, known, pool, folder)
                scope = study.scope(known, tracks, selection)
        with folder.stage("scoring"):
            scored = _score(forecasts, study, settings, folder)
            answer = headline(scored.scores, settings.units)
            if study.environment and "xgboost" in forecaster.models:
                tables["factor_gain"] = _factor_gain(scored.errors, settings.seed)
                answer += factor_verdict(tables["factor_gain"])
        with folder.stage("writing"):
            write_parquet(forecasts, folder.path("forecasts.parquet"), tracks.metadata | {"input": "best track"})
            for name, table in (tables | {"factors": _all_factors(study)}).items():
                write_parquet(table, folder.path(f"{name}.parquet"))
            study.climatology.save(folder.path("models/climatology.npz"))
            scope.save(folder.path("models"))
        notes = tracks.notes + study.notes + _selection_notes(tables) + folder.resume_notes()
        with folder.stage("report"):
            _report(answer, scored, tables, study, settings, folder).write(settings, notes)
    return Summary(settings.out, notes, score_tables(scored.scores, settings.units), answer)


def _paper_studies(
    study: Study, test: Samples, settings: RunSettings, pool: Pool, folder: ResultFolder
) -> dict[str, pd.DataFrame]:
    tables: dict[str, pd.DataFrame] = {}
    if settings.ga_svr.study:
        from eyewall.models.svr.study import svr_study

        with folder.stage("GA-SVM study"):
            tables |= svr_study(study.samples, study.history, study.split.known, settings.ga_svr, settings.seed, pool)
    if settings.attention.study:
        from eyewall.models.attention.study import attention_study

        with folder.stage("attention study"):
            tables["attention_study"] = attention_study(study.known, test, settings.attention, settings.seed, pool)
    return tables


def _score(forecasts: pd.DataFrame, study: Study, settings: RunSettings, folder: ResultFolder) -> Scored:
    forecasts = forecasts.astype({"model": pd.CategoricalDtype(forecasts["model"].unique())})
    errors = case_errors(forecasts, study.history, has_history(study.history))
    if study.environment:
        errors["factors"] = np.where(errors["fix"].isin(study.environment.factors.index), "with", "without")
    sources = dict.fromkeys(forecasts["model"].cat.categories, "best track")
    return store_scores(forecasts, errors, "cliper", sources, settings.seed, folder)


def _factor_gain(errors: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`xgboost` scored against history alone, on the cases that have factors."""
    pair = errors[(errors["factors"] == "with") & errors["model"].isin(["xgboost", HISTORY_MODEL])]
    gain = score(mark_shared(pair), HISTORY_MODEL, seed)
    return gain[gain["model"] == "xgboost"]


def _all_factors(study: Study) -> pd.DataFrame:
    table = study.history.fixes[FIX_KEY].join(study.samples.history)
    return table.join(study.environment.factors) if study.environment else table


def _selection_notes(tables: dict[str, pd.DataFrame]) -> list[str]:
    if "selection" not in tables:
        return []
    unfit = tables["dropped"].query("stage == 'screening'").drop_duplicates("factor")
    notes = [f"Left out {row.factor}: {row.reason}." for row in unfit.head(12).itertuples()]
    notes += [f"Left out {len(unfit) - 12} more, which dropped.parquet lists."] * (len(unfit) > 12)
    for target, own in tables["selection"].groupby("target", sort=False):
        notes.append(f"Selected {len(own)} factors for the {target}, first {', '.join(own['factor'][:4])}.")
    return notes


def _report(
    answer: list[str],
    scored: Scored,
    tables: dict[str, pd.DataFrame],
    study: Study,
    settings: RunSettings,
    folder: ResultFolder,
) -> Page:
    first, last = study.split.describe()["test"]
    page = Page(f"Forecasts of the {first}" + (" season" if first == last else f" to {last} seasons"), answer, folder)
    scored.show(page, study.history.fixes, settings.units)
    if len(tables.get("factor_gain", ())):
        add_factor_gain(page, tables["factor_gain"])
    if "selection" in tables:
        add_run_selection(page, tables["selection"], tables["dropped"], settings.method)
    add_models(page, tables)
    return page
