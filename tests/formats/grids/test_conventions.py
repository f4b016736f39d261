"""The same weather gives the same factors, however it was saved."""

import eccodes
import numpy as np
import pytest
import xarray as xr

from tests.gridded import assert_same_factors, extract, fixes_at, grib_messages, save, save_grib, weather

FIXES = fixes_at(
    (0, 19.2, 132, "A"), (6, 20.1, 131.1, "A"), (6, 15.3, 179.6), (12, -17.2, -178.8), (12, 11, 0), (6, -22, -1.3)
)
WEATHER = weather(hours=(0, 6, 12), lat=(50, -50))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    table = extract([save(WEATHER, tmp_path_factory.mktemp("plain") / "plain.nc")], FIXES).table
    assert table.drop(columns=table.filter(like="sst")).notna().all(axis=None)
    return table


def relabel(dataset, name, values, units):
    return dataset.assign_coords({name: (name, np.asarray(values), {"units": units})})


def convert(dataset, **variables):
    """Rename variables, and change their units: old=(new, scale, offset, units)."""
    for old, (new, scale, offset, units) in variables.items():
        changed = (dataset[old].astype(float) * scale + offset).assign_attrs(units=units)
        dataset = dataset.drop_vars(old).assign({new: changed})
    return dataset


def era5(dataset):
    renamed = convert(
        dataset,
        uwnd=("u", 1, 0, "m s**-1"),
        vwnd=("v", 1, 0, "m s**-1"),
        hgt=("z", 9.80665, 0, "m**2 s**-2"),
        air=("t", 1, 0, "K"),
        shum=("q", 1, 0, "kg kg**-1"),
        omega=("w", 1, 0, "Pa s**-1"),
        slp=("msl", 1, 0, "Pa"),
        sst=("sst", 1, 273.15, "K"),
    )
    return renamed.rename(time="valid_time", level="pressure_level", lat="latitude", lon="longitude").assign_coords(
        number=0, expver=("valid_time", ["0001"] * 3)
    )


def centred(dataset):
    return relabel(dataset, "lon", (dataset.lon + 180) % 360 - 180, "degrees_east")


def two_releases(dataset):
    final = dataset.time < dataset.time[2]
    return xr.concat([dataset.where(final), dataset.where(~final)], "expver").transpose("time", "expver", ...)


def by_standard_name(dataset):
    dataset = dataset.rename(uwnd="var131")
    return dataset.assign(var131=dataset.var131.assign_attrs(standard_name="eastward_wind"))


def levels_in_names(dataset):
    winds = {f"UGRD_{level:g}mb": dataset.uwnd.sel(level=level, drop=True) for level in dataset.level.to_numpy()}
    return dataset.drop_vars("uwnd").assign(winds)


CONVENTIONS = {
    "latitude ascending": lambda d: d.sortby("lat"),
    "longitude from -180": lambda d: centred(d).sortby("lon"),
    "longitude that jumps": centred,
    "longitude descending": lambda d: d.sortby("lon", ascending=False),
    "longitude to 360": lambda d: xr.concat([d, relabel(d.isel(lon=[0]), "lon", [360.0], "degrees_east")], "lon"),
    "plev in Pa, rising": lambda d: relabel(d, "level", d.level * 100, "Pa").sortby("level").rename(level="plev"),
    "level without units": lambda d: d.assign_coords(level=d.level.to_numpy()),
    "time descending": lambda d: d.sortby("time", ascending=False),
    "dimensions reordered": lambda d: d.transpose("lon", "time", "lat", "level"),
    "era5": era5,
    "era5 with era5t": two_releases,
    "other units": lambda d: convert(
        d, uwnd=("ua", 3600 / 1852, 0, "knots"), air=("ta", 1, -273.15, "degC"), slp=("psl", 0.01, 0, "hPa")
    ),
    "standard name": by_standard_name,
    "levels in names": levels_in_names,
    "one member": lambda d: d.expand_dims(number=[0]),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_coordinate_conventions(name, expected, tmp_path):
    dataset = CONVENTIONS[name](WEATHER)
    chunked = {name: {"zlib": True, "complevel": 1} for name in dataset}
    assert_same_factors(extract([save(dataset, tmp_path / "a.nc", encoding=chunked)], FIXES).table, expected)
    assert_same_factors(extract([save(dataset, tmp_path / "b.nc")], FIXES).table, expected)


def chunks(*sizes, **filters):
    return lambda variable: {"chunksizes": sizes if variable.ndim == 4 else (sizes[0], *sizes[2:]), **filters}


LAYOUTS = {
    "classic": ({"format": "NETCDF3_CLASSIC"}, lambda variable: {}),
    "classic records": ({"format": "NETCDF3_64BIT", "unlimited_dims": ["time"]}, lambda variable: {}),
    "64-bit data": ({"format": "NETCDF3_64BIT_DATA", "engine": "netcdf4"}, lambda variable: {}),
    "slabs": ({}, chunks(1, 1, 41, 144, zlib=True, shuffle=False)),
    "uneven tiles": ({}, chunks(2, 2, 7, 50, zlib=True, shuffle=True)),
    "plain chunks": ({"unlimited_dims": ["time"]}, chunks(2, 3, 20, 20)),
    "checksums": ({}, chunks(1, 3, 41, 144, zlib=True, fletcher32=True)),
    "a fill value": ({}, lambda variable: {"_FillValue": -9.96921e36}),
    "a missing value": ({}, lambda variable: {"_FillValue": None, "missing_value": -999.0}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_on_disk(name, expected, tmp_path):
    options, encoding = LAYOUTS[name]
    path = save(WEATHER, tmp_path / "a.nc", encoding={key: encoding(WEATHER[key]) for key in WEATHER}, **options)
    assert_same_factors(extract([path], FIXES).table, expected, 0)
    some = extract([path], FIXES, reanalysis={"levels": [850, 200]}).table.filter(regex="_(850|200)_")
    assert_same_factors(some, expected.filter(regex="_(850|200)_"), 1e-6)


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT", "NETCDF4"])
def test_packed_integers(kind, expected, tmp_path):
    dataset, packing = WEATHER.copy(), {}
    for name, variable in WEATHER.items():
        low, high = float(variable.min()), float(variable.max())
        packing[name] = {"dtype": "i2", "scale_factor": (low - high) / 65000, "add_offset": (low + high) / 2}
        packing[name] |= {"_FillValue": -32767, "zlib": kind == "NETCDF4"}
        dataset[name] = variable.assign_attrs(valid_range=[low, high])  # in unpacked units, as NCEP writes it
    found = extract([save(dataset, tmp_path / "a.nc", format=kind, encoding=packing)], FIXES).table
    assert_same_factors(found, expected, 0.02)
    assert_same_factors(found.filter(regex="^(u|v|sst|slp)_"), expected.filter(regex="^(u|v|sst|slp)_"), 1e-3)


def test_a_file_for_each_variable_level_and_time(expected, tmp_path):
    for name, variable in WEATHER.items():
        save(variable.isel(time=[0, 1]), tmp_path / f"{name}.early.nc")
        late = variable.isel(time=2)
        for level in range(late.sizes.get("level", 1)):
            save(late.isel(level=level, missing_dims="ignore"), tmp_path / f"{name}.late.{level}.nc")
    assert_same_factors(extract([tmp_path], FIXES).table, expected, 1e-6)


def test_regions_that_overlap_and_cross_the_date_line(expected, tmp_path):
    save(centred(WEATHER.sel(lon=slice(150, 210))).sortby("lon"), tmp_path / "pacific.nc")
    save(WEATHER.sel(lon=slice(100, 182.5)), tmp_path / "asia.nc")
    save(WEATHER.sel(lon=(WEATHER.lon < 30) | (WEATHER.lon > 330)), tmp_path / "greenwich.nc")
    assert_same_factors(extract([tmp_path], FIXES).table, expected)


GRIBS = {
    "edition 1": lambda path: save_grib(WEATHER, path, edition=1),
    "edition 2": lambda path: save_grib(WEATHER, path),
    "northward from -180": lambda path: save_grib(centred(WEATHER).sortby(["lat", "lon"]), path, edition=1),
    "by column": lambda path: save_grib(WEATHER, path, by_column=True),
    "as GFS packs it": lambda path: save_grib(WEATHER, path, repack="grid_complex_spatial_differencing"),
}


@pytest.mark.parametrize("name", GRIBS)
def test_grib(name, expected, tmp_path):
    assert_same_factors(extract([GRIBS[name](tmp_path / "gfs.t00z.f000")], FIXES).table, expected, 1e-3)


def test_grib_with_several_fields_in_a_message(expected, tmp_path):
    path = tmp_path / "a.grb2"
    with path.open("wb") as file:
        for step in range(3):
            message = eccodes.codes_grib_multi_new()
            for field in grib_messages(WEATHER[["uwnd", "vwnd"]].isel(time=[step])):
                eccodes.codes_grib_multi_append(field, 4, message)
            eccodes.codes_grib_multi_write(message, file)
            eccodes.codes_grib_multi_release(message)
    assert path.read_bytes().count(b"GRIB") == 3
    found = extract([path], FIXES).table
    assert_same_factors(found, expected[found.columns])
    assert {"u_200_inner", "v_850_inner"} <= set(found)
