"""Verifying up to a million forecasts, beside a pandas loop over storms that gives only the mean errors.

python -m benchmarks.verification

Ours also splits track errors along and across, resamples storms for its intervals, and makes the break-downs.
"""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measure import peak_gb, report, seconds
from eyewall.factors.history import History
from eyewall.formats.tracks import read_tracks
from eyewall.geodesy import distance_km
from eyewall.settings.tracks import TracksSettings
from eyewall.tables import TROPICAL_STATUSES
from eyewall.verification.cases import is_synoptic
from eyewall.verification.errors import case_errors
from eyewall.verification.scores import break_down, mark_shared, score

LEADS = [12, 24, 36, 48, 72]


def make_forecasts(fixes: pd.DataFrame, count: int) -> pd.DataFrame:
    starts = fixes.loc[is_synoptic(fixes), ["storm_id", "time", "lat", "lon", "wind"]].tail(count // (2 * len(LEADS)))
    table = starts.merge(pd.DataFrame({"lead": LEADS}), "cross").merge(pd.DataFrame({"model": ["A", "B"]}), "cross")
    table[["lat", "lon", "wind"]] += np.random.default_rng(0).normal(size=(len(table), 3))
    return table.astype({"model": "category", "storm_id": "category"})


def ours(forecasts: pd.DataFrame, fixes: pd.DataFrame) -> pd.DataFrame:
    errors = mark_shared(case_errors(forecasts, History(fixes)))
    break_down(errors)
    return score(errors, "A")


def by_storm(forecasts: pd.DataFrame, fixes: pd.DataFrame) -> pd.DataFrame:
    tracks, errors = fixes[fixes["status"].isna() | fixes["status"].isin(TROPICAL_STATUSES)].groupby("storm_id"), []
    for storm, own in forecasts.groupby("storm_id", observed=True):
        if storm in tracks.groups:
            track = tracks.get_group(storm)[["time", "lat", "lon", "wind"]]
            own = own[own["time"].isin(track["time"])].assign(valid=own["time"] + pd.to_timedelta(own["lead"], "h"))
            own = own.dropna(subset="lat").merge(track, left_on="valid", right_on="time", suffixes=("", "_best"))
            own = own[own.groupby(["time", "lead"])["model"].transform("size") == 2]
            track_km = distance_km(own["lat"], own["lon"], own["lat_best"], own["lon_best"])
            errors.append(
                own[["model", "lead"]].assign(track_km=track_km, wind_mae=(own["wind"] - own["wind_best"]).abs())
            )
    return pd.concat(errors).groupby(["model", "lead"], observed=True).mean()


def main() -> None:
    everywhere = read_tracks(TracksSettings(basin=["all"])).fixes
    for count in (100_000, 1_000_000):
        forecasts = make_forecasts(everywhere, count)
        fixes = everywhere[everywhere["storm_id"].isin(forecasts["storm_id"])]
        scores, taken, gb = ours(forecasts, fixes), seconds(partial(ours, forecasts, fixes), 3), peak_gb()
        plain = []
        theirs = seconds(lambda plain=plain, tables=(forecasts, fixes): plain.append(by_storm(*tables)))
        np.testing.assert_allclose(scores[["track_km", "wind_mae"]], plain[0])
        report(f"Verifying {len(forecasts):,} forecasts", taken, "pandas, storm by storm", theirs, gb)


if __name__ == "__main__":
    main()
