import numpy as np
import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.logger import read_logger
from eyewall.settings.buoy import Cleaning

HEADER = '"TOA5","Pier","CR1000"\r\n"TIMESTAMP","RECORD","Chl_Avg"\r\n"TS","RN","ug/l"\r\n"","","Avg"\r\n'
CLEAN = pd.DataFrame({"chl": [1.5, np.nan, 2.25]}, pd.date_range("2024-03-14", periods=3, freq="h"))


def read(tmp_path, text, **cleaning):
    (tmp_path / "buoy.dat").write_bytes(text.encode())
    return read_logger([tmp_path / "buoy.dat"], cleaning=Cleaning(**cleaning))


def record(hour, value):
    return f'"2024-03-14 {hour:02}:00:00",{hour},{value}\r\n'


def hourly(values):
    return "time,x\n" + "".join(f"2024-03-14 {hour:02}:00,{value}\n" for hour, value in enumerate(values))


def assert_clean(readings):
    found = readings.values[readings.column(None)]
    assert found.index.tolist() == CLEAN.index.tolist()
    np.testing.assert_array_equal(found, CLEAN["chl"])


@pytest.mark.parametrize("missing", ['"NAN"', "NAN", '"INF"', "1.79E+308", "-9999", "7999", ""])
def test_toa5_with_nul_bytes_and_times_that_repeat_and_go_back(tmp_path, missing):
    readings = read(tmp_path, HEADER + record(2, 2.25) + "\0" * 99 + record(0, 1.5) + record(1, missing) + record(2, 9))
    assert_clean(readings)
    assert "Left out 1 row(s) that repeat an earlier row's time." in readings.notes


def test_a_remark_may_stand_above_the_names(tmp_path):
    header = HEADER.replace('"TIMESTAMP"', 'Cleaned in March\r\n"TIMESTAMP"')
    assert_clean(read(tmp_path, header + record(0, 1.5) + record(1, "NAN") + record(2, 2.25)))


def test_joined_downloads_may_change_their_columns(tmp_path):
    later = HEADER + HEADER.replace("RECORD", "pH") + record(2, 2.25)
    readings = read(tmp_path, HEADER + record(0, 1.5) + record(1, "NAN") + later)
    assert_clean(readings)
    assert readings.values["pH"].count() == 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffPier sonde\r\nDate;Time;Chl µg/L\r\n14.03.2024;00:00;1,5\r\n14.03.2024;01:00;\r\n14.03.2024;02:00;2,25",
        "时间,叶绿素\n2024031400,1.5\n2024031401,--\n2024031402,2.25\n",
        "time,chl\n2024-03-14T00:00+01:00,1.5\n2024-03-14T01:00+01:00,fouled\n2024-03-14T03:00+02:00,2.25\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert_clean(read(tmp_path, text))


@pytest.mark.parametrize("save", ["to_excel", "to_parquet"])
def test_binary_tables(tmp_path, save):
    path = tmp_path / ("buoy.xlsx" if save == "to_excel" else "buoy.parquet")
    getattr(CLEAN.rename_axis("time"), save)(path)
    assert_clean(read_logger([path]))


@pytest.mark.parametrize(
    ("values", "cleaning", "expected"),
    [
        ([9990, 9999, 10005], {}, [9990, 9999, 10005]),
        ([3, 9999, 4], {}, [3, np.nan, 4]),
        ([3, -1, 4], {"missing": [-1]}, [3, np.nan, 4]),
        ([0.07, 0.075, 1.1], {"decimals": 2}, [0.07, np.nan, 1.1]),
        ([1, 2, 3], {"start": "2024-03-14T01:00", "end": "2024-03-14T02:00"}, [2]),
    ],
)
def test_cleaning(tmp_path, values, cleaning, expected):
    np.testing.assert_array_equal(read(tmp_path, hourly(values), **cleaning).values["x"], expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (HEADER + record(0, 1) + record(1, 2) + '"2024-03-14 02:00:00",2', r"buoy.dat:7: .*cut short"),
        ("depth,chl\n1,2\n3,4\n", "no column of times"),
        ("time,chl\n01/02/2024,1\n02/02/2024,2\n", "01/02/2024"),
        ("time,site,chl\n" + "".join(f"2024-03-1{d},{site},{d}\n" for d in range(5) for site in "AB"), "'site'"),
        ("time,chl_a,chl_b\n2024-03-14,1,2\n", "give --target one of the columns: chl_a, chl_b"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text).column(None)
