"""From a logger's readings to a series with its test period, and the drivers and stack that come from before it."""

import math
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.formats.logger import Readings
from eyewall.formats.tabular.columns import named_column
from eyewall.models.buoy.ensemble import Ensemble
from eyewall.models.buoy.series import HOUR, Series, natural_step, unfit_drivers
from eyewall.selection.sample import sample_table
from eyewall.selection.stages import Selector
from eyewall.settings.buoy import DEFAULT_LEADS, BuoySettings, parse_step, step_text

_FEWEST_STEPS = 60


@dataclass(frozen=True)
class BuoyStudy:
    """The test period begins at step `cut`. Everything here was decided on the steps before it."""

    series: Series
    cut: int
    leads: list[int]
    left_out: dict[str, str]

    @property
    def test_rows(self) -> np.ndarray:
        return self.cut + np.flatnonzero(self.series.target[self.cut :].notna())

    def describe(self) -> str:
        times, observed = self.series.times, self.series.target.count()
        return (
            f"{len(times):,} steps of {step_text(self.series.step)} from {times[0]:%Y-%m-%d %H:%M}, {observed:,} of "
            f"them with {self.series.target.name}. The test starts at {times[self.cut]:%Y-%m-%d %H:%M}."
        )


@dataclass(frozen=True)
class Drivers:
    """`measures` has the cross-recurrence of every candidate, best first, whichever method made the `ranking`."""

    ranking: pd.DataFrame
    dropped: pd.DataFrame
    measures: pd.DataFrame
    selector: Selector


def prepare_buoy(readings: Readings, settings: BuoySettings) -> BuoyStudy:
    path, names = readings.files[0], [*readings.values, *readings.left_out]
    target = readings.column(settings.target)
    ignored, allowed = (
        [named_column(name, names, path) for name in given] for given in (settings.ignore, settings.allow)
    )
    step = parse_step(settings.step) if settings.step else natural_step(readings.values[target])
    series = Series.of(readings.values, target, step)
    cut = math.floor(round(len(series) * (1 - settings.test_share), 6))
    training = series.head(cut)
    if (count := training.target.count()) < _FEWEST_STEPS:
        cause = (
            f"{target!r} fills {count} steps of {step_text(step)} before the test, and training needs {_FEWEST_STEPS}"
        )
        raise InputError(
            f"{cause}; give a longer record or a shorter --step, or --start if the first times are wrong", path
        )
    if training.target.nunique() < 2:
        raise InputError(f"{target!r} is constant before the test", path)
    left_out = readings.left_out | unfit_drivers(training.drivers, training.target, allowed)
    left_out |= {name: "ignored" for name in ignored if name != target}
    series = replace(series, drivers=series.drivers.drop(columns=list(left_out), errors="ignore"))
    leads = _leads(settings.leads, step)
    for lead in leads:
        if np.isnan(series.ahead(lead) + series.target.to_numpy())[cut:].all():
            raise InputError(
                f"the test period has no two readings {lead} h apart; give other --leads or --test-share", path
            )
    return BuoyStudy(series, cut, leads, left_out)


def _leads(given: list[int], step: timedelta) -> list[int]:
    shortest = math.lcm(step // timedelta(minutes=1), 60) // 60
    for lead in given:
        if lead * HOUR % step:
            raise InputError(f"a lead of {lead} h is not a whole number of steps of {step_text(step)}")
    return given or sorted({math.ceil(lead / shortest) * shortest for lead in DEFAULT_LEADS})


def select_drivers(study: BuoyStudy, settings: BuoySettings, pool: Pool) -> Drivers:
    training = study.series.head(study.cut)
    targets = training.target.to_numpy()[:, None]
    sample = sample_table(training.drivers, targets, scaling=settings.selection.scaling, seed=settings.seed)
    selector = Selector(sample, settings.selection, pool, settings.seed)
    selection = selector.select(settings.method, settings.count or math.ceil(len(sample.usable) / 2))
    unread = pd.DataFrame(
        [(name, "screening", why) for name, why in study.left_out.items()], columns=selection.dropped.columns
    )
    measures = selector.recurrence.sort_values(settings.selection.recurrence.rank_by, ascending=False, kind="stable")
    measures.insert(0, "factor", [sample.names[factor] for factor in measures.index])
    measures.insert(1, "selected", measures["factor"].isin(selection.ranking["factor"]))
    return Drivers(selection.ranking, pd.concat([unread, selection.dropped], ignore_index=True), measures, selector)


def fit_stack(study: BuoyStudy, drivers: Drivers, settings: BuoySettings, pool: Pool) -> Ensemble:
    training = replace(study.series, drivers=study.series.drivers[drivers.ranking["factor"]]).head(study.cut)
    return Ensemble.fit(training, study.leads, settings.stack, pool, settings.seed)
