"""Factors from grids, against selecting and averaging each fix's box with xarray. One core each.

    python -m benchmarks.reanalysis [CASE...]

The first run of a case writes its generated grids into out/benchmark-grids: up to 4 GB.
"""

import sys
import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas as pd
import xarray as xr
from threadpoolctl import threadpool_limits

from benchmarks.measure import ROOT, peak_gb, report, seconds
from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.factors.reanalysis.extract import Extraction
from eyewall.formats.tracks import read_tracks
from eyewall.geodesy import bearing_degrees, distance_km
from eyewall.settings.factors import GridInput

LEVELS = [1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30, 20, 10]
# units, levels, mean as a function of pressure, spread, and the precision that NCEP keeps
VARIABLES = {
    "uwnd": ("m/s", 17, lambda p: 0, 10, 0.01),
    "vwnd": ("m/s", 17, lambda p: 0, 8, 0.01),
    "hgt": ("m", 17, lambda p: 8470 * np.log(1010 / p), 40, 0.25),
    "air": ("degK", 17, lambda p: max(300 * (p / 1000) ** 0.19, 198), 1, 0.01),
    "omega": ("Pascal/s", 12, lambda p: 0, 0.1, 1e-4),
    "shum": ("kg/kg", 8, lambda p: 0.017 * (p / 1000) ** 3, 1e-4, 1e-6),
    "slp": ("Pascals", 0, lambda p: 101000, 400, 2.5),
    "sst": ("degC", 0, lambda p: 28, 1, 0.01),
}
YEAR, DAYS = ("2018-01-01", "2018-12-31 18:00"), ("2018-09-11", "2018-09-13 18:00")
# job, spacing, dates, levels, whether deflated, and the stride of the time steps on which the peer is timed
CASES = {
    "ncep": ("a year of 2.5 degree grids, deflated", 2.5, YEAR, 17, True, 50),
    "packed": ("three days of 0.25 degree grids, packed", 0.25, DAYS, 12, False, 3),
    "deflated": ("three days of 0.25 degree grids, deflated", 0.25, DAYS, 12, True, 12),
}


def write_grids(folder: Path, spacing: float, times: pd.DatetimeIndex, most_levels: int, deflated: bool) -> None:
    """A global file per variable. Each level repeats one slab, which no reader can know."""
    folder.mkdir(parents=True)
    lat, lon, random = np.arange(90, -90.1, -spacing), np.arange(0, 360, spacing), np.random.default_rng(0)
    for name, (units, count, mean, spread, precision) in VARIABLES.items():
        path, levels = folder / f"{name}.nc", LEVELS[: min(count, most_levels)]
        axes = {
            "time": (np.arange(len(times)) * 6, f"hours since {times[0]}"),
            **({"level": (levels, "millibar")} if levels else {}),
            "lat": (lat, "degrees_north"),
            "lon": (lon, "degrees_east"),
        }
        slabs = []
        for level in levels or [0]:
            waves = np.sin(np.radians(5 * lon) + level) * np.cos(np.radians(7 * lat))[:, None]
            slabs.append(mean(level) + spread * (waves + random.normal(0, 0.04 * spacing, waves.shape)))
        with netCDF4.Dataset(path, "w", format="NETCDF4" if deflated else "NETCDF3_64BIT_OFFSET") as dataset:
            dataset.set_fill_off()
            for axis, (values, unit) in axes.items():
                dataset.createDimension(axis, len(values))
                dataset.createVariable(axis, "f4", (axis,)).units = unit
            chunk = [*[1] * (len(axes) - 2), len(lat), len(lon)]
            storage = {"zlib": True, "complevel": 2, "chunksizes": chunk} if deflated else {}
            variable = dataset.createVariable(name, "f4" if deflated else "i2", tuple(axes), **storage)
            variable.units = units
            if not deflated:
                low, high = np.min(slabs), np.max(slabs)
                variable.setncatts({"scale_factor": (high - low) / 65000, "add_offset": (high + low) / 2})
                variable.set_auto_scale(False)
                packed = np.rint((np.squeeze(slabs) - variable.add_offset) / variable.scale_factor).astype("i2")
                for step in range(len(times)):
                    variable[step] = packed
            for axis, (values, _) in axes.items():
                dataset[axis][:] = values
        if deflated:
            with h5py.File(path, "a") as file:
                rounded = [(np.round(slab / precision) * precision).astype("f4") for slab in slabs]
                chunks = [zlib.compress(slab.reshape(-1, 1).view("u1").T.tobytes(), 2) for slab in rounded]
                for step, level in np.ndindex(len(times), len(chunks)):
                    file[name].id.write_direct_chunk((step, level, 0, 0) if levels else (step, 0, 0), chunks[level])


def ours(folder: Path, fixes: pd.DataFrame) -> pd.DataFrame:
    history = History(fixes)
    return Extraction(history, GridInput(out=folder, grids=folder), Pool(1)).run(history.fixes[[]]).table


def with_xarray(variables: list[xr.DataArray], fixes: pd.DataFrame, stacked: bool) -> list[xr.DataArray]:
    """The area means alone: one weighted mean per region or, `stacked`, one for all six."""
    means, lon = [], variables[0].lon.to_numpy()
    for fix in fixes.itertuples():
        near = lon[abs((lon - fix.lon + 180) % 360 - 180) <= 7.5 / np.cos(np.radians(fix.lat))]
        across = slice(near[0], near[-1]) if np.ptp(near) < 180 else near
        boxes = [v.sel(time=fix.time, lat=slice(fix.lat + 7.5, fix.lat - 7.5), lon=across).load() for v in variables]
        place = fix.lat, fix.lon, boxes[0].lat.to_numpy()[:, None], near
        distance, quadrant = distance_km(*place), bearing_degrees(*place) % 360 // 90
        ring = (distance > 200) & (distance <= 800)
        regions = np.array([distance <= 200, ring, *(ring & (quadrant == side) for side in range(4))])
        weights = xr.DataArray(regions * np.cos(np.radians(place[2])), dims=("region", "lat", "lon"))
        means += [box.weighted(w).mean(("lat", "lon")) for w in ([weights] if stacked else weights) for box in boxes]
    return means


def measure(folder: Path, case: str) -> None:
    job, spacing, dates, levels, deflated, peer_stride = CASES[case]
    times = pd.date_range(*dates, freq="6h")
    if not folder.exists():
        write_grids(folder, spacing, times, levels, deflated)
    stored = folder.with_suffix(".parquet")  # so that reading the tracks stays out of the peak memory of later runs
    if not stored.exists():
        fixes = read_tracks(GridInput(out=folder, basin="all")).fixes
        fixes[fixes.time.isin(times)].sort_values("time").to_parquet(stored)
    fixes = pd.read_parquet(stored)
    shape = ours(folder, fixes[:1]).shape  # loads the compiled kernels
    taken = seconds(lambda: ours(folder, fixes), 1 if deflated else 3)  # a short run would time the disk, not the code
    job, gb = f"{shape[1]} factors for {len(fixes):,} fixes from {job}", peak_gb()
    # Whole time steps, so that the peer gains from its chunk cache as it would over all the fixes, and no more.
    some = fixes[fixes.time.isin(fixes.time.unique()[::peer_stride])]
    for stacked, peer in {False: "xarray, a mean per region", True: "xarray, regions stacked"}.items():
        with ExitStack() as files:
            variables = [files.enter_context(xr.open_dataset(folder / f"{name}.nc"))[name] for name in VARIABLES]
            with_xarray(variables, fixes[-1:], stacked)
            theirs = seconds(partial(with_xarray, variables, some, stacked)) * len(fixes) / len(some)
        report(job, taken, f"{peer} (scaled from {len(some)} fixes)", theirs, gb)


if __name__ == "__main__":
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or CASES:
            measure(ROOT / "out/benchmark-grids" / chosen, chosen)
