from contextlib import nullcontext

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import xarray as xr

from eyewall.cli.main import main
from eyewall.geodesy import distance_km
from eyewall.tables import parquet_metadata, write_parquet
from eyewall.workflows import factors as workflow
from tests.gridded import extract, fixes_at, save, weather

HOURS = range(0, 96, 6)


@pytest.fixture
def inputs(tmp_path):
    fixes = fixes_at(
        *((hour, 15 + hour / 20, 140 + 5 * storm - hour / 9, f"S{storm}") for storm in (0, 1) for hour in HOURS)
    )
    tracks = fixes.assign(name="X", basin="WP", season=2020, status="TS")
    write_parquet(tracks, tmp_path / "tracks.parquet", {"wind_averaging_minutes": 1})
    grids = save(weather(hours=HOURS[:-1], lat=(45, -5), lon=(100, 180)), tmp_path / "grids.nc")
    return ["--tracks", str(tmp_path / "tracks.parquet"), "--grids", str(grids)]


def factors(arguments, out):
    assert main(["factors", *map(str, arguments), "--out", str(out)]) == 0
    return pd.read_parquet(out / "factors.parquet"), pd.read_csv(out / "catalogue.csv")


def test_without_grids_the_track_factors_stand_alone(inputs, tmp_path):
    table, catalogue = factors(inputs[:2], tmp_path / "out")
    assert list(table) == ["storm_id", "time", *catalogue.name]
    assert "motion_east" in table
    assert table.filter(like="steering").empty


def test_the_catalogue_describes_every_factor(inputs, tmp_path, capsys):
    table, catalogue = factors(inputs, tmp_path / "out")
    assert list(table) == ["storm_id", "time", *catalogue.name]
    assert catalogue.name.is_unique
    assert catalogue.description.is_unique
    assert catalogue.notna().all(axis=None)
    assert parquet_metadata(tmp_path / "out/factors.parquet")["units"]["shear_deep_speed"] == "m/s"
    assert "2 of 32 fixes lie outside" in capsys.readouterr().out
    assert pd.read_parquet(tmp_path / "out/origins.parquet").age_hours.isna().equals(table.u_850_ring.isna())


def test_a_large_table_is_written_in_parts_by_spark(inputs, tmp_path, spark, monkeypatch):
    whole, _ = factors(inputs, tmp_path / "whole")
    monkeypatch.setattr(workflow, "PARTS_FROM_CELLS", 0)
    monkeypatch.setattr(workflow, "open_pool", lambda *_: nullcontext(spark))
    monkeypatch.setattr("eyewall.factors.reanalysis.extract._FEWEST_FIXES", 8)
    parts, _ = factors(inputs, tmp_path / "parts")
    assert len(list((tmp_path / "parts/factors.parquet").iterdir())) == 4
    pd.testing.assert_frame_equal(parts.sort_values(["storm_id", "time"], ignore_index=True), whole, check_exact=True)
    (schema,) = {pq.read_schema(part).remove_metadata() for part in (tmp_path / "parts/factors.parquet").iterdir()}
    assert str(schema.field("time").type) == "timestamp[us, tz=UTC]"  # Spark needs one schema, and no nanoseconds


def test_bad_grids_leave_the_earlier_result(inputs, tmp_path, capsys):
    before, _ = factors(inputs, tmp_path / "out")
    (tmp_path / "grids.nc").write_text("Not found")
    assert main(["factors", *inputs, "--out", str(tmp_path / "out")]) == 2
    assert "grids.nc: not a NetCDF or GRIB file" in capsys.readouterr().err
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out/factors.parquet"), before)


def test_seth(data, tmp_path):
    grids = data / "environment/grids"
    table, catalogue = factors(["--tracks", data / "tracks/bdeck/bsh2022/bsh042022.dat", "--grids", grids], tmp_path)
    table = table.set_index(table.time.dt.tz_localize(None))
    seth = table.loc["2022-01-02 06:00"]
    assert seth[catalogue.name[catalogue.name.eq("steering_deep_u").idxmax() :]].notna().sum() >= 300
    assert seth.vorticity_850_outer < 0
    # The mean of 2 January, and January's SST, were not yet known.
    assert np.isnan(seth.sst_inner)
    assert np.isnan(table.u_850_ring["2022-01-01 18:00"])
    with xr.open_dataset(grids / "hgt_2022_day5.nc") as file:
        day = file.hgt.sel(time="2022-01-01", level=500).squeeze()
        fine = day.interp(lat=np.arange(-35, -18, 0.05), lon=np.arange(149, 168, 0.05))
    distance = distance_km(-26.5, 158.6, fine.lat.to_numpy()[:, None], fine.lon.to_numpy())
    weights = ((distance > 200) & (distance < 800)) * np.cos(np.radians(fine.lat.to_numpy()[:, None]))
    assert seth.height_500_ring == pytest.approx(np.average(fine, weights=weights), abs=0.1)


def test_catarina(data):
    start = pd.Timestamp("2004-03-27 12:00")
    found = extract([data / "environment/grids/Catarina_NCEP-R2.nc"], fixes_at((0, -29.5, -45.6), start=start))
    catarina = found.table.iloc[0]
    assert found.origins.iloc[0, :2].tolist() == [0, "2.5 degree analyses"]
    assert catarina.vorticity_850_inner < -1e-5
    assert 5600 < catarina.height_500_inner < 5900
    assert catarina.filter(like="_inner").notna().all()
    assert catarina[["u_850_ne", "u_850_se", "steering_deep_u"]].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(("month", "place"), [("2004-03", (-29.5, -45.6)), ("2022-01", (-26.5, 158.6))])
def test_ersst_serves_the_next_month(data, month, place):
    path = data / f"environment/grids/ersst.v5.{month.replace('-', '')}.nc"
    sst = extract([path], fixes_at((30 * 24, *place), (31 * 24, *place), start=pd.Timestamp(month))).table.sst_inner
    with xr.open_dataset(path, decode_times=False) as file:
        expected = file.sst.interp(lat=place[0], lon=place[1] % 360).item()
    np.testing.assert_allclose(sst, [np.nan, expected], atol=0.2)


def test_packed_era5_at_one_time(data):
    path = data / "environment/grids/era5_1995-07-14T12.nc"
    found = extract([path], fixes_at((12, 38, -95), start=pd.Timestamp("1995-07-14"))).table.iloc[0]
    with xr.open_dataset(path) as file:
        inside = distance_km(38, -95, file.latitude.to_numpy()[:, None], file.longitude.to_numpy()) < 200
        assert found.temperature_2m_inner == pytest.approx(file.t2m.to_numpy()[inside].mean(), abs=0.05)
