"""What `run` and `compare` both start with: tracks, factors, and the split by season."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.climatology import Climatology
from eyewall.factors.history import History
from eyewall.folder import ResultFolder
from eyewall.models import preparation
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.environment import held_out_forecasts, selected_names, with_environment
from eyewall.models.leaks import LEAK_LEADS, refuse_leaks
from eyewall.models.samples import Samples
from eyewall.models.scope import Scope
from eyewall.models.split import Split, known_by
from eyewall.settings.run import StudySettings
from eyewall.tables import Tracks
from eyewall.verification.cases import is_synoptic, is_tropical
from eyewall.workflows.environment import Environment, read_environment

# Settings that only some later stage reads. That stage adds them to its own key.
_LATER_SETTINGS = {"out", "master", "count", "selection", "ga_svr", "attention"}


@dataclass(frozen=True)
class Study:
    """`known` are the samples that may be learned from: no test season, and no outcome after the test has begun."""

    history: History
    split: Split
    samples: Samples
    known: Samples
    climatology: Climatology
    first_wind_season: int
    environment: Environment | None
    notes: list[str]

    def with_selection(self, samples: Samples, selection: pd.DataFrame | None) -> Samples:
        if self.environment is None or selection is None:
            return samples
        return with_environment(samples, self.history, self.environment.factors, selected_names(selection))

    def lessons(self, samples: Samples, selection: pd.DataFrame | None, seed: int) -> Samples:
        """Samples as models learn from them: with their real-time twin, and the selected factors."""
        return self.with_selection(preparation.with_live_twin(samples, self.history, seed), selection)

    def scope(self, learned: Samples, tracks: Tracks, selection: pd.DataFrame | None) -> Scope:
        sources = self.environment.grid_sources if self.environment else []
        return Scope.of(learned, tracks.wind_averaging_minutes, selection, sources)

    def through_last_season(self, settings: StudySettings, pool: Pool) -> Samples:
        """`known` and the test seasons too, for models that will forecast the next season."""
        samples = self.samples.take(_teaches(self.history, self.split.known | self.split.test))
        samples = preparation.without_winds_before(samples, self.first_wind_season)
        if self.environment:
            held_out = held_out_forecasts(samples, self.environment.factors, settings, pool)
            samples = samples.guided(HISTORY_MODEL, held_out)
        return samples


def study_key(settings: StudySettings) -> dict[str, Any]:
    """The settings on which a study's samples depend, for keeping finished stages."""
    return settings.model_dump(mode="json", include=StudySettings.model_fields.keys() - _LATER_SETTINGS)


def split_tracks(tracks: Tracks, settings: StudySettings) -> tuple[History, Split]:
    history = History(tracks.fixes)
    return history, Split.by_season(history.fixes, settings.train_from, settings.test_from, settings.validation_seasons)


def prepare_study(
    history: History, split: Split, leads: Sequence[int], settings: StudySettings, pool: Pool, folder: ResultFolder
) -> Study:
    test_start, seasons = split.start_of(split.test), split.describe()
    with folder.stage("factors"):
        samples = preparation.make_samples(history, leads)
        known = known_by(samples.take(_teaches(history, split.known)), test_start)
        if np.isnan(split.training_and_validation(known)[0].change).all():
            raise InputError(
                "nothing to learn from: no training storm has tropical fixes at 00, 06, 12 or 18 UTC a lead apart"
            )
        climatology, learned = preparation.learn_climatology(known, history, test_start)
        samples = preparation.add_climatology(samples, climatology, learned)
        known = replace(known, history=samples.history.loc[known.fixes.index])
    notes = ["Seasons: " + ", ".join(f"{part} {first}-{last}" for part, (first, last) in seasons.items()) + "."]
    environment = None
    if settings.factors or settings.grids:
        environment = _usable_environment(history, known, test_start, settings, pool, folder)
        notes += environment.notes
    with folder.stage("factors"):
        first = settings.train_from
        if not first:
            first = preparation.first_wind_season(*split.training_and_validation(known), settings, pool)
        known = preparation.without_winds_before(known, first)
    if first > seasons["training"][0]:
        notes.append(f"Winds are learned from {first} on, which did best on the validation seasons.")
    folder.facts |= {"seasons": seasons, "first_wind_season": first}
    if environment:
        known = known.guided(HISTORY_MODEL, _held_out(known, environment.factors, settings, pool, folder))
    return Study(history, split, samples, known, climatology, first, environment, notes)


def _usable_environment(
    history: History, known: Samples, moment: np.datetime64, settings: StudySettings, pool: Pool, folder: ResultFolder
) -> Environment:
    """The factors, if they cover some of the known fixes and none gives their outcome away."""
    environment = read_environment(history, settings, known.history.columns, pool, folder)
    environment = environment.checked(settings.ignore, settings.allow)
    if not known.fixes.index.isin(environment.factors.index).any():
        raise InputError("the factors cover no fix before the test seasons, so nothing can be learned from them")
    suspects = environment.factors.drop(columns=[*settings.allow, *environment.from_grids], errors="ignore")
    refuse_leaks(preparation.at_leads(known, history, LEAK_LEADS, moment), suspects)
    return environment


def _held_out(
    known: Samples, factors: pd.DataFrame, settings: StudySettings, pool: Pool, folder: ResultFolder
) -> np.ndarray:
    def build(target: Path) -> None:
        np.savez(target / "change.npz", change=held_out_forecasts(known, factors, settings, pool))

    with folder.stage("held-out errors"):
        kept = folder.stages.folder("held-out errors", [study_key(settings), list(known.leads)], build)
    with np.load(kept / "change.npz") as stored:
        return stored["change"]


def _teaches(history: History, seasons: np.ndarray) -> np.ndarray:
    return seasons & is_synoptic(history.fixes) & is_tropical(history.fixes)
