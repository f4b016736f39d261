import gzip

import netCDF4
import numpy as np
import pytest

from eyewall.errors import InputError
from tests.gridded import extract, fixes_at, save, save_grib, weather

WEATHER = weather(hours=(0, 6), lat=(40, 0), lon=(110, 160))
FIX = fixes_at((6, 20, 135))
WRITERS = {
    "classic": lambda path: save(WEATHER, path, format="NETCDF3_CLASSIC"),
    "records": lambda path: save(WEATHER, path, format="NETCDF3_64BIT", unlimited_dims=["time"]),
    "cdf5": lambda path: save(WEATHER, path, format="NETCDF3_64BIT_DATA", engine="netcdf4"),
    "netcdf4": lambda path: save(WEATHER, path),
    "grib": lambda path: save_grib(WEATHER, path),
}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("kept", [0.001, 0.5, 0.99])
def test_a_truncated_file_is_named(kind, kept, tmp_path):
    path = WRITERS[kind](tmp_path / "cut.nc")
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * kept) - 3])
    with pytest.raises(InputError, match=r"cut.nc: .*truncated"):
        extract([path], FIX)


@pytest.mark.parametrize("kind", ["classic", "records", "cdf5"])
def test_a_wrong_count_in_a_header_is_named(kind, tmp_path):
    path = WRITERS[kind](tmp_path / "a.nc")
    whole = path.read_bytes()
    count = whole.index(b"degrees_north") - 4  # the length of this text
    path.write_bytes(whole[:count] + (2**31 - 2**24).to_bytes(4) + whole[count + 4 :])
    with pytest.raises(InputError, match=r"a.nc: .*does not hold what its header says"):
        extract([path], FIX)


def test_a_damaged_chunk_is_named(tmp_path):
    path = save(WEATHER[["uwnd"]], tmp_path / "a.nc", encoding={"uwnd": {"zlib": True}})
    whole = path.read_bytes()
    start = whole.index(b"\x78\x5e") + 100
    path.write_bytes(whole[:start] + bytes(200) + whole[start + 200 :])
    with pytest.raises(InputError, match=r"a.nc: variable 'uwnd' is damaged"):
        extract([path], FIX)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"<html>404</html>", "not a NetCDF or GRIB"), (gzip.compress(b"CDF"), "unpack it")],
    ids=["empty", "html", "gzip"],
)
def test_a_failed_download_in_a_folder_is_named(content, cause, tmp_path):
    save(WEATHER, tmp_path / "good.nc")
    (tmp_path / "uwnd.2020.nc").write_bytes(content)
    with pytest.raises(InputError, match=f"uwnd.2020.nc: .*{cause}"):
        extract([tmp_path], FIX)


def test_what_else_lies_in_a_folder_is_noted(tmp_path):
    save(WEATHER, tmp_path / "good.nc")
    save(WEATHER[["uwnd"]].isel(level=0, drop=True), tmp_path / "uwnd.sig995.nc")
    save(WEATHER[["vwnd"]].expand_dims(number=2), tmp_path / "members.nc")
    (tmp_path / "README.txt").write_text("GRIB and NetCDF files")
    notes = " ".join(extract([tmp_path], FIX).notes)
    assert "README.txt: not NetCDF or GRIB" in notes
    assert "uwnd.sig995.nc: not on pressure levels" in notes
    assert "members.nc: an extra dimension 'number'" in notes


def test_a_unit_is_never_guessed(tmp_path):
    with pytest.raises(InputError, match="'hgt' has no units"):
        extract([save(WEATHER.assign(hgt=WEATHER.hgt.drop_attrs(deep=False)), tmp_path / "a.nc")], FIX)
    rising = WEATHER[["omega"]].rename(omega="w")
    rising.w.attrs["units"] = "m/s"
    with pytest.raises(InputError, match=r"'m/s' is no unit of vertical motion.*\(w\)"):
        extract([save(rising, tmp_path / "b.nc")], FIX)


def test_steps_that_were_never_written_are_null(tmp_path):
    path = save(WEATHER[["uwnd"]], tmp_path / "a.nc")
    with netCDF4.Dataset(path, "a") as dataset:
        late = dataset.createVariable("vwnd", "f4", dataset["uwnd"].dimensions, zlib=True, chunksizes=(1, 2, 9, 9))
        late.units, late[0] = "m/s", 4
    found = extract([path], fixes_at((0, 20, 135), (6, 20, 135))).table
    np.testing.assert_allclose(found.v_200_ring, [4, np.nan])
