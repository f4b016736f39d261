"""Nothing after a fix's time reaches its factors. Each field here holds the hour of its own time stamp."""

import numpy as np
import pandas as pd
import pytest

from eyewall.errors import InputError
from tests.gridded import START, analyses, extract, fixes_at, save, save_grib

NONE = np.nan
MONTHS = [0, 31 * 24, 61 * 24]


def clock(hours):
    return analyses({"uwnd": lambda at: at.hour}, hours, levels=[850], lat=(30, 10), lon=(120, 145))


def used(path, hours, **settings):
    return extract([path], fixes_at(*((hour, 20, 132) for hour in hours)), **settings).table.u_850_inner.to_numpy()


def test_the_latest_analysis_serves_for_under_six_hours(tmp_path):
    path = save(clock([0, 6, 12, 36]), tmp_path / "a.nc")
    np.testing.assert_allclose(used(path, [-1, 0, 3, 5.9, 6, 17, 18, 35, 42]), [NONE, 0, 0, 0, 6, 12, NONE, NONE, NONE])


def test_older_analyses_on_request_with_their_age(tmp_path):
    path = save(clock([6]), tmp_path / "a.nc")
    found = extract([path], fixes_at(*((hour, 20, 132) for hour in [0, 6, 15, 16])), grid_age_hours=9)
    np.testing.assert_allclose(found.table.u_850_inner, [NONE, 6, 6, NONE])
    np.testing.assert_allclose(found.origins.age_hours, [NONE, 0, 9, NONE])
    assert found.origins.source.tolist() == [np.nan, "2.5 degree analyses", "2.5 degree analyses", np.nan]
    assert any("2 of 4 fixes lie outside" in note for note in found.notes)


def marked(dataset, variable=(), time=(), bounds=None):
    dataset.uwnd.attrs.update(variable)
    dataset.time.attrs.update(time)
    if bounds:
        dataset["time_bnds"] = ("time", "side"), START + np.array(bounds) * np.timedelta64(1, "h")
        dataset["time_bnds"] = dataset.time_bnds.astype("datetime64[ns]")
        dataset.time.encoding["units"] = dataset.time_bnds.encoding["units"] = "hours since 2020-01-01"
    return dataset


DAILY = {
    "bounds": (0, {"bounds": [[0, 24], [24, 48]]}),
    "bounds of the first and last sample": (9, {"bounds": [[0, 18], [24, 42]]}),
    "cell methods, stamped at noon": (12, {"variable": {"cell_methods": "time: mean"}}),
    "long name": (0, {"variable": {"long_name": "mean Daily U-wind"}}),
    "averaging period": (0, {"time": {"avg_period": "0000-00-01 00:00:00"}}),
    "nothing but the spacing": (0, {}),
}


@pytest.mark.parametrize("name", DAILY)
def test_a_daily_mean_is_used_on_the_next_day(name, tmp_path):
    stamp, marks = DAILY[name]
    path = save(marked(clock([stamp, stamp + 24]), **marks), tmp_path / "a.nc")
    expected = np.array([NONE, NONE, 0, 0, 24, 24, NONE]) + stamp
    np.testing.assert_allclose(used(path, [0, 18, 24, 42, 48, 66, 72]), expected)


MONTHLY = {
    "bounds": (MONTHS[:2], {"bounds": [MONTHS[:2], MONTHS[1:]]}),
    "bounds of the first and last day": (MONTHS[:2], {"bounds": [[0, 30 * 24], [31 * 24, 60 * 24]]}),
    "one month, stamped on the 15th": ([14 * 24], {"time": {"avg_period": "0000-01-00"}}),
    "one month of era5": ([0], {"variable": {"GRIB_stepType": "avgua"}}),
    "nothing but the spacing": (MONTHS, {}),
}


@pytest.mark.parametrize("name", MONTHLY)
def test_a_monthly_mean_is_used_in_the_next_month(name, tmp_path):
    stamps, marks = MONTHLY[name]
    path = save(marked(clock(stamps), **marks), tmp_path / "a.nc")
    found = used(path, [20 * 24, MONTHS[1] - 6, MONTHS[1], MONTHS[2] - 6])
    np.testing.assert_allclose(found, [NONE, NONE, stamps[0], stamps[0]])


def test_analyses_are_not_taken_for_means(tmp_path):
    ncep = marked(clock([6]), {"long_name": "4xDaily U-wind", "statistic": "Individual Obs"})
    assert used(save(ncep, tmp_path / "ncep.nc"), [6]) == pytest.approx([6])
    once_a_day = save(clock([0, 24]), tmp_path / "a.nc")
    assert used(once_a_day, [24], reanalysis={"time_means": "none"}) == pytest.approx([24])


def test_users_can_say_that_an_unmarked_step_is_a_mean(tmp_path):
    found = used(save(clock([12]), tmp_path / "a.nc"), [12, 24], reanalysis={"time_means": "daily"})
    np.testing.assert_allclose(found, [NONE, 12])


def test_hours_since_the_year_one(tmp_path):
    hours = (START.toordinal() + 1) * 24.0  # the Julian calendar starts two days before Python's
    dataset = clock([0, 6]).assign_coords(time=("time", [hours, hours + 6], {"units": "hours since 1-1-1 00:00:0.0"}))
    assert used(save(dataset, tmp_path / "a.nc"), [0, 6]) == pytest.approx([0, 6])


@pytest.mark.parametrize("edition", [1, 2])
def test_grib_forecasts_are_not_analyses(edition, tmp_path):
    save_grib(clock([0]), tmp_path / "f000.grb", edition=edition)
    save_grib(clock([0]) + 99, tmp_path / "a006.grb", edition=edition, step=6)
    np.testing.assert_allclose(used(tmp_path, [0, 6]), [0, NONE])
    with pytest.raises(InputError, match=r"a006.grb: forecast steps"):
        used(tmp_path / "a006.grb", [6])


def test_grib_monthly_means(tmp_path):
    path = save_grib(clock([0]) + 5, tmp_path / "a.grib", edition=1, timeRangeIndicator=123)
    np.testing.assert_allclose(used(path, [0, MONTHS[1]]), [NONE, 5])


def test_forecasts_converted_to_netcdf_are_not_analyses(tmp_path):
    steps = pd.to_timedelta([6, 0], "h")
    both = clock([0, 6]).expand_dims(step=steps).copy(deep=True)
    both.uwnd[0] += 99
    assert used(save(both, tmp_path / "both.nc"), [0, 6]) == pytest.approx([0, 6])
    with pytest.raises(InputError, match="forecast steps"):
        used(save(both.isel(step=0), tmp_path / "one.nc"), [6])
