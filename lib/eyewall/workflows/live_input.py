"""What a live forecast starts from: the fixes to issue it at, with only what was known then."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from eyewall.errors import InputError
from eyewall.factors.climatology import Climatology
from eyewall.factors.history import STEP_HOURS, History
from eyewall.formats.atcf import is_adeck
from eyewall.formats.cycles import read_cycles
from eyewall.formats.paths import expand_paths
from eyewall.formats.tracks import read_tracks
from eyewall.formats.wind import averaging_factor
from eyewall.models.samples import Samples
from eyewall.models.scope import Scope
from eyewall.settings.forecast import ForecastSettings
from eyewall.tables import FIX_KEY
from eyewall.verification.cases import is_synoptic

_ACTIVE_HOURS = 12  # a storm whose last fix is older than this, beside the newest of any storm, has ended


@dataclass(frozen=True)
class LiveInput:
    """`history` has each fix as first given, and `samples` are under its index. `inputs` says what each one had."""

    history: History
    samples: Samples
    inputs: pd.DataFrame
    files: list[Path]
    notes: list[str]


def read_live_input(settings: ForecastSettings, scope: Scope, climatology: Climatology, leads: list[int]) -> LiveInput:
    fixes, files, notes = _read_fixes(settings, scope)
    from_cycles = "cycle" in fixes
    if settings.issue_time:
        fixes = fixes[fixes["cycle" if from_cycles else "time"] <= settings.issue_time]
    analyses = fixes[fixes["cycle"] == fixes["time"]] if from_cycles else fixes.drop_duplicates(FIX_KEY)
    starts = _choose_starts(analyses, settings, scope, notes)
    fixes = fixes[fixes["storm_id"].isin(starts["storm_id"])]
    if from_cycles:
        given = History(fixes.sort_values("cycle", kind="stable").drop(columns="cycle"))
        # Each cycle becomes a storm of its own, so that no later revision can reach it.
        views = fixes.merge(starts[["storm_id", "cycle"]])
        history = History(views.assign(storm_id=_view_ids(views)))
        rows = history.find(_view_ids(starts), starts["time"])[0]
    else:
        given = history = History(fixes)
        rows = history.find(starts["storm_id"], starts["time"])[0]
    index = given.find(starts["storm_id"], starts["time"])[0]
    samples = scope.samples(history.fixes, climatology, leads).take(rows)
    samples = replace(
        samples,
        fixes=samples.fixes.assign(storm_id=starts["storm_id"].to_numpy()).set_axis(index),
        history=samples.history.set_axis(index),
        real_time=from_cycles or settings.real_time,
    )
    starts = starts.set_axis(index)
    inputs = starts[FIX_KEY].assign(
        input="real time" if samples.real_time else "best track",
        fix_age_hours=((settings.issue_time or starts["time"]) - starts["time"]) / pd.Timedelta(hours=1),
        history_hours=samples.history["storm_age"].astype(float),
        has_wind=starts["wind"].notna(),
        has_pressure=starts["pressure"].notna(),
    )
    return LiveInput(given, samples, inputs, files, notes)


def _view_ids(fixes: pd.DataFrame) -> pd.Series:
    return fixes["storm_id"] + " " + fixes["cycle"].dt.strftime("%Y%m%d%H")


def _read_fixes(settings: ForecastSettings, scope: Scope) -> tuple[pd.DataFrame, list[Path], list[str]]:
    """With winds in the averaging period of the training."""
    files = expand_paths(settings.tracks)
    decks = [path for path in files if is_adeck(path, settings.encoding)]
    minutes: int | None = 1
    if decks:
        fixes, notes = read_cycles(decks, settings.encoding), [f"Read the CARQ lines of {len(decks)} a-deck(s)."]
        if files != decks:
            notes.append(f"Left out {len(files) - len(decks)} other file(s): a-decks and tracks do not mix.")
        files = decks
    else:
        tracks = read_tracks(settings)
        fixes, files, notes, minutes = tracks.fixes, tracks.files, list(tracks.notes), tracks.wind_averaging_minutes
    trained = scope.wind_averaging_minutes
    if trained and not minutes and fixes["wind"].notna().any():
        raise InputError(f"the run learned {trained}-minute winds; say what these are with --wind-averaging", files[0])
    if minutes and not trained:
        raise InputError(f"these are {minutes}-minute winds, and the run's are not stated; train with --wind-averaging")
    if trained and minutes and trained != minutes:
        fixes = fixes.assign(wind=fixes["wind"] * averaging_factor(minutes, trained))
        notes.append(f"Winds were converted from {minutes}-minute means; the forecasts are {trained}-minute means.")
    return fixes, files, notes


def _choose_starts(analyses: pd.DataFrame, settings: ForecastSettings, scope: Scope, notes: list[str]) -> pd.DataFrame:
    if settings.all_times:
        starts = analyses[is_synoptic(analyses)]
    else:
        latest = analyses[analyses["time"].dt.minute == 0].sort_values(FIX_KEY).drop_duplicates("storm_id", keep="last")
        age = ((settings.issue_time or latest["time"].max()) - latest["time"]) / pd.Timedelta(hours=1)
        starts = latest[age < STEP_HOURS if settings.issue_time else age <= _ACTIVE_HOURS]
        if len(starts) < len(latest):
            notes.append(
                f"{len(latest) - len(starts):,} storms had ended. --issue-time and --all-times reach earlier fixes."
            )
    if starts.empty:
        moment = settings.issue_time
        when = f"in the {STEP_HOURS} h up to {moment:%Y-%m-%d %H:%M}" if moment else "at 00, 06, 12 or 18"
        raise InputError(f"no storm has a fix {when} UTC")
    covered = scope.covers(starts)
    if not covered.all():
        outside = starts.loc[~covered].drop_duplicates("storm_id")
        storm, basin = outside.iloc[0][["storm_id", "basin"]]
        cause = f"the run was trained on basin {', '.join(scope.basins)}, and {storm} is in {basin}"
        if not covered.any():
            raise InputError(f"{cause}; train a run on that basin's tracks")
        notes.append(f"Left out {len(outside):,} storm(s): {cause}.")
    return starts[covered].sort_values(FIX_KEY)
