"""Each agency format, on small files with its oddities."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eyewall.errors import InputError
from eyewall.formats.atcf import is_adeck, read_adeck
from eyewall.tables import KNOT_MS, TRACK_COLUMNS
from tests.formats.samples import ADECK, BDECK, CMA, HURDAT2, IBTRACS, JMA, TABLE

NAN = np.nan


def test_cma(save, read):
    found = read(save(CMA))
    fixes = found.fixes
    assert list(fixes) == TRACK_COLUMNS
    assert fixes["time"].dtype == "datetime64[us]"
    assert list(fixes["storm_id"]) == 3 * ["CMA196001"] + 2 * ["CMA196001-1"] + ["CMA196002"]
    assert list(fixes["name"]) == 3 * ["Irma"] + 2 * ["Irma(-)1"] + [np.nan]
    assert list(fixes["status"]) == ["DB", "TS", "EX", "TD", "TD", "TY"]
    assert list(fixes["lon"]) == [179.5, -179.5, -178.8, -179.5, -178.8, 130]
    assert_allclose(fixes["wind"], [NAN, 20, 18, 12, 12, 40])
    assert (set(fixes["season"]), found.wind_averaging_minutes) == ({1960}, 2)


def test_cma_ids_stay_unique_when_a_serial_number_repeats(save, read):
    fixes = read(save(CMA.replace("0002 7127", "0001 7127"))).fixes
    assert set(fixes["storm_id"]) == {"CMA196001", "CMA196001-1", "CMA196001-19600601"}


def test_jma_is_told_from_cma_by_content(save, read):
    found = read(save(JMA, "CH2015BST.txt"))
    fixes = found.fixes
    assert list(fixes["storm_id"]) == 2 * ["JMA195101"] + 2 * ["JMA201501"]
    assert list(fixes["name"]) == [np.nan, np.nan, "MEKKHALA", "MEKKHALA"]
    assert list(fixes["time"].dt.year) == [1951, 1951, 2015, 2015]
    assert list(fixes["status"]) == ["TD", "EX", "TD", "TY"]
    assert_allclose(fixes["wind"], [NAN, NAN, NAN, 36.011], atol=1e-3)
    assert found.wind_averaging_minutes == 10


def test_hurdat2(save, read):
    fixes = read(save(HURDAT2)).fixes
    assert list(fixes["storm_id"]) == 3 * ["AL092021"] + ["CP012015"]
    assert list(fixes["basin"]) == ["NA", "NA", "NA", "EP"]
    assert list(fixes["lon"]) == [-78.9, -79.5, -80.2, 179]
    assert fixes["time"][2] == pd.Timestamp("2021-08-26 23:25")
    assert_allclose(fixes["wind"] / KNOT_MS, [NAN, 35, 70, 45])
    assert_allclose(fixes["pressure"], [NAN, 1006, 988, 999])


def test_hurdat2_line_without_a_comma_is_named(save, read):
    found = read(save(HURDAT2.replace("17.4N,", "17.4N ")))
    pd.testing.assert_frame_equal(found.fixes, read(save(HURDAT2)).fixes)
    assert "input.txt:3: a comma is missing" in found.notes[1]
    with pytest.raises(InputError, match=r"input.txt:3: expected date"):
        read(save(HURDAT2.replace("17.4N,  ", "17.4N")))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bdeck(save, read, pack):
    fixes = read(save(pack(BDECK.encode()))).fixes
    assert list(fixes["time"].dt.strftime("%d %H:%M")) == ["26 12:00", "26 18:00", "26 23:25", "27 00:00"]
    assert set(zip(fixes["storm_id"], fixes["name"], strict=True)) == {("AL092021", "IDA")}
    assert list(fixes["status"]) == ["TD", "TS", "HU", np.nan]
    assert_allclose(fixes["wind"] / KNOT_MS, [NAN, 35, 70, NAN])
    assert_allclose(fixes["pressure"], [NAN, 1006, 988, NAN])


@pytest.mark.parametrize(
    ("line", "file", "expected"),
    [
        ("SH, 04, 2021122400, , BEST, 0, 100S, 1298E", "x", ("SH042022", "SI", 2022)),
        ("SH, 20, 2022032400, , BEST, 0, 100S, 1700W", "x", ("SH202022", "SP", 2022)),
        ("WP, 01, 2017123118, , BEST, 0, 86N, 1310E", "x", ("WP012018", "WP", 2018)),
        ("CP, 01, 2010121818, , BEST, 0, 220N, 1790W", "x", ("CP012010", "EP", 2010)),
        ("IO, 01, 2018123118, , BEST, 0, 86N, 900E", "bio012019.dat", ("IO012019", "NI", 2019)),
    ],
)
def test_atcf_id_basin_and_season(save, read, line, file, expected):
    assert tuple(read(save(line, file)).fixes.loc[0, ["storm_id", "basin", "season"]]) == expected


def test_bdecks_joined_in_one_file(save, read):
    fixes = read(save(BDECK + BDECK.replace("2021", "2022") + BDECK.replace("AL, 09, 202108", "AL, 10, 202109"))).fixes
    assert fixes["storm_id"].value_counts().to_dict() == {"AL092021": 4, "AL092022": 4, "AL102021": 4}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_adeck(save, pack):
    table = read_adeck(save(pack(ADECK.encode())))
    assert list(table) == ["model", "storm_id", "time", "lead", "lat", "lon", "wind", "pressure", "status", "name"]
    assert list(table["model"]) == ["CARQ", "CARQ", "CARQ", "CLP5", "DSHP", "SHF5", "XTRP"]
    assert list(table["lead"]) == [-6, 0, -6, 24, 24, 24, 24]
    assert set(table["time"].dt.minute) == {0}
    # The cycle of 06 UTC revises the position of 00 UTC, and each cycle keeps its own.
    assert_allclose(table["lat"], [17.4, 18.3, 18.5, 22, NAN, NAN, 0])
    assert_allclose(table["wind"] / KNOT_MS, [35, 40, 45, NAN, 65, 60, NAN])
    assert table["pressure"].count() == 1
    assert list(table["name"][:4]) == ["NINE", "NINE", "IDA", np.nan]
    assert list(table["status"][2:5]) == ["TS", np.nan, np.nan]


def test_adecks_are_known_by_content(save, read):
    assert is_adeck(save(gzip.compress(ADECK.encode())))
    assert not any(is_adeck(save(other)) for other in [BDECK, HURDAT2, TABLE, b"", b"PAR1", b"\xff\xfe\x00"])
    with pytest.raises(InputError, match="is an a-deck"):
        read(save(ADECK))
    with pytest.raises(InputError, match="is not an ATCF a-deck"):
        read_adeck(save(BDECK))


def test_ibtracs_keeps_one_agencys_own_fixes(save, read):
    found = read(save(IBTRACS))
    fixes = found.fixes
    assert list(fixes["storm_id"]) == ["A", "A", "C"]
    assert list(fixes["basin"]) == ["NA", "NA", "SP"]
    assert list(fixes["lon"]) == [-78.9, -79.5, -178.9]
    assert list(fixes["status"]) == ["TD", np.nan, "TS"]
    assert_allclose(fixes["wind"] / KNOT_MS, [30, NAN, 50])
    assert "3 storms, 7 rows. Left out 2 without a position from USA, 1 interpolated and 1 of spurs" in found.notes[0]
    assert set(read(save(IBTRACS), basin="NA").fixes["storm_id"]) == {"A"}


@pytest.mark.parametrize("text", [IBTRACS, IBTRACS.replace("___O___", "__O___").replace("___P___", "__P___")])
def test_ibtracs_agency_in_both_versions_of_the_flags(save, read, text):
    found = read(save(text), agency="bom")
    assert found.fixes[["lat", "status", "season"]].to_numpy().tolist() == [[-25.2, "TS", 2022], [-26.2, "EX", 2022]]
    assert found.wind_averaging_minutes == 10
    with pytest.raises(InputError, match="no positions from CMA, only from USA, BOM"):
        read(save(text), agency="CMA")


_LONG_CMA = "66666 0000 12 0001 0000 0 6 A 20110729\n" + "".join(
    f"196001{day:02}00 2  85 1805  998      20\n" for day in range(1, 13)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "input.txt: the file is empty"),
        (CMA[: CMA.index("1960010106 9")], "input.txt:1: the header announces 3 rows, but 2 follow"),
        (CMA.splitlines()[0], "input.txt:2: starts with a storm's header, but no readable row"),
        (_LONG_CMA[:-2], "input.txt:13: the file ends in the middle of this line"),
        (CMA.replace(" 998 ", " 9x8 "), "input.txt:3: the pressure is not a number"),
        (CMA.replace("1960010106 9", "1960023006 9"), "input.txt:4: there is no such date"),
        (CMA.replace("  90 1812", " 990 1812"), "input.txt:4: the position is not on the globe"),
        (BDECK.replace("174N", "174"), "input.txt:2: the latitude lacks its N or S"),
        (BDECK + "AL, 09, 20210827", "input.txt:7: there is no such date"),
        (gzip.compress(BDECK.encode(), mtime=0)[:-20], "gzip file is damaged or cut short"),
        (b"\x89HDF\r\n\x1a\n", "not readable NetCDF"),
        (b"PAR1 and no more", "not readable Parquet"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
        (b"\x89PNG\r\n", "input.txt:1: is not utf-8 text"),
        ("a,b\n1,2\n", "no known track format, and has no lat"),
    ],
)
def test_bad_files_name_file_line_and_cause(save, read, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))
