"""Generated six-hourly grids steer generated storms, and `run --grids` finds that out."""

import json

import numpy as np
import pandas as pd
import xarray as xr

from eyewall.cli.main import main
from eyewall.geodesy import displace, displacement_km
from eyewall.tables import TRACK_COLUMNS, write_parquet
from tests.gridded import analyses, save

STEPS = 20
MASS = np.array([175, 325, 150]) / 650  # the shares of 850, 500 and 200 hPa in the deep layer


def wandering(random, spread, *shape):
    """Complex red noise along the first axis."""
    noise = spread * (random.normal(size=(STEPS, *shape)) + 1j * random.normal(size=(STEPS, *shape)))
    for step in range(1, STEPS):
        noise[step] = 0.93 * noise[step - 1] + np.sqrt(1 - 0.93**2) * noise[step]
    return noise


def steered_storm(random, start):
    """A storm that drifts with the deep-layer mean wind, fixed to within 60 km, and the grids that hold its vortex."""
    flow = wandering(random, 4, 3)
    path = [(22.0, 140.0)]
    for drift in (flow @ MASS * 21.6)[:-1]:
        path.append(displace(*path[-1], drift.real, drift.imag))
    lat, lon = np.array(path).T

    def wind(at):
        east, north = displacement_km(lat[:, None, None, None], lon[:, None, None, None], at.lat, at.lon)
        away = east + 1j * north
        return flow[..., None, None] + 40j * away * 120 / np.maximum(abs(away), 120) ** 2

    warmth = wandering(random, 2, 3).real[..., None, None]
    formulas = {"uwnd": lambda at: wind(at).real, "vwnd": lambda at: wind(at).imag, "air": lambda at: 260 + warmth}
    grids = analyses(formulas, range(0, 6 * STEPS, 6), lat=(50, -5), lon=(110, 170), start=start)
    seen_lat, seen_lon = displace(lat, lon, *random.normal(0, 60, (2, STEPS)))
    fixes = pd.DataFrame({"time": grids.time, "lat": seen_lat, "lon": seen_lon, "wind": random.normal(30, 3, STEPS)})
    labels = {"storm_id": f"{start:%Y%m%d}", "name": None, "basin": "WP", "season": start.year, "status": "TS"}
    return fixes.assign(pressure=985.0, **labels)[TRACK_COLUMNS], grids


def test_steering_is_selected_and_beats_history(tmp_path):
    random, tracks = np.random.default_rng(0), []
    (tmp_path / "grids").mkdir()
    for season in range(2001, 2009):
        starts = pd.date_range(f"{season}-06-01", periods=12, freq="10D")
        fixes, grids = zip(*(steered_storm(random, start) for start in starts), strict=True)
        save(xr.concat(grids, "time"), tmp_path / "grids" / f"{season}.nc")
        tracks += fixes
    write_parquet(pd.concat(tracks), tmp_path / "tracks.parquet", {"wind_averaging_minutes": 1})
    options = "--train-from 2001 --test-from 2007 --validation-seasons 2 --leads 24 --count 4"
    options += " --models xgboost,xgboost-history"
    paths = ["--tracks", tmp_path / "tracks.parquet", "--grids", tmp_path / "grids", "--out", tmp_path / "run"]
    assert main(["run", *options.split(), *map(str, paths)]) == 0

    first, second = pd.read_parquet(tmp_path / "run/selection.parquet").query("target == 'track'").factor[:2]
    assert {first.replace("poleward", "v"), second.replace("poleward", "v")} == {"steering_deep_u", "steering_deep_v"}
    error = pd.read_parquet(tmp_path / "run/scores.parquet").set_index(["model", "lead"]).track_km
    assert (error["xgboost"] < 0.85 * error["xgboost-history"]).all()

    def resumed(*more):
        assert main(["run", *options.split(), *map(str, paths), *more]) == 0
        return json.loads((tmp_path / "run/run.json").read_text())["resumed"]

    factors = pd.read_parquet(tmp_path / "run/factors.parquet")
    assert resumed("--seed", "1") == ["grid factors"]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "run/factors.parquet"), factors)
    assert resumed("--set", "reanalysis.outer_km=700") == []
