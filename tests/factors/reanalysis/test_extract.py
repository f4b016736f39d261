import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from eyewall.compute.pool import Pool
from eyewall.factors.reanalysis import extract as extraction
from eyewall.formats.grids import chunks
from tests.gridded import analyses, extract, fixes_at, save, weather

HOURS = range(0, 120, 6)
FIXES = fixes_at(
    *((hour, 12 + hour / 20 + storm, 170 - 9 * storm + hour / 7, f"S{storm}") for storm in range(3) for hour in HOURS)
)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder, dataset = tmp_path_factory.mktemp("archive"), weather(hours=HOURS, lat=(45, -5), lon=(120, 220))
    for name in dataset:
        slabs = {name: {"zlib": True, "chunksizes": (*[1] * (dataset[name].ndim - 2), 21, 40)}}
        save(dataset[[name]], folder / f"{name}.nc", encoding=slabs)
    return folder


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(extraction, "_FEWEST_FIXES", 12)


def test_a_fix_does_not_depend_on_other_storms_or_later_fixes(archive):
    together = extract([archive], FIXES).table
    alone = extract([archive], FIXES[20:27]).table
    pd.testing.assert_frame_equal(alone, together[20:27].reset_index(drop=True), check_exact=True)


def test_later_grids_change_nothing(archive, tmp_path):
    moment = FIXES.time[9]
    for path in archive.iterdir():
        dataset = xr.load_dataset(path)
        save(dataset.where(dataset.time <= moment, 7), tmp_path / path.name)
    fixes = pd.concat([FIXES, FIXES.assign(time=FIXES.time + pd.Timedelta(hours=3))]).sort_values(["storm_id", "time"])
    before, after = (extract([folder], fixes).table for folder in (archive, tmp_path))
    early = (fixes.time < moment + pd.Timedelta(hours=6)).to_numpy()
    pd.testing.assert_frame_equal(after[early], before[early], check_exact=True)
    assert (after.u_850_ring != before.u_850_ring)[~early].all()


def test_spark_equals_one_process(archive, spark, small_tasks):
    ours, theirs = (extract([archive], FIXES, pool) for pool in (Pool(1), spark))
    pd.testing.assert_frame_equal(theirs.table, ours.table, check_exact=True)
    pd.testing.assert_frame_equal(theirs.origins, ours.origins)
    assert theirs.notes == ours.notes


def test_each_slab_is_read_once_for_all_storms(archive, monkeypatch, small_tasks):
    reads, read = Counter(), chunks._Chunks._bytes
    monkeypatch.setattr(
        chunks._Chunks, "_bytes", lambda self, origin: reads.update([(self.array.name, origin)]) or read(self, origin)
    )
    extract([archive], FIXES)
    assert len(reads) == len(HOURS) * (6 * 3 + 2)
    assert set(reads.values()) == {1}


def test_fixes_outside_the_grid_or_its_dates_are_null_and_counted(archive):
    found = extract([archive], fixes_at((0, 20, 150), (0, 20, 119.9), (0, 45.1, 150), (-6, 20, 150), (120, 20, 150)))
    assert found.table.iloc[0].notna().all()
    assert found.table[1:].isna().all(axis=None)
    assert any("4 of 5 fixes lie outside" in note for note in found.notes)


def test_a_part_that_leaves_the_grid_is_null(archive):
    found = extract([archive], fixes_at((0, 10, 124)))
    row = found.table.iloc[0]
    assert row[["u_850_inner", "u_850_ne", "u_850_se", "vorticity_850_inner"]].notna().all()
    assert row[["u_850_ring", "u_850_nw", "steering_deep_u", "vorticity_850_outer", "high_area"]].isna().all()
    assert any("ring of 1 of 1 fixes leaves the grid" in note for note in found.notes)


def test_a_ring_over_the_pole(tmp_path):
    path = save(analyses({"air": lambda at: 250 + 0 * at.lat}), tmp_path / "a.nc")
    assert extract([path], fixes_at((0, 87, 10), (0, -90, 0))).table.to_numpy() == pytest.approx(250)


def test_memory_does_not_grow_with_the_archive(tmp_path):
    def peak_bytes(files):
        tracemalloc.start()
        extract(files, fixes_at((6, 20, 135), (12, 21, 134)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    hours = np.arange(0, 480, 6)
    month = analyses({"uwnd": lambda at: at.lat}, hours, lat=(40, 0), lon=(110, 160))
    files = [
        save(month.assign_coords(time=month.time + np.timedelta64(480 * n, "h")), tmp_path / f"{n}.nc")
        for n in range(20)
    ]
    peak_bytes(files[:1])  # imports and caches
    assert peak_bytes(files) - peak_bytes(files[:2]) < month.uwnd.nbytes / 2


def test_other_radii_and_no_look_ahead(archive):
    usual = extract([archive], FIXES[:2]).table
    found = extract([archive], FIXES[:2], reanalysis={"inner_km": 800, "outer_km": 1500, "ahead_hours": []}).table
    assert "sst_24h" not in found
    assert found.vorticity_850_inner.to_numpy() == pytest.approx(usual.vorticity_850_outer.to_numpy())
