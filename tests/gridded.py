"""Small generated grids, and the factors that they give."""

from types import SimpleNamespace

import eccodes
import numpy as np
import pandas as pd
import xarray as xr

from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.factors.reanalysis.extract import Extraction
from eyewall.settings.factors import GridInput

START = pd.Timestamp("2020-08-01")
UNITS = {"uwnd": "m/s", "vwnd": "m/s", "hgt": "m", "air": "degK", "shum": "kg/kg", "rhum": "%", "omega": "Pascal/s"}
SURFACE_UNITS = {"slp": "Pascals", "sst": "degC"}
_GRIB_NAMES = {"uwnd": "u", "vwnd": "v", "hgt": "gh", "air": "t", "shum": "q", "omega": "w", "slp": "msl", "sst": "sst"}


def analyses(formulas, hours=(0,), levels=(850, 500, 200), spacing=2.5, lat=(90, -90), lon=(0, 360), start=START):
    """A dataset in NCEP's conventions. Each formula takes an object with `hour`, `level`, `lat` and `lon`."""
    axes = {
        "time": start + pd.to_timedelta(list(hours), "h"),
        "level": ("level", np.array(levels, "f4"), {"units": "millibar"}),
        "lat": ("lat", np.arange(lat[0], lat[1] - spacing / 2, -spacing), {"units": "degrees_north"}),
        "lon": ("lon", np.arange(*lon, spacing), {"units": "degrees_east"}),
    }
    dataset = xr.Dataset(coords=axes)
    hour, level, y, x = np.meshgrid(hours, levels, dataset.lat, dataset.lon, indexing="ij", sparse=True)
    at = SimpleNamespace(hour=hour, level=level, lat=y, lon=x)
    for name, formula in formulas.items():
        values = np.broadcast_to(formula(at), np.broadcast(hour, level, y, x).shape).astype("f4")
        if name in SURFACE_UNITS:
            dataset[name] = ("time", "lat", "lon"), values[:, 0], {"units": SURFACE_UNITS[name]}
        else:
            dataset[name] = tuple(axes), values, {"units": UNITS[name]}
    return dataset


def weather(**grid):
    """Every kind of variable, each differing along every axis."""

    def wave(at, phase):
        x, y = np.radians(at.lon), np.radians(at.lat)
        return np.sin(5 * x + phase + at.level / 300 + at.hour / 9) * np.cos(7 * y + phase) + np.sin(y)

    formulas = {
        "uwnd": lambda at: 10 * wave(at, 0),
        "vwnd": lambda at: 10 * wave(at, 1),
        "hgt": lambda at: 8470 * np.log(1000 / at.level) + 40 * wave(at, 2),
        "air": lambda at: 200 + at.level / 10 + wave(at, 3),
        "shum": lambda at: 0.005 + 0.002 * wave(at, 4),
        "omega": lambda at: 0.1 * wave(at, 5),
        "slp": lambda at: 101000 + 300 * wave(at, 6),
        "sst": lambda at: np.where((abs(at.lat - 23) < 3) & (abs(at.lon - 130) < 4), np.nan, 27 + wave(at, 7)),
    }
    return analyses(formulas, **grid)


def fixes_at(*places, start=START):
    """Fixes from (hour, lat, lon), each its own storm, or from (hour, lat, lon, storm)."""
    rows = [(*place, f"S{number:03}")[:4] for number, place in enumerate(places)]
    fixes = pd.DataFrame(rows, columns=["time", "lat", "lon", "storm_id"])
    return fixes.assign(time=(start + pd.to_timedelta(fixes.time, "h")).dt.as_unit("us"), wind=30.0, pressure=980.0)


def extract(grids, fixes, pool=None, **settings):
    history = History(fixes)
    extraction = Extraction(history, GridInput(out="unused", grids=grids, **settings), pool or Pool(1))
    return extraction.run(history.fixes[[]])


def save(dataset, path, **options):
    dataset.to_netcdf(path, **options)
    return path


def assert_same_factors(found, expected, tolerance=1e-4):
    """Equal to within a share of each factor's largest value, or of its kind's usual size if that is more."""
    assert list(found) == list(expected)
    usual = np.where(expected.columns.str.match("vorticity|divergence"), 1e-5, 1)
    scale = np.fmax(expected.abs().max(), usual)
    pd.testing.assert_frame_equal(found / scale, expected / scale, rtol=0, atol=tolerance)


def grib_messages(dataset, edition=2, by_column=False, repack=None, **keys):
    """The messages of a dataset made by `analyses`, as ecCodes handles."""
    lat, lon = dataset.lat.to_numpy(), dataset.lon.to_numpy()
    geometry = {
        "Ni": len(lon),
        "Nj": len(lat),
        "jScansPositively": int(lat[1] > lat[0]),
        "jPointsAreConsecutive": int(by_column),
        "latitudeOfFirstGridPointInDegrees": float(lat[0]),
        "latitudeOfLastGridPointInDegrees": float(lat[-1]),
        "longitudeOfFirstGridPointInDegrees": float(lon[0]),
        "longitudeOfLastGridPointInDegrees": float(lon[-1]),
        "iDirectionIncrementInDegrees": float(lon[1] - lon[0]),
        "jDirectionIncrementInDegrees": float(abs(lat[1] - lat[0])),
    }
    for step, time in enumerate(pd.to_datetime(dataset.time)):
        when = {"dataDate": int(f"{time:%Y%m%d}"), "dataTime": int(f"{time:%H%M}")}
        for index, level in enumerate(dataset.level.to_numpy()):
            for name, variable in dataset.items():
                upper = "level" in variable.dims
                if index and not upper:
                    continue
                message = eccodes.codes_grib_new_from_samples(f"regular_ll_{'pl' if upper else 'sfc'}_grib{edition}")
                what = {"shortName": _GRIB_NAMES[name], **({"level": int(level)} if upper else {})}
                values = variable.to_numpy()[(step, index) if upper else step].astype(float) + 273.15 * (name == "sst")
                packing = {"bitsPerValue": 24, "missingValue": 1e20, "bitmapPresent": int(np.isnan(values).any())}
                for key, value in (geometry | when | what | packing | keys).items():
                    eccodes.codes_set(message, key, value)
                eccodes.codes_set_values(message, np.nan_to_num(values.T if by_column else values, nan=1e20).ravel())
                if repack:  # after the values: ecCodes would take the sample's constant field to need no bits
                    eccodes.codes_set(message, "packingType", repack)
                yield message
                eccodes.codes_release(message)


def save_grib(dataset, path, **options):
    path.write_bytes(b"".join(map(eccodes.codes_get_message, grib_messages(dataset, **options))))
    return path
