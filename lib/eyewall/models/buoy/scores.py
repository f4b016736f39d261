"""Scores of buoy forecasts."""

import numpy as np
import pandas as pd

from eyewall.selection.recurrence_states import paired_correlation


def with_observed(forecasts: pd.DataFrame, target: pd.Series) -> pd.DataFrame:
    valid = forecasts["time"] + pd.to_timedelta(forecasts["lead"], "h")
    return forecasts.assign(observed=target.reindex(valid).to_numpy())


def score(forecasts: pd.DataFrame) -> pd.DataFrame:
    """By lead and model. Skill is 1 - RMSE / persistence's RMSE, and `coverage` the share inside the interval."""
    rows = []
    for (lead, model), own in forecasts.dropna(subset="observed").groupby(["lead", "model"], sort=False):
        value, observed = own["value"].to_numpy(), own["observed"].to_numpy()
        inside = own["observed"].between(own["low"], own["high"]).where(own["low"].notna()).astype(float)
        errors = {"rmse": np.sqrt(np.mean((value - observed) ** 2)), "mae": np.mean(np.abs(value - observed))}
        others = {"correlation": paired_correlation(value, observed), "coverage": inside.mean()}
        rows.append({"model": model, "lead": lead, "n": len(own), **errors, **others})
    scores = pd.DataFrame(rows).sort_values("lead", kind="stable", ignore_index=True)
    reference = scores["lead"].map(scores.query("model == 'persistence' and rmse > 0").set_index("lead")["rmse"])
    scores.insert(6, "skill", 1 - scores["rmse"] / reference)
    return scores
