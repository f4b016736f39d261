"""Catching a factor that holds the future."""

import numpy as np
import pandas as pd

from eyewall.models.linear import column_moments, standard_scores
from eyewall.models.samples import Samples
from eyewall.selection.correlation import partial_correlations
from eyewall.selection.screening import refuse_giveaway

LEAK_LEADS = (6, 12, 18, 24, 36, 48, 72, 96, 120)
GIVEAWAY = 0.97
_FEWEST_ROWS, _MOST_ROWS = 50, 20_000
_OUTCOMES = ("eastward motion", "poleward motion", "change in wind")


def refuse_leaks(samples: Samples, factors: pd.DataFrame) -> None:
    """Stop if a factor, once the present state is taken from both, is the outcome at some lead under another name.

    `target_vmax_6h` is one: less the present wind, it is the next change in wind.
    """
    samples = samples.take(np.flatnonzero(samples.fixes.index.isin(factors.index))[-_MOST_ROWS:])
    values = factors.loc[samples.fixes.index].to_numpy(float)
    state = np.column_stack([samples.fixes[["lat", "lon"]], samples.history[["lon_east", "wind_now"]]])
    state = standard_scores(state, *column_moments(state), np.inf)
    gaps = np.isnan(values)
    patterns: dict[bytes, list[int]] = {}
    for column in range(values.shape[1]):
        patterns.setdefault(gaps[:, column].tobytes(), []).append(column)
    change = samples.change * samples.mirror
    for columns in patterns.values():
        for index, lead in enumerate(samples.leads):
            for parts in ([0, 1], [2]):
                rows = ~gaps[:, columns[0]] & ~np.isnan(change[:, index, parts]).any(axis=1)
                if rows.sum() < _FEWEST_ROWS:
                    continue
                suspects, outcomes = values[np.ix_(rows, columns)], change[rows, index][:, parts]
                strength = np.abs(partial_correlations(suspects.T, outcomes.T, state[rows].T))
                if strength.max() > GIVEAWAY:
                    column, part = divmod(int(strength.argmax()), len(parts))
                    outcome = f"the next {lead} h of {_OUTCOMES[parts[part]]}"
                    raise refuse_giveaway(factors.columns[columns[column]], outcome, strength.max())
