"""The two ways to compare selectors: by forecasts of later seasons, and as the paper did."""

from functools import partial

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.history import STEP_HOURS, History
from eyewall.geodesy import wrap_longitude
from eyewall.models.contest import Contest
from eyewall.models.correction import CONTEXT, HISTORY_MODEL, Corrected
from eyewall.models.environment import with_environment
from eyewall.models.samples import QUANTITIES, Samples
from eyewall.selection.sample import Windows, hold_out, sample_table
from eyewall.selection.stages import Selector
from eyewall.settings.compare import CompareSettings
from eyewall.verification.cases import is_synoptic

_FEWEST_ROWS = 20


def forecast_contest(
    known: Samples, test: Samples, quantity: str, history: History, factors: pd.DataFrame, settings: CompareSettings
) -> Contest:
    """Learn the history-only model's errors at the samples' one lead. Both carry its forecasts as guidance."""
    part = QUANTITIES[quantity]
    known, test = (
        rows.take(rows.fixes.index.isin(factors.index) & ~np.isnan(rows.change[:, 0, part]).any(axis=1))
        for rows in (known, test)
    )
    if min(len(known), len(test)) < _FEWEST_ROWS:
        raise InputError(
            f"the factors cover {len(known)} training and {len(test)} test cases of {quantity}; move --test-from"
        )
    training_table, test_table = (factors.loc[rows.fixes.index].join(rows.history[CONTEXT]) for rows in (known, test))
    lessons = ((known.change - known.guidance[HISTORY_MODEL]) * known.mirror)[:, 0, part]
    observed = _values(test, quantity, test.change)
    finish = partial(_corrected_values, test, quantity)
    own_model = partial(_run_correction, known, test, quantity, history, factors, settings)
    storms = test.fixes["storm_id"].to_numpy()
    return Contest(
        training_table, test_table, CONTEXT, lessons, finish, observed, storms, settings.seed, True, own_model
    )


def _values(test: Samples, quantity: str, change: np.ndarray) -> np.ndarray:
    table = test.forecast_table("", np.nan_to_num(change))
    if quantity == "wind":
        return table[["wind"]].to_numpy()
    start = test.fixes["lon"].to_numpy()
    return np.column_stack([table["lat"], start % 360 + wrap_longitude(table["lon"] - start)])


def _corrected_values(test: Samples, quantity: str, correction: np.ndarray) -> np.ndarray:
    change = np.zeros_like(test.change)
    change[:, 0, QUANTITIES[quantity]] = correction
    return _values(test, quantity, test.guidance[HISTORY_MODEL] + change * test.mirror)


def _run_correction(
    known: Samples,
    test: Samples,
    quantity: str,
    history: History,
    factors: pd.DataFrame,
    settings: CompareSettings,
    names: list[str],
) -> np.ndarray:
    known, test = (with_environment(rows, history, factors, {quantity: names}) for rows in (known, test))
    model, pool = Corrected(settings), Pool(1)
    model.refit(known, pool)
    return ((model.predict(test, pool) - test.guidance[HISTORY_MODEL]) * test.mirror)[:, 0, QUANTITIES[quantity]]


def paper_contest(
    history: History, factors: pd.DataFrame, settings: CompareSettings, pool: Pool
) -> tuple[Contest, Selector]:
    """Tell a storm's present position from its factors. Selection sees the test rows, and storms are on both sides."""
    paper, fixes, seed = settings.paper, history.fixes, settings.seed
    wanted = (
        fixes["season"].between(*paper.seasons) & fixes["time"].dt.month.between(*paper.months) & is_synoptic(fixes)
    )
    candidates = np.flatnonzero(wanted & fixes.index.isin(factors.index))
    # Whole storms in random order, so that a fix's earlier steps are in the sample too.
    order = np.random.default_rng(seed).permutation(history.storm.max() + 1)[history.storm[candidates]]
    rows = np.sort(candidates[np.argsort(order, kind="stable")[: paper.samples]])
    if len(rows) < 5 * _FEWEST_ROWS:
        raise InputError(f"only {len(rows)} fixes with factors fall in paper.seasons and paper.months")
    position, table = np.column_stack([history.now.lat, history.now.lon % 360]), factors.loc[rows]
    steps = np.column_stack(
        [pd.Index(rows).get_indexer(history.rows_at(-STEP_HOURS * step)[rows]) for step in range(paper.steps)]
    )
    later = history.rows_at(STEP_HOURS * paper.steps_ahead)[rows]
    windows = Windows(steps[later >= 0], position[later[later >= 0]])
    sample = sample_table(table, position[rows], None, settings.selection.scaling, seed)
    test, storms = hold_out(np.arange(len(rows)), paper.test_share, seed), history.storm[rows]
    standard = settings.selection.scaling == "standard"
    contest = Contest(
        table[~test],
        table[test],
        [],
        position[rows][~test],
        np.asarray,
        position[rows][test],
        storms[test],
        seed,
        standard,
    )
    return contest, Selector(sample, settings.selection, pool, seed, windows)
