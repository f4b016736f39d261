import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.errors import InputError
from eyewall.formats.table import load_table
from eyewall.formats.tabular.dates import compose
from eyewall.formats.tabular.times import read_times

SIX_PM = np.datetime64("2018-09-27T18:00")


@pytest.fixture
def times(save):
    def read(header, *rows, **options):
        lines = [f"{line};{last}" for line, last in [(header, "x"), *((row, "1.5") for row in rows)]]
        return read_times(load_table(save("\n".join(lines))), **options)

    return read


@pytest.mark.parametrize(
    ("header", "row"),
    [
        *(
            ("Time", text)
            for text in [
                *[
                    "2018-09-27 18:00",
                    "2018-09-27T18:00:00.000Z",
                    "2018/9/27 18:00",
                    "2018.09.27 18:00",
                    "2018-09-27_18",
                ],
                *["2018092718", "201809271800", "20180927180000", "2018092718.0", "20180927 1800", "20180927T1800Z"],
                *["9/27/2018 6:00 PM", "27/09/2018 18:00", "27.09.2018 18:00", "9/27/18 18:00", "2018年9月27日18时"],
                *["27 Sep 2018 18:00", "Thu, Sep 27, 2018 6:00 pm", "27-Sep-18 18:00", "43370.75", "1538071200"],
                *["2018-09-28T02:00:00+08:00", "2018-09-27 14:30 -0330", "2018-09-27 18:00 UTC", "1538071200000"],
            ]
        ),
        ("date;time", "2018-09-27;18:00"),
        ("date;time", "20180927;1800"),
        ("time;hour", "2018-09-27;18"),
        ("time;hour", "2018-09-27 18:00;2"),
        ("DATE;HOUR", "2018-09-27 00:00:00;18"),
        ("Year;Month;Day;Hour;Minute", "2018;9;27;18;0"),
        ("年;月;日;时", "2018;09;27;18"),
        ("北京时间", "2018-09-28 02:00"),
        ("time (UTC+8)", "2018092802"),
        ("time_jst", "2018-09-28 03:00"),
    ],
)
def test_spellings(times, header, row):
    assert list(times(header, row, row).utc()) == [SIX_PM, SIX_PM]


def test_the_clock_stays_as_written(times, tmp_path):
    found = times("time", "2018-09-28T02:00+08:00", "NA", "2018-09-27 24:00")
    assert found.clock.astype("M8[h]").astype(str).tolist() == ["2018-09-28T02", "NaT", "2018-09-28T00"]
    assert list(found.unmarked) == [False, False, True]
    pd.DataFrame({"time": [pd.Timestamp("2018-09-28 02:00", tz="Asia/Shanghai")]}).to_parquet(tmp_path / "a")
    found = read_times(load_table(tmp_path / "a"))
    assert (found.clock[0], found.utc()[0]) == (np.datetime64("2018-09-28T02"), SIX_PM)


def test_a_named_zone_follows_summer_time(times):
    found = times("time", "2018-01-10 12:00", "2018-07-10 12:00").utc("America/New_York")
    assert list(pd.DatetimeIndex(found).hour) == [17, 16]


def test_day_and_month_are_not_guessed(times):
    with pytest.raises(InputError, match=r":2: '01/02/2024' in column 'date' could be day, month or year first"):
        times("date", "01/02/2024", "02/02/2024")
    assert times("date", "01/02/2024", date_order="mdy").clock[0] == np.datetime64("2024-01-02")
    assert times("date", "01/02/2024", "13/02/2024").clock[0] == np.datetime64("2024-02-01")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("2018-02-28 00:00", "2018-02-30 00:00"),
        ("2018-02-28 00:00", "2018-02-28 25:00"),
        ("2018-02-28 00:00", "2018-02-28 00:00 CST"),
        ("2018022800", "2018023000"),
        ("2018022800", "2.01802E+09"),
    ],
)
def test_a_bad_time_is_named(times, good, bad):
    with pytest.raises(InputError, match=f":4: '{bad[:7]}"):
        times("time", good, good, bad)


@given(st.integers(1800, 2100), st.integers(0, 13), st.integers(0, 32))
def test_compose_equals_the_calendar(year, month, day):
    try:
        expected = datetime.datetime(year, month, day)
    except ValueError:
        expected = None
    assert compose(year, month, day).item() == expected
