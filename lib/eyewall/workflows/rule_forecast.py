"""`eyewall forecast` with saved rules: apply them to new records."""

from eyewall.errors import InputError
from eyewall.folder import ResultFolder
from eyewall.formats.wind import averaging_factor
from eyewall.manifest import read_manifest
from eyewall.models.rules.saved import FILE, IntensityRules
from eyewall.progress import Progress
from eyewall.settings.forecast import ForecastSettings
from eyewall.summary import Summary
from eyewall.tables import write_parquet
from eyewall.workflows.rule_records import Reading, read_records

_SHOWN_ROWS = 10


def apply_rules(settings: ForecastSettings, folder: ResultFolder, progress: Progress | None = None) -> Summary:
    """Write predictions.parquet. A wind named as in training has that unit, unless another is stated."""
    run_dir = settings.run_dir
    model, manifest = IntensityRules.load(run_dir), read_manifest(run_dir)
    outcome, minutes = model.outcome, manifest.get("wind_averaging_minutes")
    reading = Reading(
        settings.encoding, manifest["settings"]["wind"], settings.wind_unit, model.columns, {outcome.wind: outcome.unit}
    )
    records = read_records(settings.tracks, reading)
    folder.record_inputs([run_dir / FILE, *records.files])
    factor = averaging_factor(records.minutes, minutes) if records.minutes and minutes else 1
    predictions = model.predict(records.with_wind_as(outcome.wind, outcome.unit, factor))
    if predictions.empty:
        raise InputError("no storm has two records with a wind exactly 6 h apart, which a rule needs", records.files[0])
    write_parquet(predictions, folder.path("predictions.parquet"))
    note = (
        f"{len(predictions):,} predictions of a change of at least {outcome.threshold:.4g} {outcome.unit} in "
        f"{outcome.lead} h, one from each record with a wind then and 6 h before."
    )
    latest = predictions.drop_duplicates("storm_id", keep="last").nlargest(_SHOWN_ROWS, "time")
    shown = latest.drop(columns="observed").astype({"rule": float}).round({"confidence": 3})
    return Summary(settings.out, [*records.notes, note], {"The latest storms' last predictions": shown})
