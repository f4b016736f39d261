"""`eyewall verify`: score anyone's forecasts against best tracks."""

from collections.abc import Collection

import pandas as pd

from eyewall.errors import InputError
from eyewall.factors.history import History
from eyewall.folder import result_folder
from eyewall.formats.forecasts import UNIT_REMEDY, read_forecasts
from eyewall.formats.tracks import read_tracks
from eyewall.progress import Progress
from eyewall.report.page import Page
from eyewall.settings.base import known_name
from eyewall.settings.verify import VerifySettings
from eyewall.summary import Summary
from eyewall.verification.errors import case_errors
from eyewall.verification.lineup import ANALYSIS, shift_late, widest_lineup, with_track_ids
from eyewall.verification.wording import headline, score_tables
from eyewall.workflows.scoring import store_scores

_BASELINES = ("OCD5", "cliper", "EWCL", "CLP5", "C120", "SHF5", "ST5D", "persistence")


def verify(settings: VerifySettings, progress: Progress | None = None) -> Summary:
    with result_folder("verify", settings) as folder:
        with folder.stage("reading"):
            tracks = read_tracks(settings)
            found = read_forecasts(settings.forecasts, settings.encoding, tracks.wind_averaging_minutes)
            folder.record_inputs([*found.files, *tracks.files])
        notes = tracks.notes + found.notes
        with folder.stage("scoring"):
            history = History(tracks.fixes)
            forecasts = with_track_ids(found.table, history)
            for model in _named(settings.late, found.sources):
                forecasts = shift_late(forecasts, model, history)
                notes.append(f"{model} is shifted by 6 h, as it would have been used.")
            baseline = _named([settings.baseline] if settings.baseline else [], found.sources)
            models = _named(settings.models, found.sources)
            errors = case_errors(forecasts[forecasts["lead"].isin(settings.leads)], history)
            errors, left_out = _line_up(errors, models, baseline)
            _refuse_other_units(errors, found.sources)
            if left_out:
                notes.append(
                    f"Left out, for sharing too few cases with the rest: {', '.join(left_out)}. Name them in --models."
                )
            lineup = errors["model"].cat.categories
            reference = next((name for name in (*baseline, *_BASELINES, *lineup[-1:]) if name in lineup), "")
            scored = store_scores(forecasts, errors, reference, found.sources, settings.seed, folder)
        answer = headline(scored.scores, settings.units)
        with folder.stage("report"):
            page = Page("Verification", answer, folder)
            scored.show(page, history.fixes, settings.units)
            page.write(settings, notes)
    return Summary(settings.out, notes, score_tables(scored.scores, settings.units), answer)


def _refuse_other_units(errors: pd.DataFrame, sources: dict[str, str]) -> None:
    """A table's winds are in m/s unless it says otherwise. Winds in knots would be about twice those observed."""
    for model in [name for name, source in sources.items() if source == "unknown"]:
        own = errors[errors["model"] == model]
        excess = (own["wind_error"] / own["observed_wind"]).dropna()
        if len(excess) and excess.median() > 0.7:
            cause = f"{model}'s winds are {1 + excess.median():.1f} times those observed"
            raise InputError(f"{cause}; {UNIT_REMEDY}")


def _named(names: list[str], present: Collection[str]) -> list[str]:
    return list(dict.fromkeys(known_name("model", name, present) for name in names))


def _line_up(errors: pd.DataFrame, models: list[str], baseline: list[str]) -> tuple[pd.DataFrame, list[str]]:
    lineup = list(dict.fromkeys([*(models or widest_lineup(errors)), *baseline]))
    for name in set(models) - set(errors["model"].unique()) if len(errors) else ():
        raise InputError(f"{name} has no forecast that can be scored against these tracks at these leads")
    left_out = [] if models else [name for name in errors["model"].unique() if name not in (*lineup, ANALYSIS)]
    errors = errors.assign(model=errors["model"].cat.set_categories(lineup))
    return errors[errors["model"].notna()] if errors["model"].hasnans else errors, left_out
