"""The experiment of Gu et al. (2011): the first 1,000 samples near China train, and the next 200 test."""

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.climatology import CLIMATOLOGY_HOURS, Climatology
from eyewall.factors.history import History
from eyewall.models.linear import apply_ridge, fit_ridge
from eyewall.models.samples import Samples
from eyewall.models.svr.estimator import GeneticSVR
from eyewall.models.svr.model import PAPER_FACTORS
from eyewall.settings.models import SvrSettings
from eyewall.verification.cases import is_synoptic, observed_change

_LEADS = (12, 24, 48)
_TRAINING_ROWS, _TEST_ROWS = 1000, 200
_REGION = {"lon": (115, 140), "lat": (15, 35)}
_GRID = {"lon": (115, 124.99), "lat": (20, 34.99)}
_CELL_SAMPLES = 5


def svr_study(
    samples: Samples, history: History, seasons: np.ndarray, settings: SvrSettings, seed: int, pool: Pool
) -> dict[str, pd.DataFrame]:
    """`samples` are all the fixes, and `seasons` marks those that the experiment may use."""
    fixes, wind = history.fixes, np.append(history.now.wind, np.nan)
    recorded = np.all([~np.isnan(wind[history.rows_at(-hours)]) for hours in (0, 6, 12, 18)], axis=0)
    usable = seasons & is_synoptic(fixes) & _inside(fixes, _REGION) & recorded
    scores, fitness, forecasts = [], [], []
    for lead in _LEADS:
        outcome = wind[history.rows_at(lead)]
        rows = fixes[usable & ~np.isnan(outcome)].sort_values(["season", "storm_id", "time"]).index.to_numpy()
        if len(rows) < _TRAINING_ROWS + _TEST_ROWS:
            raise InputError(f"the GA-SVM study needs 1,200 samples within 115-140E, 15-35N, and has {len(rows)}")
        training, test = rows[:_TRAINING_ROWS], rows[_TRAINING_ROWS:]
        inputs = _factors(samples, history, seasons & (fixes.index <= training.max())).to_numpy(float)
        svr = GeneticSVR(settings, pool=pool, random_state=seed).fit(inputs[training], outcome[training])
        screened = inputs[:, svr.scaling_.emphasis > 0]
        line = fit_ridge(screened[training], outcome[training, None], 1e-9)
        predicted = {"ga-svr": svr.predict(inputs[test]), "least squares": apply_ridge(screened[test], line)[:, 0]}
        for model, values in predicted.items():
            misses = np.abs(values - outcome[test])
            errors = {"mae_next_200": misses[:_TEST_ROWS].mean(), "mae_all_later": misses.mean()}
            chosen = svr.parameters_._asdict() if model == "ga-svr" else {}
            scores.append({"model": model, "lead": lead, "samples": len(rows), **errors, **chosen})
        fitness.append(svr.history_.assign(lead=lead))
        forecasts.append(pd.DataFrame({"lead": lead, "observed": outcome[test], **predicted})[:_TEST_ROWS])
    tables = pd.DataFrame(scores), pd.concat(fitness), pd.concat(forecasts)
    return dict(zip(("svr_study", "svr_study_fitness", "svr_study_forecasts"), tables, strict=True))


def _factors(samples: Samples, history: History, earlier: np.ndarray) -> pd.DataFrame:
    """The paper's 30, with a climatology of the training storms. A fix off its grid takes the nearest cell."""
    fixes = history.fixes
    teaches = earlier & _inside(fixes, _GRID) & is_synoptic(fixes)
    climatology = Climatology.fit(fixes[teaches], observed_change(history, CLIMATOLOGY_HOURS)[teaches], _CELL_SAMPLES)
    climate = climatology.factors(fixes.assign(**{name: fixes[name].clip(*ends) for name, ends in _GRID.items()}))
    return samples.history.assign(**climate)[PAPER_FACTORS].fillna(0)


def _inside(fixes: pd.DataFrame, box: dict) -> np.ndarray:
    return np.all([fixes[name].between(*ends) for name, ends in box.items()], axis=0)
