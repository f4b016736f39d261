"""Folders, storms that are given twice, and winds of different kinds."""

import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.wind import averaging_factor
from eyewall.tables import KNOT_MS
from tests.formats.samples import ADECK, BDECK, CMA, HURDAT2, JMA, TABLE


def track(storm_id, start, lat, steps=range(6)):
    times = [pd.Timestamp(start) + pd.Timedelta(hours=6 * step) for step in steps]
    return "".join(f"{storm_id},{time},{lat},{140 - step},20\n" for time, step in zip(times, steps, strict=True))


def table(*tracks):
    return "id,time,lat,lon,wind_ms\n" + "".join(tracks)


def sizes(found):
    return found.fixes.groupby("storm_id").size().to_dict()


def test_a_file_given_twice(save, read):
    pd.testing.assert_frame_equal(read(save(CMA, "a"), save(CMA, "b")).fixes, read(save(CMA)).fixes)


def test_the_first_file_wins_and_its_agency_may_extend_it(save, read):
    found = read(save(HURDAT2, "a"), save(BDECK.replace(" 35,", " 40,"), "b"))
    assert sizes(found) == {"AL092021": 4, "CP012015": 1}
    assert found.fixes["wind"][1] == 35 * KNOT_MS


def test_one_storm_under_two_ids(save, read):
    first, nearby = track("A", "2020-08-01", 15), track("B", "2020-08-01", 15.5)
    assert sizes(read(save(table(first), "a"), save(table(nearby), "b"))) == {"A": 6}
    assert sizes(read(save(table(first, track("B", "2020-08-01", 15))))) == {"A": 6}
    assert sizes(read(save(table(first, nearby)))) == {"A": 6, "B": 6}


def test_two_storms_that_a_later_file_joins(save, read):
    parts = table(track("A", "2020-08-01", 15, range(4)), track("B", "2020-08-01", 15, range(6, 12)))
    whole = table(track("C", "2020-08-01", 15, range(12)))
    assert sizes(read(save(parts, "a"), save(whole, "b"))) == {"A": 4, "B": 6}


def test_files_cut_at_new_year(save, read):
    old, new = (table(track("A", "2020-12-31", 15, steps)) for steps in (range(4), range(4, 9)))
    found = read(save(old, "2020.csv"), save(new, "2021.csv"))
    assert (sizes(found), set(found.fixes["season"])) == ({"A": 9}, {2020})


def test_ids_that_start_again_in_each_file(save, read):
    starts = {"a": ("2020-08-01", 15), "b": ("2021-08-01", 15), "c": ("2020-08-01 06:00", -15)}
    files = [save(table(track("1", *start)), name) for name, start in starts.items()]
    assert sizes(read(*files)) == {"1": 6, "1-20200801": 6, "1-20210801": 6}


def test_mixed_averaging_is_converted_or_refused(save, read):
    found = read(save(JMA, "a"), save(HURDAT2, "b"))
    assert found.wind_averaging_minutes == 10
    assert found.fixes["wind"][2] / KNOT_MS == pytest.approx(70 * 0.93, abs=0.2)
    assert "Converted 1-minute winds" in str(found.notes)
    with pytest.raises(InputError, match=r"b: .*--wind-averaging"):
        read(save(CMA, "a"), save(TABLE, "b"))
    assert read(save(CMA, "a"), save(TABLE, "b"), wind_averaging=1).wind_averaging_minutes == 2


def test_averaging_factor():
    assert averaging_factor(1, 10) == pytest.approx(0.93, abs=0.005)  # WMO's value at sea
    assert averaging_factor(1, 2) * averaging_factor(2, 1) == pytest.approx(1)
    with pytest.raises(InputError, match="60 minutes"):
        averaging_factor(60, 1)


def test_strays_in_a_folder_are_skipped_and_noted(save, read, tmp_path):
    good = save(CMA, "in/CH1960BST.txt")
    strays = {"README.txt": "Tracks, as downloaded.\n", "map.png": b"\x89PNG", "aal092021.dat": ADECK, "empty": ""}
    for name, content in {**strays, ".DS_Store": b"\0\1"}.items():
        save(content, f"in/{name}")
    found = read(tmp_path / "in")
    assert (found.files, sum(note.startswith("Skipped") for note in found.notes)) == ([good], len(strays))
    with pytest.raises(InputError, match=r"README\.txt"):
        read(good, tmp_path / "in/README.txt")
    save("", "in/CH1961BST.txt")
    with pytest.raises(InputError, match=r"CH1961BST\.txt: the file is empty"):
        read(tmp_path / "in")


def test_a_basin_without_storms(save, read):
    with pytest.raises(InputError, match="no storm forms in basin SI, SP; --basin can be WP"):
        read(save(CMA), basin="sh")
