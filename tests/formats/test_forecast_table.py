import numpy as np
import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.forecasts import read_forecasts
from eyewall.tables import KNOT_MS


@pytest.fixture
def forecasts(save):
    return lambda text: read_forecasts([save(text)], "utf-8", None).table


@pytest.mark.parametrize(
    "text",
    [
        "model,storm_id,time,lead,wind (kt)\nM,A,2020-08-01 06:00,24,50\n",
        "model,storm_id,time,lead,wind (kt)\n,,,-,-\nM,A,2020-08-01 06:00,24,50\n",
        "TECH;Storm ID;DTG;TAU;VMAX\n;;;h;KT\nM;A;2020080106;24;50\n",
        "model,sid,valid_time,init_time,lead_time,wind_kt\nM,A,2020-08-02 06:00,2020-08-01 06:00,24,50\n",
        "model,sid,Valid time,Lead (h),wind_kt\nM,A,2020-08-02 06:00,24,50\n",
        "model,sid,date,hour,valid_time,fhr,wind_kt\nM,A,2020-08-01,6,2020-08-02 06:00,24,50\n",
        "模式,台风编号,起报时间,预报时效,最大风速(节)\nM,A,2020-08-01T14:00+08:00,24,50\n",
    ],
)
def test_the_time_is_that_of_issue_under_any_names(forecasts, text):
    (row,) = forecasts(text).itertuples()
    assert (row.model, row.storm_id, row.time, row.lead) == ("M", "A", pd.Timestamp("2020-08-01 06:00"), 24)
    assert row.wind == pytest.approx(50 * KNOT_MS)


def test_an_interval_has_the_winds_unit_and_codes_are_missing(forecasts):
    rows = "M,A,2020080106,12,50,40,60\nM,A,2020080106,24,-999,-99,9999\n"
    table = forecasts("model,storm_id,time,lead,wind (kt),Wind low,Wind high\n" + rows)
    np.testing.assert_allclose(table[["wind", "wind_low", "wind_high"]] / KNOT_MS, [[50, 40, 60], [np.nan] * 3])


def test_a_name_in_another_letter_case_is_the_same(forecasts):
    rows = "Mine,wp01,2020080106,12,30\nMINE,WP01,2020080106,24,30\nMINE,WP01,2020080106,36,30\n"
    table = forecasts("model,storm_id,time,lead,wind\n" + rows)
    assert table[["model", "storm_id"]].values.tolist() == [["MINE", "WP01"]] * 3


@pytest.mark.parametrize("lead", ["", "1.5", "1e30"])
def test_a_lead_is_whole_hours(forecasts, lead):
    with pytest.raises(InputError, match=r":3: .* is not a lead in hours"):
        forecasts(f"model,storm_id,time,lead,wind\nM,A,2020080106,12,30\nM,A,2020080106,{lead},30\n")
