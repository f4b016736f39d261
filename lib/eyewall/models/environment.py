"""Choosing environmental factors by what the history-only model gets wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.models.boosted import BoostedHistory
from eyewall.models.correction import CONTEXT, HISTORY_MODEL
from eyewall.models.samples import QUANTITIES, Samples
from eyewall.selection.sample import sample_table
from eyewall.selection.stages import Selector
from eyewall.settings.run import StudySettings

_FOLDS = 3
_TENDENCY_HOURS = 12


def held_out_forecasts(samples: Samples, factors: pd.DataFrame, settings: StudySettings, pool: Pool) -> np.ndarray:
    """History-only forecasts for the fixes that have factors, from models that never trained on their storms."""
    folds, wanted = samples.folds(_FOLDS), samples.fixes.index.isin(factors.index)
    splits = [(folds != fold, wanted & (folds == fold)) for fold in np.unique(folds[wanted])]
    if len(samples.leads) < len(splits):  # a model has a task for each lead, which would leave workers idle
        found = pool.map(_forecast_fold, (samples, settings, Pool(1)), splits, "Forecasting held-out storms")
    else:
        found = [_forecast_fold((samples, settings, pool), split) for split in splits]
    forecast = np.full_like(samples.change, np.nan)
    for (_, rows), change in zip(splits, found, strict=True):
        forecast[rows] = change
    return forecast


def _forecast_fold(shared: tuple[Samples, StudySettings, Pool], split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    (samples, settings, pool), (training, held_out) = shared, split
    model = BoostedHistory(settings)
    model.refit(samples.take(training), pool)
    return model.predict(samples.take(held_out), pool)


def selected_names(selection: pd.DataFrame) -> dict[str, list[str]]:
    return {quantity: selection.loc[selection["target"] == quantity, "factor"].tolist() for quantity in QUANTITIES}


def error_selector(
    samples: Samples, factors: pd.DataFrame, quantity: str, settings: StudySettings, pool: Pool
) -> Selector:
    """A selector whose target is the held-out error in one quantity, at the lead nearest `selection_lead`.

    Errors are east and true north, as the winds that would explain them are.
    """
    lead = np.abs(np.array(samples.leads) - settings.selection_lead).argmin()
    hours = samples.fixes["time"].to_numpy("datetime64[h]").astype(int)
    rows = samples.take(samples.fixes.index.isin(factors.index) & (hours % settings.thin_hours == 0))
    misses = ((rows.change - rows.guidance[HISTORY_MODEL]) * rows.mirror)[:, lead, QUANTITIES[quantity]]
    storms, scaling = rows.fixes["storm_id"].to_numpy(), settings.selection.scaling
    sample = sample_table(factors.loc[rows.fixes.index], misses, storms, scaling, settings.seed, rows.history[CONTEXT])
    return Selector(sample, settings.selection, pool, settings.seed)


def with_environment(
    samples: Samples, history: History, factors: pd.DataFrame, selected: dict[str, list[str]]
) -> Samples:
    """Attach the selected factors. The track also gets their tendencies, which tell how the flow is changing."""
    rows, environment = samples.fixes.index, {}
    for quantity, names in selected.items():
        now = factors.reindex(index=rows, columns=names)
        if quantity == "track":
            earlier = factors.reindex(index=history.rows_at(-_TENDENCY_HOURS)[rows], columns=names).to_numpy()
            now = pd.concat([now, (now - earlier).add_suffix(f" ({_TENDENCY_HOURS} h change)")], axis=1)
        environment[quantity] = now
    live = samples.as_if_live and replace(samples.as_if_live, environment=environment)
    return replace(samples, environment=environment, as_if_live=live)
