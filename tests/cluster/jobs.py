"""Small inputs for every job, large enough that each stage has a task for four workers."""

import numpy as np
import pandas as pd

from eyewall.tables import write_parquet
from tests.gridded import fixes_at, save, weather
from tests.storms import make_storms, write_study


def _options(*assignments):
    return [part for assignment in assignments for part in ("--set", assignment)]


def write_jobs(private, shared):
    """Each job's command and arguments, by its file's name. Only grids go where the workers can read."""
    random, (fixes, factors) = np.random.default_rng(0), make_storms()
    study = write_study(private, fixes, factors)

    wide = pd.DataFrame(random.normal(size=(1200, 130))).add_prefix("x")
    wide.assign(y=wide["x0"] ** 2 + wide.iloc[:, 1:9].sum(axis=1) / 2).to_parquet(private / "wide.parquet")

    fixes[["storm_id", "time"]].assign(VMAX=fixes["wind"] * 2, shear=factors["shear"], other=factors["noise_0"]).to_csv(
        private / "records.csv", index=False
    )

    hours = np.arange(900)
    light = np.sin(hours / 4) + random.normal(0, 0.2, len(hours))
    series = {"light": light, "salt": random.normal(size=len(hours)), "chl": np.roll(light, 3) + np.sin(hours / 40) + 5}
    pd.DataFrame({"time": pd.date_range("2020-05-01", periods=len(hours), freq="h"), **series}).to_csv(
        private / "buoy.csv", index=False
    )

    steps = range(0, 96, 6)
    places = [(hour, 12 + hour / 20, 130 + storm - hour / 9, f"S{storm}") for storm in range(25) for hour in steps]
    tracks = fixes_at(*places).assign(name=None, basin="WP", season=2020, status="TS")
    write_parquet(tracks, private / "gridded.parquet", {"wind_averaging_minutes": 1})
    grids = save(weather(hours=steps, lat=(45, -5), lon=(100, 180)), shared / "grids.nc")

    few_trees = _options("selection.elimination.rounds=3", "xgboost.rounds=3")
    return {
        "select_factors": [
            *["select", private / "wide.parquet", "--target", "y", "--method", "nx-hsic-clu", "--count", "3"],
            *_options("selection.elimination.rounds=3", "selection.nmi_threshold=0.02"),
        ],
        "mine_rules": [
            *["rules", private / "records.csv", "--test-from", "2007"],
            *_options("evolution.population=10", "evolution.generations=4"),
        ],
        "extract_factors": ["factors", "--tracks", private / "gridded.parquet", "--grids", grids],
        "compare_selectors": [
            *["compare", *study[:2], *study[4:], "--count", "2", "--methods", "pearson", "--method", "hsic"],
            *few_trees,
        ],
        "forecast_buoy": [
            *["buoy", private / "buoy.csv", "--target", "chl", "--leads", "1"],
            *_options("stack.window=8", "stack.folds=1", "stack.lstm.updates=5", "stack.lstm.units=2"),
        ],
        "pipeline": ["run", *study, "--leads", "12,24,36,48", *_options("attention.members=1")],
    }
