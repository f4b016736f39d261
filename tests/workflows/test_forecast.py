import gzip
import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import atcf_data_parser
import numpy as np
import pandas as pd
import pytest
import shapely

from eyewall.formats.wind import averaging_factor
from eyewall.tables import KNOT_MS, write_parquet
from tests.storms import eyewall, make_storms, write_carq

KEY = ["model", "storm_id", "time", "lead"]
FIXES, FACTORS = make_storms()
STORM = FIXES[FIXES["storm_id"] == "S2008-07"].head(12)


@pytest.fixture
def forecast(trained, tmp_path):
    """The forecasts from a file or a table of fixes, or the exit code of a failure."""

    def make(source, *options, models="xgboost", minutes=1):
        if isinstance(source, pd.DataFrame):
            write_parquet(source, tmp_path / "live.parquet", {"wind_averaging_minutes": minutes})
            source = tmp_path / "live.parquet"
        code = eyewall("forecast", trained / "run", source, "--models", models, "--out", tmp_path / "out", *options)
        return code or pd.read_parquet(tmp_path / "out/forecasts.parquet")

    return make


def test_all_times_in_a_new_process_equals_the_runs_own_forecasts(trained, tmp_path):
    write_parquet(FIXES[FIXES["season"] >= 2007], tmp_path / "test.parquet", {"wind_averaging_minutes": 1})
    arguments = [trained / "run", tmp_path / "test.parquet", "--factors", trained / "factors.parquet", "--all-times"]
    command = [f"{sys.prefix}/bin/eyewall", "forecast", *arguments, "--out", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": ""})  # so there is no Java
    assert (done.returncode, done.stderr) == (0, "")  # nor any noise from TensorFlow
    own = pd.read_parquet(trained / "run/forecasts.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out/forecasts.parquet")[own.columns], own, atol=2e-4, rtol=0
    )


def test_the_latest_fix_of_each_active_storm(forecast):
    moment = pd.Timestamp("2008-07-19")
    latest, issued = forecast(FIXES[FIXES["time"] <= moment]), forecast(FIXES, "--issue-time", "2008-07-19T08:00+08:00")
    assert set(latest["storm_id"]) == {"S2008-01", "S2008-02"}
    pd.testing.assert_frame_equal(latest, issued)


def test_a_first_fix_with_no_pressure_gets_a_forecast_that_says_so(forecast):
    found = forecast(STORM.head(1).assign(pressure=np.nan), models="consensus")
    assert found[["lat", "lon", "wind", "cone_km", "wind_low", "wind_high"]].notna().all(axis=None)
    assert found[["history_hours", "has_pressure", "factors"]].drop_duplicates().values.tolist() == [[0, False, 0]]
    assert (found["wind_low"] <= found["wind"]).all()
    assert found["cone_km"].is_monotonic_increasing


def test_the_factor_that_pushes_most_is_named(forecast, tmp_path):
    write_parquet(FACTORS.assign(steering=3.0, shear=3.0), tmp_path / "factors.parquet")
    forecast(STORM, "--factors", tmp_path / "factors.parquet")
    first = pd.read_parquet(tmp_path / "out/drivers.parquet").query("rank == 1").set_index("quantity")
    assert first["factor"].tolist() == ["steering", "shear"]
    assert first.loc["track", "east_km"] > 0 > first.loc["wind", "wind_ms"]


def test_other_winds_are_converted(forecast):
    converted = forecast(STORM.assign(wind=STORM["wind"] * averaging_factor(1, 10)), minutes=10)
    assert converted["wind"].tolist() == pytest.approx(forecast(STORM)["wind"].tolist(), abs=1e-3)


def test_another_basin_or_unit_is_refused(forecast, tmp_path, capsys):
    assert forecast(STORM.assign(basin="NA", lon=-60.0)) == 2
    assert "trained on basin WP, and S2008-07 is in NA" in capsys.readouterr().err
    write_parquet(FACTORS.assign(shear=FACTORS["shear"] + 273), tmp_path / "kelvin.parquet")
    assert forecast(STORM, "--factors", tmp_path / "kelvin.parquet") == 2
    assert "shear is about 27" in capsys.readouterr().err


def test_a_cycle_uses_its_own_history_and_no_later_revision(forecast, tmp_path):
    moment = STORM["time"].iloc[6]

    def revised(cycle, fix):
        return fix._replace(lon=fix.lon + 1) if fix.time < cycle and cycle > moment else fix

    plain = forecast(write_carq(tmp_path / "awp072008.dat", STORM), "--all-times")
    changed = forecast(write_carq(tmp_path / "awp072008.dat", STORM, revised), "--all-times")
    assert set(plain["input"]) == {"real time"}
    assert ((plain["lon"] == changed["lon"]) == (plain["time"] <= moment.tz_localize("UTC"))).all()


def test_real_time_input_gets_a_wider_cone(forecast):
    assert (forecast(STORM, "--real-time")["cone_km"] > 1.1 * forecast(STORM)["cone_km"]).all()


def test_a_third_party_reads_our_adeck_and_a_second_run_adds_nothing(forecast, tmp_path):
    deck = write_carq(tmp_path / "awp072008.dat", STORM)
    theirs, ours = deck.read_text(), forecast(deck, "--adeck", deck)
    once = deck.read_text()
    forecast(deck, "--adeck", deck)
    assert deck.read_text() == once
    assert once.startswith(theirs)
    (tmp_path / "deck.gz").write_bytes(gzip.compress(once.encode()))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        read = atcf_data_parser.get_dataframe(f"http://127.0.0.1:{server.server_port}/deck.gz")
        server.shutdown()
    read = read.query("TECH == 'EWXG' and TAU > 0")
    assert read[["BASIN", "CY", "TAU"]].values.tolist() == [["WP", 7, lead] for lead in (12, 24, 48)]
    assert read["LONE/W"].tolist() == [f"{lon * 10:.0f}E" for lon in ours["lon"]]
    assert read["VMAX"].tolist() == (ours["wind"] / KNOT_MS).round().tolist()


def test_a_storm_with_no_number_keeps_the_one_that_it_is_given(forecast, tmp_path):
    numbers = {}
    for moment in ("2008071900", "2008072100", "2008072300"):
        found = forecast(FIXES, "--issue-time", moment, "--adeck", tmp_path / f"{moment}.dat", models="cliper")
        given = dict.fromkeys(line[:6] for line in (tmp_path / f"{moment}.dat").read_text().splitlines())
        for storm, number in zip(found["storm_id"].unique(), given, strict=True):
            assert numbers.setdefault(storm, number) == number
    assert len(set(numbers.values())) == 3


def test_adeck_never_adds_to_another_kind_of_file(forecast, tmp_path):
    (tmp_path / "notes.txt").write_text("mine\n")
    assert forecast(STORM, "--adeck", tmp_path / "notes.txt") == 2
    assert (tmp_path / "notes.txt").read_text() == "mine\n"


def test_places_and_the_cone_across_the_date_line(forecast, tmp_path):
    storm = STORM.assign(lon=(STORM["lon"] - STORM["lon"].iloc[-1] + 179.8).round(1))
    then = forecast(storm, models="persistence").iloc[1]
    forecast(storm, "--places", f"ahead={then['lat']},{then['lon']}", "far=5S,100E", models="persistence")
    places = pd.read_parquet(tmp_path / "out/places.parquet").pivot(index="lead", columns="place", values="probability")
    assert (places["far"] == 0).all()
    assert places["ahead"].is_monotonic_increasing
    assert places.loc[48, "ahead"] > 0.3
    features = json.loads((tmp_path / "out/forecasts.geojson").read_text())["features"]
    cone = next(
        shapely.geometry.shape(found["geometry"]) for found in features if found["properties"]["kind"] == "cone"
    )
    assert cone.is_valid
    assert cone.contains(shapely.Point(then["lon"], then["lat"]))
    assert [part.bounds[2] - part.bounds[0] < 30 for part in cone.geoms] == [True] * len(cone.geoms)
    assert cone.bounds[::2] == (-180, 180)


def test_geojson_holds_what_the_table_does(forecast, tmp_path):
    table = forecast(STORM.assign(storm_id='A"\u2028'), "--all-times", models="cliper,xgboost")
    features = json.loads((tmp_path / "out/forecasts.geojson").read_text())["features"]
    found = pd.DataFrame([{**one["properties"], "at": one["geometry"]["coordinates"]} for one in features])
    assert found["kind"].value_counts().to_dict() == {"position": 36, "track": 24, "cone": 12}
    points, own = found[found["kind"] == "position"], table[table["model"] == "xgboost"]
    assert set(found["storm_id"]) == set(table["storm_id"])
    assert pd.to_datetime(points["time"]).tolist() == own["time"].tolist()
    np.testing.assert_allclose(points[["lead", "wind", "cone_km"]], own[["lead", "wind", "cone_km"]])
    lines = np.array(found.query("kind == 'track' and model == 'xgboost'")["at"].tolist())
    np.testing.assert_allclose(lines[:, 0], STORM[["lon", "lat"]])
    np.testing.assert_allclose(lines[:, 1:].reshape(-1, 2), own[["lon", "lat"]], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("models/xgboost-history/booster-004.ubj", lambda path: path.unlink(), "is missing"),
        ("models/xgboost-history/booster-000.ubj", lambda path: path.write_bytes(b"{"), "has changed"),
        ("models/scope.json", lambda path: path.write_text(""), "has changed"),
        ("run.json", lambda path: path.write_text(path.read_text().replace('"leads"', '"lead"')), "are damaged"),
        ("run.json", lambda path: path.write_text(path.read_text().replace('"command"', '"c"')), "no readable"),
    ],
)
def test_a_damaged_run_is_named(trained, tmp_path, capsys, name, damage, cause):
    damage(shutil.copytree(trained / "run", tmp_path / "run") / name)
    assert eyewall("forecast", tmp_path / "run", trained / "tracks.parquet", "--out", tmp_path / "out") == 2
    message = capsys.readouterr().err
    assert name in message
    assert cause in message
