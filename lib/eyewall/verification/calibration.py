"""Whether cones, intervals and probabilities mean what they say."""

import numpy as np
import pandas as pd

from eyewall.tables import KNOT_MS, UNCERTAINTY_COLUMNS

RAPID_HOURS = 24
RAPID_RISE_MS = 30 * KNOT_MS - 0.5  # winds are rounded: in whole m/s, 30 kt is a rise of 15
_BINS = 10


def calibrate(errors: pd.DataFrame, forecasts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Coverage and Brier scores by model and lead, and the reliability of rapid-intensification probabilities.

    Skill is against the event's frequency in these same cases, which no constant forecast can beat.
    """
    claims = forecasts.reindex(index=errors.index, columns=UNCERTAINTY_COLUMNS).astype(float)
    observed, change = errors["observed_wind"], errors["observed_wind_change"]
    in_cone = errors["track_km"] <= claims["cone_km"]
    in_interval = observed.between(claims["wind_low"], claims["wind_high"])
    cases = errors[["model", "lead"]].assign(
        cone_coverage=in_cone.astype(float).where((errors["track_km"] + claims["cone_km"]).notna()),
        wind_coverage=in_interval.astype(float).where((observed + claims["wind_low"]).notna()),
        probability=claims["ri_probability"].where((errors["lead"] == RAPID_HOURS) & change.notna()),
    )
    cases["event"] = (change >= RAPID_RISE_MS).astype(float).where(cases["probability"].notna())
    cases["ri_brier"] = (cases["probability"] - cases["event"]) ** 2
    grouped = cases.groupby(["model", "lead"], observed=True)
    table = grouped[["cone_coverage", "wind_coverage", "ri_brier"]].mean()
    rate = grouped["event"].mean()
    table["ri_brier_skill"] = 1 - table["ri_brier"] / (rate * (1 - rate)).replace(0, np.nan)
    table = table.assign(ri_cases=grouped["event"].count(), ri_events=grouped["event"].sum().astype(int))
    rapid = cases.dropna(subset="probability")
    bins = rapid.groupby(
        ["model", np.minimum(rapid["probability"] * _BINS, _BINS - 1).astype(int).rename("bin")], observed=True
    )
    reliability = bins.agg(n=("event", "size"), probability=("probability", "mean"), frequency=("event", "mean"))
    return table.reset_index().astype({"model": str}), reliability.reset_index().astype({"model": str})
