"""What `run` and `compare` both start with: tracks, factors, and the split by season."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.climatology import Climatology
from eyewall.factors.history import History
from eyewall.factors.track import track_factors
from eyewall.folder import ResultFolder
from eyewall.models import preparation
from eyewall.models.environment import with_held_out_history
from eyewall.models.leaks import LEAK_LEADS, refuse_leaks
from eyewall.models.samples import Samples
from eyewall.models.split import Split, known_by
from eyewall.settings.base import unknown
from eyewall.settings.run import StudySettings
from eyewall.tables import Tracks
from eyewall.verification.cases import is_synoptic, is_tropical
from eyewall.workflows.environment import Environment, read_environment


@dataclass(frozen=True)
class Study:
    """`known` are the samples that may be learned from: no test season, and no outcome after the test has begun."""

    history: History
    split: Split
    samples: Samples
    known: Samples
    climatology: Climatology
    environment: Environment | None
    notes: list[str]


def split_tracks(tracks: Tracks, settings: StudySettings) -> tuple[History, Split]:
    history = History(tracks.fixes)
    return history, Split.by_season(history.fixes, settings.train_from, settings.test_from, settings.validation_seasons)


def prepare_study(
    history: History, split: Split, leads: Sequence[int], settings: StudySettings, pool: Pool, folder: ResultFolder
) -> Study:
    test_start = split.start_of(split.test)
    with folder.stage("factors"):
        samples = preparation.make_samples(history, track_factors(history), leads)
        teaches = split.known & is_synoptic(history.fixes) & is_tropical(history.fixes)
        known = known_by(samples.take(teaches), test_start)
        _require_cases(known, split)
        climatology, learned = preparation.learn_climatology(known, history, test_start)
        samples = preparation.add_climatology(samples, climatology, learned)
        known = replace(known, history=samples.history.loc[known.fixes.index])
    seasons = split.describe()
    notes = ["Seasons: " + ", ".join(f"{part} {first}-{last}" for part, (first, last) in seasons.items()) + "."]
    folder.facts["seasons"] = seasons
    environment = None
    if settings.factors or settings.grids:
        environment = _usable_environment(history, samples, settings, pool, folder)
        notes += environment.notes
        from_tables = environment.factors.columns.difference(
            environment.grids.catalogue["name"] if environment.grids else []
        )
        suspects = environment.factors[from_tables.difference(settings.allow)]
        refuse_leaks(preparation.at_leads(known, history, LEAK_LEADS, test_start), suspects)
    if settings.train_from is None:
        first = preparation.first_wind_season(*split.training_and_validation(known), settings.seed, pool)
        known, folder.facts["first_wind_season"] = preparation.without_winds_before(known, first), first
        if first > seasons["training"][0]:
            notes.append(f"Winds are learned from {first} on, which did best on the validation seasons.")
    if environment:
        covered = known.fixes.index.isin(environment.factors.index)
        if not covered.any():
            raise InputError("the factors cover no fix before the test seasons, so nothing can be learned from them")
        with folder.stage("held-out errors"):
            known = with_held_out_history(known, covered, settings, pool)
    return Study(history, split, samples, known, climatology, environment, notes)


def _require_cases(known: Samples, split: Split) -> None:
    if not split.training[known.fixes.index].any() or pd.isna(known.change).all():
        raise InputError(
            "nothing to learn from: no training storm has tropical fixes at 00, 06, 12 or 18 UTC a lead apart"
        )


def _usable_environment(
    history: History, samples: Samples, settings: StudySettings, pool: Pool, folder: ResultFolder
) -> Environment:
    environment = read_environment(history, settings, samples.history.columns, pool, folder)
    names = [*environment.factors, *environment.left_out]
    for name in {*settings.ignore, *settings.allow}.difference(names):
        raise InputError(unknown("factor", name, names))
    factors = environment.factors.drop(columns=settings.ignore, errors="ignore").dropna(how="all")
    if factors.empty:
        raise InputError("the factors hold no numeric column with a value at any fix, beyond those of the tracks")
    return replace(environment, factors=factors)
