"""Tracks in a user's own table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eyewall.errors import InputError
from eyewall.settings.base import load_settings
from eyewall.settings.tracks import TracksSettings
from tests.formats.samples import TABLE

HEADER, BODY = TABLE.split("\n", 1)


def test_a_clean_table(save, read):
    found = read(save(TABLE))
    fixes = found.fixes
    assert fixes[["storm_id", "name", "basin", "season", "status"]].to_numpy().tolist() == [
        ["0502", "Cody", "SP", 2022, "TS"],
        ["0502", "Cody", "SP", 2022, "EX"],
        ["0901", "Ida", "NA", 2021, "TD"],
        ["0901", "Ida", "NA", 2021, "TS"],
    ]
    assert_allclose(fixes["wind"], [25.722, np.nan, 15.433, 18.006], atol=1e-3)
    assert found.wind_averaging_minutes is None


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TABLE.replace(HEADER, HEADER.upper()), {}),
        ("台风编号,名称,海域,时间,纬度,经度,风速（节）,中心气压,强度\n" + BODY.replace("TD", "热带低压"), {}),
        (TABLE.replace(" (kt)", "").replace("status", "status\n,,,UTC,deg,deg,knots,hPa,"), {}),
        (TABLE.replace(" (kt)", ""), {"wind_unit": "knots"}),
        (TABLE.replace("wind (kt)", "v").replace("lat", "y"), {"columns": "wind=V,lat=y", "wind_unit": "kt"}),
        (TABLE.replace("-78.9", "281.1").replace("-179.6", "180.4"), {}),
        (TABLE.replace("-78.9", "78.9°W").replace("-25.25", "25.25 S").replace("16.5", "N16.5"), {}),
        (TABLE.replace("1006", "100600").replace("987", "98700").replace("990", "99000"), {}),
        (TABLE.replace(",,", ",-999,"), {}),
        (TABLE.replace(",,", ",9999,"), {}),
        (TABLE.replace(",TS", ",Tropical Storm").replace(",EX", ",extratropical"), {}),
        (TABLE.replace(",TD", ",2").replace(",TS", ",3").replace(",EX", ",6"), {"grades": "jma"}),
        (TABLE.replace("basin,", "").replace("NA,", "").replace("SP,", ""), {}),
        ("\n".join([HEADER, *reversed(BODY.splitlines()), *BODY.splitlines()]), {}),
        (
            "".join(
                f"{row or 'id'},{line}\n" for row, line in enumerate(TABLE.replace("storm_id", "key").split("\n")[:-1])
            ),
            {},
        ),
    ],
)
def test_other_spellings_give_the_same_tracks(save, read, text, options):
    pd.testing.assert_frame_equal(read(save(text), **options).fixes, read(save(TABLE)).fixes)


def test_workbook_and_parquet(save, read, tmp_path):
    frame = pd.read_csv(save(TABLE), keep_default_na=False, na_values=[""], parse_dates=["time"], dtype={0: str})
    frame.to_excel(tmp_path / "a.xlsx", startrow=2)
    frame.astype({"lat": "float32"}).to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        pd.testing.assert_frame_equal(read(tmp_path / name).fixes, read(save(TABLE)).fixes)


@pytest.mark.parametrize(("unit", "value"), [("m/s", 20), ("km/h", 72), ("kt", 38.877), ("mph", 44.739)])
def test_wind_units(save, read, unit, value):
    fixes = read(save(f"time,lat,lon,Wind [{unit}]\n2020010100,10,130,{value}\n")).fixes
    assert fixes["wind"][0] == pytest.approx(20, abs=1e-3)


def test_what_the_file_cannot_tell_is_asked_for_at_once(save, read):
    path = save("time,lat,lon,wind\n2020010108,105,1305,20\n2020010111,107,1301,20\n")
    with pytest.raises(InputError, match=r"--coordinate-scale.*--time-zone.*--wind-unit"):
        read(path)
    fixes = read(path, coordinate_scale=0.1, time_zone="+8", wind_unit="m/s").fixes
    assert fixes.loc[0, ["time", "lat", "lon", "wind"]].tolist() == [pd.Timestamp("2020-01-01"), 10.5, 130.5, 20]


def test_a_name_used_again_is_another_storm(save, read):
    rows = [
        f"{name},{day}00,{lat},130" for name, day, lat in [("A", 20200601, 10), ("A", 20200602, 12), ("A", 20200901, 9)]
    ]
    fixes = read(save("\n".join(["name,time,lat,lon", *rows]))).fixes
    assert list(fixes["storm_id"]) == ["A", "A", "A-20200901"]


def test_a_southern_season_has_the_year_in_which_it_ends(save, read):
    fixes = read(save("season,time,lat,lon\n2021,2021123118,-15,100\n2021,2022010100,-16,100\n")).fixes
    assert fixes[["basin", "season"]].to_numpy().tolist() == 2 * [["SI", 2022]]


def test_what_is_left_out_is_noted(save, read):
    found = read(save(TABLE.replace("17.4", "").replace(",EX", ",odd")))
    assert len(found.fixes) == 3
    assert "left out 1 row without a time or a position" in str(found.notes)
    assert "['odd'] in column 'status' are not known statuses" in str(found.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("17.4", "about 17"), ":3: 'about 17' in column 'lat' is not a number"),
        (TABLE.replace(",50,", ",300,"), ":4: '300' .* is above 125 m/s"),
        (TABLE.replace("0901,Ida,NA,2021-08-26 18", ",Ida,NA,2021-08-26 18"), ":3: .* without a storm"),
        (TABLE.replace("pressure", "lat"), "could each be the lat; choose with --columns"),
        (TABLE.replace("lon", "x"), "--columns lon=NAME"),
        (TABLE.replace("time", "x"), "has no column of times"),
        ("time,lat,lon\n2020010100,10,130\n2020010106,20,160\n", ":3: .* --columns storm_id=NAME"),
    ],
)
def test_faults_are_named(save, read, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("basin", "WQ", "nearest known one is 'WP'"),
        ("agency", "TOKIO", "nearest known one is 'TOKYO'"),
        ("columns", "wnd=x", "nearest known one is 'wind'"),
        ("columns", "speed", "ROLE=COLUMN"),
        ("wind_unit", "beaufort", "unknown wind unit"),
        ("wind_averaging", "5", "1, 2, 3 or 10"),
        ("time_zone", "Mars/Olympus", "not a time zone"),
    ],
)
def test_bad_options(option, value, message):
    with pytest.raises(InputError, match=message):
        load_settings(TracksSettings, options={option: value})
