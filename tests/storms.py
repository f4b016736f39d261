"""Generated storms and factors, small enough for any test to train on."""

import numpy as np
import pandas as pd

from eyewall.cli.main import main
from eyewall.geodesy import displace
from eyewall.tables import KNOT_MS, TRACK_COLUMNS, write_parquet

QUICK = """
leads = [12, 24, 48]
count = 3
validation_seasons = 2

[xgboost]
rounds = 10

[ga_svr]
landmarks = 50
exact_rows = 0
search = { population = 8, generations = 2 }

[attention]
members = 2
epochs = 1
units = 4
dense_units = 8
batch_rows = 32
pretrain = false

[selection.elimination]
rounds = 5
"""


def eyewall(*arguments):
    """The command's exit code."""
    return main([*map(str, arguments)])


def _red_noise(random, steps, memory=0.85):
    noise = random.normal(size=steps)
    for step in range(1, steps):
        noise[step] = memory * noise[step - 1] + np.sqrt(1 - memory**2) * noise[step]
    return noise


def _storm(random, storm_id, start, lat, lon, steps):
    """`steering` moves the storm east and `shear` weakens it, in the 6 h after each fix. `noise_*` do nothing."""
    steering, shear, drift = (_red_noise(random, steps, 0.7) for _ in range(3))
    path, wind = [(lat + np.sign(lat) * random.normal(0, 2), lon + random.normal(0, 4))], [random.uniform(15, 35)]
    for step in range(steps - 1):
        east, poleward = -90 + 5 * step + 60 * steering[step], 40 + 15 * drift[step]
        path.append(displace(*path[-1], east, poleward * np.sign(lat)))
        wind.append(np.clip(wind[-1] + 2.5 - 0.2 * step - 3 * shear[step] + random.normal(0, 0.5), 10, 75))
    table = pd.DataFrame(np.array(path).round(1), columns=["lat", "lon"]).assign(
        storm_id=storm_id, time=pd.date_range(start, periods=steps, freq="6h", unit="us"), wind=np.round(wind)
    )
    noise = {f"noise_{number}": _red_noise(random, steps) for number in range(6)}
    return table.assign(pressure=1015 - 1.5 * table["wind"], steering=steering, shear=shear, **noise)


def make_storms(seasons=range(2001, 2009), per_season=8, steps=24, lat=14, lon=145, basin="WP", seed=0):
    """Fixes in the columns of tracks.parquet, and a table of factors by storm and time. Storms overlap in time."""
    random, storms = np.random.default_rng(seed), []
    for season in seasons:
        first = pd.Timestamp(season, 7 if lat > 0 else 1, 10)
        for number in range(per_season):
            start = first + pd.Timedelta(days=4 * number % 161)
            storm = _storm(random, f"S{season}-{number:02}", start, lat, lon, steps)
            storms.append(storm.assign(name=f"Storm {number}", basin=basin, season=season, status="TS"))
    table = pd.concat(storms, ignore_index=True)
    return table[TRACK_COLUMNS], table.drop(columns=set(TRACK_COLUMNS) - {"storm_id", "time"})


def write_study(folder, fixes, factors=None):
    """Write the inputs of a quick run and return its arguments."""
    folder.mkdir(parents=True, exist_ok=True)
    write_parquet(fixes, folder / "tracks.parquet", {"wind_averaging_minutes": 1})
    (folder / "quick.toml").write_text(QUICK)
    arguments = ["--tracks", folder / "tracks.parquet", "--config", folder / "quick.toml"]
    if factors is not None:
        write_parquet(factors, folder / "factors.parquet")
        arguments += ["--factors", folder / "factors.parquet"]
    return [*map(str, arguments)]


def one_storm(lat, lon, wind=30.0, hours=None, storm_id="A", start="2020-08-01", status="TS"):
    """Six-hourly fixes, unless `hours` says otherwise."""
    hours = 6 * np.arange(len(lat)) if hours is None else np.array(hours)
    time = np.datetime64(start, "us") + hours.astype("m8[h]")
    columns = {"storm_id": storm_id, "name": None, "basin": "WP", "season": pd.Timestamp(start).year, "time": time}
    columns |= {"lat": np.array(lat, float), "lon": lon, "wind": wind, "pressure": 980.0, "status": status}
    return pd.DataFrame(columns)


def write_carq(path, fixes, revised=lambda cycle, fix: fix):
    lines = []
    for at, cycle in enumerate(fixes["time"]):
        for fix in fixes[max(at - 4, 0) : at + 1].itertuples():
            fix, lead = revised(cycle, fix), (fix.time - cycle) // pd.Timedelta(hours=1)
            place = f"{fix.lat * 10:3.0f}N, {fix.lon * 10:4.0f}E, {fix.wind / KNOT_MS:3.0f}"
            lines.append(
                f"WP, 07, {cycle:%Y%m%d%H}, 01, CARQ, {lead:3}, {place}, {fix.pressure * (lead == 0):4.0f}, TS,\n"
            )
    path.write_text("".join(lines))
    return path
