"""From fixes to samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.factors.climatology import CLIMATOLOGY_HOURS, Climatology
from eyewall.factors.history import History
from eyewall.models.samples import Samples, mean_error
from eyewall.models.split import known_by
from eyewall.models.trees import Forest, TreeTask
from eyewall.settings.models import TreeSettings
from eyewall.tables import FIX_KEY
from eyewall.verification.cases import observed_change

_CLIMATOLOGY_SAMPLES = 40
_CLIMATOLOGY_FOLDS = 5
_FEWEST_SEASONS = 25
_QUICK_TREES = TreeSettings(rounds=50, depth=5, rate=0.2)


def make_samples(history: History, track_factors: pd.DataFrame, leads: Sequence[int]) -> Samples:
    """A sample for every fix, under the index of `history.fixes`."""
    return Samples(history.fixes, tuple(leads), track_factors.drop(columns=FIX_KEY), observed_change(history, leads))


def at_leads(samples: Samples, history: History, leads: Sequence[int], moment: np.datetime64) -> Samples:
    """The same fixes with the outcomes at other leads, as far as they were known at a moment."""
    change = observed_change(history, leads)[samples.fixes.index]
    return known_by(replace(samples, leads=tuple(leads), change=change), moment)


def add_climatology(samples: Samples, climatology: Climatology, learned: pd.DataFrame | None = None) -> Samples:
    """`learned` has the factors of the fixes that the climatology was built from."""
    factors = climatology.factors(samples.fixes)
    if learned is not None:
        factors.loc[learned.index] = learned
    return replace(samples, history=samples.history.join(factors))


def learn_climatology(
    known: Samples, history: History, moment: np.datetime64, min_samples: int = _CLIMATOLOGY_SAMPLES
) -> tuple[Climatology, pd.DataFrame]:
    """The climatology, and factors for its own fixes from other storms only: a fix's outcome is not its input."""
    known = at_leads(known, history, CLIMATOLOGY_HOURS, moment)
    folds = known.folds(_CLIMATOLOGY_FOLDS)
    parts = [
        Climatology.fit(known.fixes[folds != fold], known.change[folds != fold], min_samples).factors(
            known.fixes[folds == fold]
        )
        for fold in np.unique(folds)
    ]
    return Climatology.fit(known.fixes, known.change, min_samples), pd.concat(parts)


def first_wind_season(training: Samples, validation: Samples, seed: int, pool: Pool) -> int:
    """The season from which winds are worth learning, by the validation error of a quick model near 24 h.

    Early winds can be biased: CMA's run too high before about 1971.
    """
    season = training.fixes["season"].to_numpy()
    starts = range(season.min(), max(season.max() - _FEWEST_SEASONS, season.min()) + 1, 11)
    if len(starts) == 1:
        return starts[0]
    lead = np.abs(np.array(training.leads) - 24).argmin()
    tasks = [TreeTask(np.where(season >= start, training.change[:, lead, 2], np.nan)) for start in starts]
    forest = Forest.fit(training.history.to_numpy(), tasks, _QUICK_TREES, seed, pool)
    misses = forest.predict(validation.history.to_numpy(), pool) - validation.change[:, lead, 2:]
    return starts[np.nan_to_num(mean_error(misses[:, :, None])).argmin()]


def without_winds_before(samples: Samples, season: int) -> Samples:
    change = samples.change.copy()
    change[samples.fixes["season"].to_numpy() < season, :, 2] = np.nan
    return replace(samples, change=change)
