"""The real files give the counts that their README states."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.atcf import is_adeck, read_adeck
from eyewall.formats.factor_table import read_factor_table
from eyewall.formats.table import read_table
from eyewall.geodesy import distance_km
from eyewall.tables import KNOT_MS, write_parquet

ATLANTIC, PACIFIC = "hurdat2/hurdat2-1851-2024-040425.txt", "hurdat2/hurdat2-nepac-1949-2024-031725.txt"
NETCDF = "ibtracs/IBTrACS.last3years.v04r00.nc"
BEIJING = {"wind_unit": "m/s", "time_zone": "UTC+8"}


@pytest.fixture(scope="module")
def tracks(data):
    return data / "tracks"


@pytest.fixture(scope="module")
def cma(tracks, read):
    return read(tracks / "cma")


def off_grid(fixes):
    return (fixes["time"] != fixes["time"].dt.floor("6h")).sum()


@pytest.mark.parametrize(
    ("name", "options", "storms", "fixes"),
    [
        (ATLANTIC, {}, 1991, 55230),
        (PACIFIC, {}, 1242, 31539),
        ("bdeck/bwp1995", {}, 34, 1266),
        ("bdeck/bwp2018", {}, 36, 1083),
        ("bdeck/bsh2022", {}, 3, 134),
        ("bdeck/nhc", {}, 3, 159),
        ("jma", {}, 169, 6154),
        ("as_saved/CH1956BST.txt", {}, 38, 853),
        ("as_saved/CMA_1979pull_download.csv", {"wind_unit": "m/s", "coordinate_scale": 0.1}, 964, 25498),
        ("as_saved/201822.csv", BEIJING, 1, 105),
        ("as_saved/cleaned_data_2018.csv", BEIJING, 29, 1605),
        ("as_saved/Hinnamnor_rsmc_tokyo_track.csv", {}, 1, 67),
    ],
)
def test_counts(tracks, read, name, options, storms, fixes):
    found = read(tracks / name, **options).fixes
    assert (found["storm_id"].nunique(), len(found)) == (storms, fixes)


def test_cma_is_all_accounted_for(cma):
    fixes = cma.fixes
    assert cma.notes[0] == "CMA: 74 files, 2,469 headers (2,418 storms and 51 sub-centres), 71,705 rows."
    assert (fixes["storm_id"].nunique(), len(fixes)) == (2469, 71705)
    grades = fixes["status"].value_counts()[["DB", "TD", "TS", "STS", "TY", "STY", "SUPERTY", "EX"]]
    assert list(grades) == [8519, 17650, 11125, 11435, 9429, 4945, 3914, 4688]
    assert (fixes["wind"].isna().sum(), (fixes["wind"] > 85).sum(), off_grid(fixes)) == (5909, 69, 437)
    assert (fixes["time"].dt.year != fixes["season"]).sum() == 89
    assert fixes.duplicated(["storm_id", "time"]).sum() == 1
    assert "Kept both rows of 1 time" in cma.notes[1]


def test_cma_survives_our_own_parquet(cma, read, tmp_path):
    write_parquet(cma.fixes, tmp_path / "tracks.parquet", cma.metadata)
    pd.testing.assert_frame_equal(read(tmp_path / "tracks.parquet").fixes, cma.fixes, check_exact=True)


def test_cma_season_is_the_files_year(cma):
    headers = {int(path.name[2:6]): path.read_text().count("66666") for path in cma.files}
    assert cma.fixes.groupby("season")["storm_id"].nunique().to_dict() == headers


@pytest.mark.parametrize(("name", "expected"), [(ATLANTIC, (1056, 30946, 120, 57)), (PACIFIC, (118, 12795, 633, 0))])
def test_hurdat2_oddities(tracks, read, name, expected):
    """One Pacific pressure is 0, which is null too."""
    fixes = read(tracks / name).fixes
    text = (tracks / name).read_text()
    east = (fixes["lon"] > 0).sum() + text.count(" 180.0E") + text.count("  0.0E")
    assert (off_grid(fixes), fixes["pressure"].isna().sum(), east, fixes["wind"].isna().sum()) == expected


def test_jma_and_bdeck_oddities(tracks, read):
    jma, south = read(tracks / "jma").fixes, read(tracks / "bdeck/bsh2022").fixes
    assert (jma["wind"].isna().sum(), off_grid(jma)) == (2355, 438)
    assert south.groupby(["name", "season"]).size().to_dict() == {
        ("SETH", 2022): 39,
        ("CODY", 2022): 33,
        ("BATSIRAI", 2022): 62,
    }


@pytest.mark.parametrize(
    ("name", "counts", "left_out", "fixes"),
    [
        ("ibtracs/ibtracs.SA.list.v04r00.csv", "3 storms, 119 rows", "0 without a position from USA, 58 interp", 61),
        ("ibtracs/ibtracs.ACTIVE.list.v04r01.csv", "5 storms, 197 rows", "0 without a position from USA, 96 int", 101),
        (NETCDF, "372 storms, 20,542 rows", "1,867 without a position from USA, 9,141 interpolated and 9 of", 9525),
    ],
)
def test_ibtracs_is_all_accounted_for(tracks, read, name, counts, left_out, fixes):
    found = read(tracks / name)
    assert f"{counts}. Left out {left_out}" in found.notes[0]
    assert len(found.fixes) == fixes
    assert (found.fixes["time"].dt.second == 0).all()


def test_adecks(tracks):
    files = sorted((tracks / "adeck").iterdir())
    table = pd.concat(map(read_adeck, files))
    assert all(map(is_adeck, files))
    assert len(table) == 35828
    assert list(table["storm_id"].unique()) == [path.stem[1:].upper() for path in files]
    assert table.loc[table["model"] == "CLP5", "wind"].isna().all()
    assert table.loc[table["model"] == "SHF5", "lat"].isna().all()
    assert ((table["model"] == "CARQ") & (table["lead"] < 0)).sum() == 2543


def paired(first, second, name):
    first, second = (fixes[fixes["name"].fillna(name).str.upper() == name] for fixes in (first, second))
    return first.merge(second, on="time", suffixes=("", "_2"))


@pytest.mark.parametrize(
    ("first", "second", "options", "name", "fixes", "km", "ms"),
    [
        (ATLANTIC, "bdeck/nhc", {}, "SAM", 59, 0, 0),
        ("bdeck/bwp2018", NETCDF, {}, "MANGKHUT", 40, 0, 0),
        ("cma/CH2018BST.txt", NETCDF, {"agency": "CMA"}, "MANGKHUT", 40, 0, 0.6),  # IBTrACS has whole knots
        ("jma", NETCDF, {"agency": "JMA"}, "MANGKHUT", 40, 0, 0),
        ("cma/CH1979BST.txt", "as_saved/CMA_1979pull_download.csv", {"coordinate_scale": 10}, "TIP", 50, 0, 0),
        ("cma/CH2018BST.txt", "as_saved/201822.csv", {"time_zone": "Asia/Shanghai"}, "MANGKHUT", 35, 120, 10),
    ],
)
def test_one_storm_from_two_formats_agrees(tracks, read, first, second, options, name, fixes, km, ms):
    a, b = read(tracks / first).fixes, read(tracks / second, wind_unit="m/s", **options).fixes
    both = paired(a[a["name"].notna()], b if b["storm_id"].nunique() == 1 else b[b["name"].notna()], name)
    assert len(both) >= fixes
    assert distance_km(both["lat"], both["lon"], both["lat_2"], both["lon_2"]).max() <= km + 0.01
    assert np.abs(both["wind"] - both["wind_2"]).max() <= ms


def test_storms_of_two_sources_count_once(tracks, read, cma):
    both = read(tracks / "cma", tracks / "jma", tracks / "as_saved/CH1956BST.txt")
    pd.testing.assert_frame_equal(both.fixes, cma.fixes)
    assert "Counted once 207 storms" in " ".join(both.notes)
    ids = set(read(tracks / "hurdat2").fixes["storm_id"])
    assert {"AL162016", "EP222016"} & ids == {"AL162016"}  # Otto crossed Central America


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CMA_1979pull_download.csv", "--coordinate-scale.*--wind-unit"),
        ("201822.csv", "--time-zone.*--wind-unit"),
        ("cleaned_data_2018.csv", "--time-zone.*--wind-unit"),
        ("typhoonNumCode.txt", "--encoding"),
    ],
)
def test_what_a_file_cannot_tell_is_asked_for(tracks, read, name, options):
    with pytest.raises(InputError, match=options):
        read(tracks / "as_saved" / name)


def test_a_list_of_names_is_not_a_track(tracks, read):
    with pytest.raises(InputError, match=r"typhoonNumCode\.txt:1: has no row of column names"):
        read(tracks / "as_saved/typhoonNumCode.txt", encoding="gbk")


def test_built_in_tracks(read):
    west, everywhere = read(), read(basin="all")
    source = pd.read_csv(west.files[0], keep_default_na=False, na_values=[""])
    assert (set(west.fixes["basin"]), west.wind_averaging_minutes) == ({"WP"}, 1)
    assert west.fixes["storm_id"].nunique() == (source.groupby("track_id")["basin"].first() == "WP").sum()
    assert set(everywhere.fixes["storm_id"]) == set(source["track_id"])
    assert everywhere.fixes["wind"].sum() == pytest.approx(source["wind"].sum() * KNOT_MS)
    assert everywhere.fixes.groupby("storm_id")["season"].first().equals(source.groupby("track_id")["season"].first())


def test_real_factor_tables(data: Path):
    era5 = read_factor_table(data / "environment/wnp_era5_factors.parquet")
    assert (list(era5.keys), era5.values.shape) == (["time", "lat", "lon"], (12098, 245))
    ships = read_factor_table(data / "environment/ships_native/ships_sample_EP011982.txt")
    assert ships.keys.iloc[0].tolist() == ["EP011982", pd.Timestamp("1982-05-20"), 11.0, -104.8]
    assert ships.values.loc[0, ["VMAX", "CSST", "RSST", "DSST"]].tolist() == [25, 29.5, 30.1, 29.7]
    assert ".txt:1: the record of EP011982 at 1982-05-20 00 UTC is cut off" in ships.notes[1]


def test_real_workbook_with_three_header_rows(data):
    table = read_table(data / "buoys/mar_menor/2022-2023_Daily.xlsx")
    assert (table.shape, table.columns[57]) == ((224, 69), "Chl_ugl 3.0 m Mean")
