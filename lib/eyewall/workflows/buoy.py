"""`eyewall buoy`: find what drives a buoy series and forecast it; and applying the model to a newer file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.folder import ResultFolder, result_folder
from eyewall.formats.logger import read_logger
from eyewall.formats.tabular.columns import named_column
from eyewall.models.buoy.baselines import baselines, persistence
from eyewall.models.buoy.ensemble import Ensemble
from eyewall.models.buoy.saved import FILE, BuoyModel
from eyewall.models.buoy.scores import score, with_observed
from eyewall.models.buoy.series import Series
from eyewall.progress import Progress
from eyewall.report import buoy as report
from eyewall.report.page import Page
from eyewall.settings.buoy import BuoySettings, Cleaning, step_text
from eyewall.summary import Summary
from eyewall.tables import write_parquet
from eyewall.workflows.buoy_study import prepare_buoy, select_drivers

_SHOWN_ROWS = 10


def buoy(settings: BuoySettings, progress: Progress | None = None) -> Summary:
    assert settings.file
    with result_folder("buoy", settings) as folder:
        with folder.stage("reading"):
            readings = read_logger([settings.file], settings.encoding, settings)
            folder.record_inputs(readings.files)
            study = prepare_buoy(readings, settings)
        series, rows = study.series, study.test_rows
        with open_pool(settings.master, progress) as pool:
            with folder.stage("selection"):
                drivers = select_drivers(study, settings, pool)
            with folder.stage("training"):
                training = replace(series, drivers=series.drivers[drivers.ranking["factor"]]).head(study.cut)
                ensemble = Ensemble.fit(training, study.leads, settings.stack, pool, settings.seed)
            with folder.stage("forecasting"):
                ours = ensemble.forecast(series, rows, pool, settings.interval, settings.bloom_level)
        with folder.stage("scoring"):
            forecasts = pd.concat([ours, baselines(series, study.cut, rows, study.leads)], ignore_index=True)
            forecasts = with_observed(forecasts, series.target)
            scores = score(forecasts)
        with folder.stage("writing"):
            cleaning = Cleaning(**settings.model_dump(include=set(Cleaning.model_fields) - {"start", "end"}))
            model = BuoyModel(ensemble, cleaning, readings.utc_minutes, settings.interval, settings.bloom_level)
            model.save(folder.path(FILE))
            tables = {"selection": drivers.ranking, "dropped": drivers.dropped, "recurrence": drivers.measures}
            tables |= {"forecasts": forecasts, "scores": scores, "kernels": ensemble.kernel_weights()}
            for name, table in tables.items():
                write_parquet(table, folder.path(f"{name}.parquet"), _metadata(model), utc=False)
            notes = [*readings.notes, study.describe(), *_left_out(drivers.dropped)]
            page = Page(f"Forecasts of {ensemble.target}", report.answer(model, tables), folder)
            report.add_forecasts(page, model, series, tables)
            report.add_drivers(page, tables, drivers.selector, settings.method)
            page.write(settings, notes)
    shown = {"Cross-recurrence with the target": report.measure_table(drivers.measures).head(_SHOWN_ROWS)}
    shown |= {"Test period": report.score_table(scores), "Outlook": report.outlook(forecasts)}
    return Summary(settings.out, notes, {title: table for title, table in shown.items() if len(table)}, page.answer)


def apply_buoy(
    run_dir: Path, paths: Sequence[Path], encoding: str, bloom_level: float | None, folder: ResultFolder
) -> tuple[list[str], dict[str, pd.DataFrame]]:
    """Write forecasts.parquet, issued at the target's last reading. The bloom level defaults to that of training."""
    model = BuoyModel.load(run_dir)
    model = replace(model, bloom_level=model.bloom_level if bloom_level is None else bloom_level)
    ensemble, readings = model.ensemble, read_logger(paths, encoding, model.cleaning, model.utc_minutes)
    folder.record_inputs([run_dir / FILE, *readings.files])
    values = {
        name: readings.values[_needed(name, readings.values, readings.files[0])]
        for name in [ensemble.target, *ensemble.drivers]
    }
    series = Series.of(pd.DataFrame(values), ensemble.target, ensemble.step)
    window, last = ensemble.settings.window, np.array([len(series) - 1])
    if (count := series.target.count()) < window // 2:
        cause = (
            f"{ensemble.target!r} fills {count} steps of {step_text(ensemble.step)}, and a forecast needs {window // 2}"
        )
        raise InputError(cause, readings.files[0])
    ours = ensemble.forecast(series, last, Pool(1), model.interval, model.bloom_level)
    forecasts = pd.concat([ours, persistence(series, last, ensemble.leads)], ignore_index=True)
    write_parquet(forecasts, folder.path("forecasts.parquet"), _metadata(model), utc=False)
    notes = [*readings.notes, report.outlook_sentence(model, forecasts)]
    if readings.values.index[-1] >= series.times[-1] + series.step:
        notes.append(f"The file goes on to {readings.values.index[-1]:%Y-%m-%d %H:%M}, but without {ensemble.target}.")
    if (recent := series.target[-window:].count()) < window // 2:
        notes.append(f"Only {recent} of the last {window} steps have {ensemble.target}, so trust this forecast less.")
    if silent := [name for name, column in series.drivers[-window:].items() if column.isna().all()]:
        notes.append(f"No readings in the last {window} steps, so taken as steady: {', '.join(silent)}.")
    return notes, {"Outlook": report.outlook(forecasts)}


def _needed(name: str, values: pd.DataFrame, path: Path) -> str:
    try:
        return named_column(name, list(values))
    except InputError:
        raise InputError(f"has no numeric column {name!r}, which the model needs", path) from None


def _metadata(model: BuoyModel) -> dict[str, object]:
    facts = {"target": model.ensemble.target, "step": step_text(model.ensemble.step), "utc_minutes": model.utc_minutes}
    return {**facts, "interval": model.interval, "bloom_level": model.bloom_level}


def _left_out(dropped: pd.DataFrame) -> list[str]:
    screened = dropped.query("stage == 'screening'").groupby("reason", sort=False)["factor"]
    return [f"Left out {', '.join(names)}: {reason}." for reason, names in screened]
