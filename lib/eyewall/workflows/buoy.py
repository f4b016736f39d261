"""`eyewall buoy`: find what drives a buoy series and forecast it."""

import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.folder import result_folder
from eyewall.formats.logger import read_logger
from eyewall.models.buoy.baselines import baselines
from eyewall.models.buoy.saved import FILE, BuoyModel
from eyewall.models.buoy.scores import score, with_observed
from eyewall.progress import Progress
from eyewall.report import buoy as report
from eyewall.report.page import Page
from eyewall.report.recurrence import add_drivers, measure_table
from eyewall.settings.buoy import BuoySettings, Cleaning
from eyewall.summary import Summary
from eyewall.tables import write_parquet
from eyewall.workflows.buoy_study import fit_stack, prepare_buoy, select_drivers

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
                ensemble = fit_stack(study, drivers, settings, pool)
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
                write_parquet(table, folder.path(f"{name}.parquet"), model.metadata, utc=False)
            notes = [*readings.notes, study.describe(), *_left_out(drivers.dropped)]
            page = Page(f"Forecasts of {ensemble.target}", report.answer(model, tables), folder)
            report.add_outlook(page, model, series, forecasts)
            report.add_test(page, model, series, tables)
            add_drivers(page, tables, drivers.selector, settings.method)
            page.write(settings, notes)
    shown = {"Cross-recurrence with the target": measure_table(drivers.measures).head(_SHOWN_ROWS)}
    shown |= {"Test period": report.score_table(scores), "Outlook": report.outlook(forecasts)}
    return Summary(settings.out, notes, {title: table for title, table in shown.items() if len(table)}, page.answer)


def _left_out(dropped: pd.DataFrame) -> list[str]:
    screened = dropped.query("stage == 'screening'").groupby("reason", sort=False)["factor"]
    return [f"Left out {', '.join(names)}: {reason}." for reason, names in screened]
