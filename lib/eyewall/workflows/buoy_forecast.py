"""`eyewall forecast` with a buoy model: apply it to a newer file."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.errors import InputError
from eyewall.folder import ResultFolder
from eyewall.formats.logger import Readings, read_logger
from eyewall.formats.tabular.columns import named_column
from eyewall.models.buoy.baselines import persistence
from eyewall.models.buoy.saved import FILE, BuoyModel
from eyewall.models.buoy.series import Series
from eyewall.progress import Progress
from eyewall.report import buoy as report
from eyewall.report.page import Page
from eyewall.settings.base import known_name
from eyewall.settings.buoy import step_text
from eyewall.settings.forecast import ForecastSettings
from eyewall.summary import Summary
from eyewall.tables import write_parquet


def forecast_buoy(settings: ForecastSettings, folder: ResultFolder, progress: Progress | None = None) -> Summary:
    """Forecasts are issued at the target's last reading. The bloom level defaults to that of training."""
    for option in ("adeck", "places", "factors", "grids"):
        if getattr(settings, option):
            raise InputError(f"--{option} is for storms, and this is a buoy model", settings.run_dir)
    model = BuoyModel.load(settings.run_dir)
    if settings.bloom_level is not None:
        model = replace(model, bloom_level=settings.bloom_level)
    readings = _read(settings, model)
    folder.record_inputs([settings.run_dir / FILE, *readings.files])
    series, ensemble = _series(readings, model), model.ensemble
    rows = np.flatnonzero(series.target.notna())[ensemble.fewest_readings - 1 if settings.all_times else -1 :]
    with open_pool(settings.master, progress) as pool:
        ours = ensemble.forecast(series, rows, pool, model.interval, model.bloom_level)
    forecasts = pd.concat([ours, persistence(series, rows, ensemble.leads)], ignore_index=True)
    write_parquet(_of_models(forecasts, settings.models), folder.path("forecasts.parquet"), model.metadata, utc=False)
    notes = [*readings.notes, *_doubts(readings, series, ensemble.settings.window)]
    page = Page(f"Outlook for {ensemble.target}", [report.outlook_sentence(model, forecasts)], folder)
    report.add_outlook(page, model, series, forecasts)
    page.write(settings, notes)
    return Summary(settings.out, notes, {"Outlook": report.outlook(forecasts)}, page.answer)


def _read(settings: ForecastSettings, model: BuoyModel) -> Readings:
    """`issue_time` is in UTC if the training file had a zone, and otherwise on the file's own clock."""
    cleaning = model.cleaning
    if settings.issue_time:
        end = settings.issue_time + timedelta(minutes=model.utc_minutes or 0, microseconds=1)
        cleaning = cleaning.model_copy(update={"end": end})
    return read_logger(settings.tracks, settings.encoding, cleaning, model.utc_minutes)


def _series(readings: Readings, model: BuoyModel) -> Series:
    ensemble, path, columns = model.ensemble, readings.files[0], {}
    for name in [ensemble.target, *ensemble.drivers]:
        try:
            columns[name] = readings.values[named_column(name, list(readings.values))]
        except InputError:
            raise InputError(f"has no numeric column {name!r}, which the model needs", path) from None
    series = Series.of(pd.DataFrame(columns), ensemble.target, ensemble.step)
    if (count := series.target.count()) < ensemble.fewest_readings:
        cause = f"{ensemble.target!r} fills {count} steps of {step_text(ensemble.step)}"
        raise InputError(f"{cause}, and a forecast needs {ensemble.fewest_readings}", path)
    return series


def _of_models(forecasts: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    known = forecasts["model"].unique().tolist()
    return forecasts[forecasts["model"].isin([known_name("model", name, known) for name in names] or known)]


def _doubts(readings: Readings, series: Series, window: int) -> list[str]:
    notes, target = [], series.target.name
    if readings.values.index[-1] >= series.times[-1] + series.step:
        notes.append(f"The file goes on to {readings.values.index[-1]:%Y-%m-%d %H:%M}, but without {target}.")
    if (recent := series.target[-window:].count()) < window // 2:
        notes.append(f"Only {recent} of the last {window} steps have {target}, so trust this forecast less.")
    if silent := [name for name, column in series.drivers[-window:].items() if column.isna().all()]:
        notes.append(f"No readings in the last {window} steps, so taken as steady: {', '.join(silent)}.")
    return notes
