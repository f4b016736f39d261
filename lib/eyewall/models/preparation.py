"""From fixes to samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.factors.climatology import CLIMATOLOGY_HOURS, Climatology, climatology_names, curved_track_factors
from eyewall.factors.history import History
from eyewall.factors.realtime import AsIfLive
from eyewall.factors.track import track_factors
from eyewall.geodesy import displacement_km
from eyewall.models.boosted import SmoothHistory
from eyewall.models.samples import WIND, Samples, mean_error
from eyewall.models.split import known_by
from eyewall.settings.run import StudySettings
from eyewall.tables import FIX_KEY
from eyewall.verification.cases import observed_change

_CLIMATOLOGY_SAMPLES = 40
_CLIMATOLOGY_FOLDS = 5
_FEWEST_SEASONS = 25


def make_samples(history: History, leads: Sequence[int]) -> Samples:
    """A sample for every fix, under the index of `history.fixes`."""
    return Samples(
        history.fixes, tuple(leads), track_factors(history).drop(columns=FIX_KEY), observed_change(history, leads)
    )


def at_leads(samples: Samples, history: History, leads: Sequence[int], moment: np.datetime64) -> Samples:
    """The same fixes with the outcomes at other leads, as far as they were known at a moment."""
    change = observed_change(history, leads)[samples.fixes.index]
    return known_by(replace(samples, leads=tuple(leads), change=change, as_if_live=None), moment)


def add_climatology(samples: Samples, climatology: Climatology, learned: pd.DataFrame | None = None) -> Samples:
    """`learned` has the factors of the fixes that the climatology was built from."""
    factors = climatology.factors(samples.fixes)
    if learned is not None:
        factors.loc[learned.index] = learned
    factors = samples.history.join(factors)
    return replace(samples, history=factors.join(curved_track_factors(samples.fixes, factors)))


def learn_climatology(
    known: Samples, history: History, moment: np.datetime64, min_samples: int = _CLIMATOLOGY_SAMPLES
) -> tuple[Climatology, pd.DataFrame]:
    """The climatology, and factors for its own fixes from other storms only: a fix's outcome is not its input."""
    known = at_leads(known, history, CLIMATOLOGY_HOURS, moment)
    folds = known.folds(_CLIMATOLOGY_FOLDS)
    parts = []
    for own in folds == np.unique(folds)[:, None]:
        parts.append(Climatology.fit(known.fixes[~own], known.change[~own], min_samples).factors(known.fixes[own]))
    return Climatology.fit(known.fixes, known.change, min_samples), pd.concat(parts)


def first_wind_season(training: Samples, validation: Samples, settings: StudySettings, pool: Pool) -> int:
    """The season from which winds are worth learning, by the validation error of the smooth model near 24 and 72 h.

    Early winds can be biased: CMA's run too high before about 1971.
    """
    season = training.fixes["season"].to_numpy()
    first, *later = range(season.min(), max(season.max() - _FEWEST_SEASONS, season.min()) + 1, 11)
    starts = [first, *later[-4:]]
    if len(starts) == 1:
        return starts[0]
    leads = np.unique(np.abs(np.subtract.outer([24, 72], training.leads)).argmin(axis=1))
    training, validation = (
        replace(
            part,
            leads=tuple(np.take(part.leads, leads)),
            change=part.change[:, leads] * [np.nan, np.nan, 1],
            as_if_live=None,
        )
        for part in (training, validation)
    )
    return starts[np.argmin(pool.map(_wind_error, (training, validation, settings), starts))]


def _wind_error(shared: tuple[Samples, Samples, StudySettings], start: int) -> float:
    training, validation, settings = shared
    model, pool = SmoothHistory(settings), Pool(1)
    model.refit(training.take(training.fixes["season"].to_numpy() >= start), pool)
    return float(np.nansum(mean_error((model.predict(validation, pool) - validation.change)[:, :, WIND])))


def without_winds_before(samples: Samples, season: int) -> Samples:
    return samples.withholding((samples.fixes["season"].to_numpy() < season)[:, None, None] & [False, False, True])


def with_live_twin(samples: Samples, history: History, seed: int) -> Samples:
    """Attach the same fixes as they might have looked live. Their outcomes count from where the analysis put them."""
    live, rows = AsIfLive(history, seed), samples.fixes.index
    east, north = displacement_km(history.now.lat, history.now.lon, live.now.lat, live.now.lon)
    error = np.column_stack([east, north * history.poleward, live.now.wind - history.now.wind])[rows, None]
    factors = track_factors(live).drop(columns=FIX_KEY).loc[rows].join(samples.history[climatology_names()])
    factors = factors.join(curved_track_factors(live.fixes.loc[rows], factors))
    twin = Samples(live.fixes.loc[rows], samples.leads, factors, samples.change - error, real_time=True)
    return replace(samples, as_if_live=twin)
