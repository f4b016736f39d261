"""Grids with wrong attributes, axes, keys or lengths give factors or an InputError, and nothing else."""

import random
import shutil

import eccodes
import netCDF4
import numpy as np
import pytest

from eyewall.errors import InputError
from tests.formats.test_fuzz import ROUNDS
from tests.gridded import extract, fixes_at, grib_messages, save, save_grib, weather

WEATHER = weather(hours=(0, 6), lat=(35, 5), lon=(120, 150))[["uwnd", "vwnd", "sst"]]
FIX = fixes_at((6, 20, 135))
ATTRIBUTES = ["units", "calendar", "scale_factor", "add_offset", "missing_value", "bounds", "coordinates"]
ATTRIBUTES += ["cell_methods", "standard_name", "forecast_time"]
ODD = ["", "none", "lat", "Pa", "degrees_east", "days since 0-0-0", "hours since 2020-08-01", "time: mean", 0, 1e300]
ODD += [np.nan, [1.0, 2.0]]
GRIB_KEYS = {"dataDate": [0, 20201345], "dataTime": [2500, 99], "Ni": [1, 7], "Nj": [1, 200], "level": [0]}
GRIB_KEYS |= {"latitudeOfLastGridPointInDegrees": [35, 80], "iScansNegatively": [1], "numberOfDataPoints": [3]}


def is_refused(path):
    try:
        extract([path], FIX)
    except InputError as error:
        assert path.name in str(error)
        return True
    return False


def damage_netcdf(path, rng):
    with netCDF4.Dataset(path, "a") as dataset:
        dataset.set_auto_maskandscale(False)
        variable, change = dataset[rng.choice(list(dataset.variables))], rng.random()
        if change < 0.6:
            variable.setncattr(rng.choice(ATTRIBUTES), rng.choice(ODD))
        elif change < 0.9:
            numbers = [0, -1, 2**31 - 1] + [np.nan, np.inf, 1e30] * (variable.dtype.kind == "f")
            variable[rng.choice([0, -1, slice(None)])] = rng.choice(numbers)
        elif "old" not in dataset.variables:
            name, attributes = variable.name, {"units": getattr(variable, "units", "")}
            dataset.renameVariable(name, "old")
            dataset.createVariable(name, "S1", variable.dimensions).setncatts(attributes)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_netcdf_with_odd_contents(kind, tmp_path):
    rng, refused = random.Random(0), 0
    classic = save(WEATHER, tmp_path / "clean.nc", format="NETCDF3_CLASSIC")
    for number in range(ROUNDS):
        path = shutil.copy(classic, tmp_path / f"{number}.nc")
        for _ in range(rng.randint(1, 3)):
            damage_netcdf(path, rng)
        refused += is_refused(copy_as(kind, path))
    assert 0 < refused < ROUNDS


def copy_as(kind, path):
    """Renaming a coordinate within a NetCDF-4 file is beyond the library, so the damage is done in the classic one."""
    target = path.with_suffix(".nc4")
    with netCDF4.Dataset(path) as source, netCDF4.Dataset(target, "w", format=kind) as copy:
        source.set_auto_maskandscale(False)
        for name, dimension in source.dimensions.items():
            copy.createDimension(name, len(dimension))
        for name, variable in source.variables.items():
            written = copy.createVariable(name, variable.dtype, variable.dimensions, zlib=True)
            written[...] = variable[...]
            written.setncatts({key: value for key, value in vars(variable).items() if key != "_FillValue"})
    return target


@pytest.mark.parametrize("edition", [1, 2])
def test_grib_with_odd_keys(edition, tmp_path):
    refused = []
    for key, value in ((key, value) for key, values in GRIB_KEYS.items() for value in values):
        path = tmp_path / f"{key}-{value}.grib"
        with path.open("wb") as file:
            for message in grib_messages(WEATHER, edition):
                try:
                    eccodes.codes_set(message, key, value)
                except eccodes.CodesInternalError:  # this edition can't hold it
                    continue
                file.write(eccodes.codes_get_message(message))
        refused.append(is_refused(path))
    assert any(refused)


def test_grib_with_a_wrong_length_in_any_section(tmp_path):
    whole, at = save_grib(WEATHER, tmp_path / "a.grib").read_bytes(), 16
    while whole[at : at + 4] != b"7777":
        for length in (0, 2**30):
            (tmp_path / "a.grib").write_bytes(whole[:at] + length.to_bytes(4) + whole[at + 4 :])
            assert is_refused(tmp_path / "a.grib")
        at += int.from_bytes(whole[at : at + 4])
