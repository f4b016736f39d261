"""Forecasting storms with a saved run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.climatology import Climatology
from eyewall.folder import ResultFolder
from eyewall.formats.adeck_writer import add_to_adeck, check_adeck
from eyewall.formats.geojson import write_geojson
from eyewall.manifest import MANIFEST, checked_manifest
from eyewall.models.drivers import drivers
from eyewall.models.environment import with_environment
from eyewall.models.forecaster import Forecaster
from eyewall.models.samples import Samples
from eyewall.models.scope import Scope
from eyewall.models.strike import strike_table, whole_track_errors
from eyewall.progress import Progress
from eyewall.report.live import forecast_page
from eyewall.settings.forecast import ForecastSettings
from eyewall.settings.run import RunSettings
from eyewall.summary import Summary
from eyewall.tables import FIX_KEY, write_parquet
from eyewall.workflows.environment import read_environment
from eyewall.workflows.live_input import LiveInput, read_live_input

_FEW_FORECASTS = 500  # starting worker processes would take longer than these do


def forecast_storms(settings: ForecastSettings, folder: ResultFolder, progress: Progress | None = None) -> Summary:
    saved, trained = settings.run_dir / "models", _training_settings(settings.run_dir)
    scope, forecaster = Scope.load(saved), Forecaster(trained).only(settings.models)
    if settings.adeck:
        check_adeck(settings.adeck)
    with folder.stage("reading"):
        live = read_live_input(settings, scope, Climatology.load(saved / "climatology.npz"), trained.leads)
        folder.record_inputs([saved, *live.files])
        for name in forecaster.models:
            forecaster.load(name, saved / name)
    with _pool(settings, len(live.samples), progress) as pool, folder.stage("forecasting"):
        as_trained = settings.model_copy(update={"reanalysis": trained.reanalysis})
        samples, inputs, notes = _with_factors(live, scope, as_trained, pool, folder)
        guided, lead_model = forecaster.guide(samples, pool), forecaster.leading()
        tables = {"inputs": inputs, "drivers": drivers(forecaster, lead_model, guided, scope.typical, pool)}
    forecasts = forecaster.table(guided)
    if settings.places:
        errors = whole_track_errors(forecaster.uncertainty[lead_model, guided.real_time])
        tables["places"] = strike_table(
            guided, guided.guidance[lead_model], errors, settings.places, settings.within_km
        )
    with folder.stage("writing"):
        metadata = {"wind_averaging_minutes": scope.wind_averaging_minutes, "input": inputs["input"].iloc[0]}
        write_parquet(forecasts.merge(inputs, on=FIX_KEY), folder.path("forecasts.parquet"), metadata)
        for name in tables.keys() - {"inputs"}:
            write_parquet(tables[name], folder.path(f"{name}.parquet"))
        write_geojson(folder.path("forecasts.geojson"), forecasts, guided.fixes, lead_model)
    if (guided.fixes["season"] <= scope.last_season).any():
        notes.append(f"The models learned the seasons through {scope.last_season}, so forecasts of those are too good.")
    with folder.stage("report"):
        page, shown = forecast_page(forecasts, tables, live.history.fixes, guided.fixes, lead_model, settings, folder)
        page.write(settings, notes)
    if settings.adeck:
        count = add_to_adeck(settings.adeck, forecasts, guided.fixes, scope.wind_averaging_minutes)
        notes.append(f"{settings.adeck} holds these forecasts in {count:,} lines.")
    return Summary(settings.out, notes, shown, page.answer)


def _training_settings(run_dir: Path) -> RunSettings:
    try:
        return RunSettings.model_validate(checked_manifest(run_dir, "run")["settings"])
    except ValidationError:
        raise InputError("its settings are damaged; copy the folder again", run_dir / MANIFEST) from None


@contextmanager
def _pool(settings: ForecastSettings, forecasts: int, progress: Progress | None) -> Iterator[Pool]:
    with open_pool(settings.master, progress) as pool:
        yield pool if settings.master or settings.grids or forecasts > _FEW_FORECASTS else Pool(1, progress)


def _with_factors(
    live: LiveInput, scope: Scope, settings: ForecastSettings, pool: Pool, folder: ResultFolder
) -> tuple[Samples, pd.DataFrame, list[str]]:
    """The samples with the run's factors, and for each sample how many of them it had and how old they were."""
    factors, notes, rows = pd.DataFrame(), list(live.notes), live.samples.fixes.index
    ages = pd.Series(0.0, rows)
    if scope.factors and (settings.factors or settings.grids):
        environment = read_environment(live.history, settings, live.samples.history.columns, pool, folder)
        if (foreign := set(environment.grid_sources) - set(scope.grid_sources)) and not settings.other_source:
            source = " and ".join(scope.grid_sources) or "a table of factors"
            raise InputError(f"the run learned from {source}, not {min(foreign)}; --other-source accepts them anyway")
        factors, notes = environment.factors, notes + environment.notes
        scope.refuse_foreign(factors)
        if environment.grids:
            ages = environment.grids.origins["age_hours"].loc[rows]
    elif settings.factors or settings.grids:
        notes.append("The run was trained without factors, so those given are not used.")
    count = factors.reindex(index=rows, columns=scope.factors).notna().sum(axis=1)
    inputs = live.inputs.assign(
        factors=count, factors_wanted=len(scope.factors), factor_age_hours=ages.where(count > 0)
    )
    return with_environment(live.samples, live.history, factors, scope.selected), inputs, notes
