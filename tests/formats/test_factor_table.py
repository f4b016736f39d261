import numpy as np
import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.factor_table import read_factor_table
from tests.formats.samples import SHIPS, ships_record


def test_keys_by_common_names_and_labels_left_out(save):
    text = ",SID,Name,SEASON,ISO_TIME,Latitude,Longitude,Shear,flat,note,none\n"
    text += "0,007,Ida,2021,2021-08-27T08:00+08:00,18.3,279.8,inf,1,calm,\n1,007,Ida,2021,,19,279,2,1,calm,\n"
    found = read_factor_table(save(text))
    assert found.keys.to_dict("records") == [
        {"storm_id": "007", "time": pd.Timestamp("2021-08-27"), "lat": 18.3, "lon": -80.2}
    ]
    assert found.keys["time"].dtype == "datetime64[us]"
    assert list(found.values) == ["Shear", "flat", "note", "none"]
    assert found.values["Shear"][0] == np.inf
    assert "left out 1 row" in found.notes[0]


def test_unmarked_times_are_utc_and_a_name_can_be_the_storm(save):
    found = read_factor_table(save("name,year,month,day,hour,sst\nIda,2021,8,27,2,301.5\n"))
    assert found.keys.iloc[0].tolist() == ["Ida", pd.Timestamp("2021-08-27 02:00")]
    assert found.values.to_dict("list") == {"sst": [301.5]}


def test_rows_must_say_their_storm(save):
    with pytest.raises(InputError, match="needs a storm_id column, or lat and lon"):
        read_factor_table(save("time,sst\n2021082700,301\n"))


def test_ships_gives_hour_zero_unscaled(save):
    found = read_factor_table(save(SHIPS))
    assert found.keys.iloc[0].tolist() == ["AL092021", pd.Timestamp("2021-08-27"), 18.3, -80.2]
    expected = {"VMAX": 40, "MSLP": np.nan, "RSST": 30.1, "DTL": -120, "SHRD": 12.5, "T200": -53.2, "REFC": np.nan}
    pd.testing.assert_frame_equal(found.values, pd.DataFrame([expected], dtype=float))
    assert len(found.notes) == 1


def test_ships_layouts_and_basins(save):
    text = ships_record("WP011999", "981231 18", "10.0  135.5", fields=31, VMAX=50, Z850=-1234)
    text += ships_record("SH042022", "220102 06", "-25.0  160.0", VMAX=45)
    text += ships_record("CP012015", "150712 00", "13.0  181.0", VMAX=45)
    found = read_factor_table(save(text))
    assert list(found.keys["time"].dt.year) == [1998, 2022, 2015]
    assert found.keys[["lat", "lon"]].to_numpy().tolist() == [[10, 135.5], [-25, 160], [13, 179]]
    assert found.values.fillna(0).to_dict("list") == {"VMAX": [50, 45, 45], "Z850": [-1234, 0, 0]}


@pytest.mark.parametrize("lost", [1, 3, 110])
def test_ships_cut_record_is_named(save, lost):
    last = ships_record(stamp="210827 06", VMAX=45, RSST=300)
    found = read_factor_table(save(SHIPS + last[: last.index("RSST") + 4 - lost]))
    assert list(found.values["VMAX"]) == [40, 45]
    assert list(found.values["RSST"].isna()) == [False, True]
    assert ":14: the record of AL092021 at 2021-08-27 06 UTC is cut off" in found.notes[1]


def test_ships_shifted_line_is_refused(save):
    with pytest.raises(InputError, match=":3: the line is not aligned"):
        read_factor_table(save(SHIPS.replace("-1111-1111   40", "-1111   40")))
