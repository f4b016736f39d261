import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from eyewall.geodesy import wrap_longitude
from eyewall.settings.run import MODELS
from eyewall.tables import parquet_metadata
from tests.storms import eyewall, make_storms, write_study


def run(folder, fixes, factors=None, *options):
    assert eyewall("run", *write_study(folder, fixes, factors), "--out", folder / "run", *options) == 0
    return pd.read_parquet(folder / "run/forecasts.parquet")


def scores(folder):
    return pd.read_parquet(folder / "run/scores.parquet").set_index(["model", "lead"])


def test_the_folder_keeps_the_contract(trained):
    columns = {
        "tracks": "storm_id name basin season time lat lon wind pressure status",
        "factors": "storm_id time",
        "selection": "rank factor score target",
        "forecasts": "model storm_id time lead lat lon wind",
        "scores": "model lead n track_km wind_mae",
    }
    for name, wanted in columns.items():
        assert pq.read_schema(trained / f"run/{name}.parquet").names[: len(wanted.split())] == wanted.split()
    assert str(pq.read_schema(trained / "run/forecasts.parquet").field("time").type) == "timestamp[us, tz=UTC]"
    assert parquet_metadata(trained / "run/forecasts.parquet")["wind_averaging_minutes"] == 1
    manifest = json.loads((trained / "run/run.json").read_text())
    assert manifest["seasons"] == {"training": [2001, 2004], "validation": [2005, 2006], "test": [2007, 2008]}
    assert all(digest.startswith("sha256:") for digest in manifest["inputs"].values())
    assert {file.suffix for file in (trained / "run/models").rglob("*.*")} == {".npz", ".ubj", ".json"}


def test_every_model_forecasts_and_the_planted_factors_pay(trained):
    table = scores(trained).xs(24, level="lead")
    assert list(table.index) == list(MODELS)
    assert table["track_km"].isna().tolist() == [model == "ga-svr" for model in MODELS]
    assert (table["n"] == 16 * 16).all()  # of a storm's 24 fixes, 4 lack the history and 4 the outcome
    assert pd.read_parquet(trained / "run/selection.parquet").query("rank == 1")["factor"].tolist() == [
        "steering",
        "shear",
    ]
    gain = pd.read_parquet(trained / "run/factor_gain.parquet").set_index("lead").loc[12]
    assert min(gain["track_skill_low"], gain["wind_skill_low"]) > 0.1


def test_attention_weights_are_kept_for_each_forecast(trained):
    for name, step in {"feature": "hours_ago", "temporal": "lead"}.items():
        sums = (
            pd.read_parquet(trained / f"run/{name}_attention.parquet")
            .groupby(["storm_id", "time", step])["weight"]
            .sum()
        )
        assert len(sums.droplevel(step).index.unique()) == 16 * 24
        assert sums.to_numpy() == pytest.approx(1, abs=1e-5)


def test_altering_the_future_changes_no_earlier_forecast(trained, tmp_path):
    (fixes, factors), moment = make_storms(), pd.Timestamp("2007-07-23 06:00")
    later, random = fixes["time"] > moment, np.random.default_rng(1)
    assert later.groupby(fixes["storm_id"]).nunique().eq(2).sum() == 2  # storms under way
    for table, names in ((fixes, ["lat", "lon", "wind", "pressure"]), (factors, factors.columns[2:])):
        names = [name for name in names if name not in ("storm_id", "time")]
        table.loc[later, names] += random.uniform(1, 4, (later.sum(), len(names)))
    fixes.loc[later & (fixes.index % 5 == 0), "status"] = "EX"
    kept = ~later | (fixes.index % 7 > 0)
    before, after = pd.read_parquet(trained / "run/forecasts.parquet"), run(tmp_path, fixes[kept], factors[kept])
    before, after = (
        table[table["time"] <= moment.tz_localize("UTC")].reset_index(drop=True) for table in (before, after)
    )
    assert set(before["model"]) == set(MODELS)
    pd.testing.assert_frame_equal(before, after, atol=2e-4, rtol=0)


@pytest.mark.parametrize(("lat", "basin"), [(14, "WP"), (-14, "SP")])
def test_storms_that_cross_the_date_line(tmp_path, lat, basin):
    fixes, _ = make_storms(lat=lat, lon=183, basin=basin)
    forecasts = run(tmp_path, fixes, None, "--models", "xgboost").query("model == 'xgboost'")
    assert forecasts["lon"].between(-180, 180, "left").all()
    assert {-1, 1} == set(np.sign(forecasts["lon"]))
    assert np.abs(wrap_longitude(forecasts["lon"] - 180)).max() < 40
    error = scores(tmp_path)["track_km"]
    assert error["xgboost", 48] < error["persistence", 48] < 600


def test_fixes_without_factors_are_forecast_from_history(tmp_path):
    fixes, factors = make_storms()
    covered = fixes["season"].between(2003, 2007)
    by_position = factors.drop(columns="storm_id").assign(lat=fixes["lat"] + 0.1, lon=fixes["lon"] % 360, empty=np.nan)
    forecasts = run(tmp_path, fixes, by_position[covered], "--models", "xgboost")
    winds = forecasts.pivot(index=["storm_id", "time", "lead"], columns="model", values="wind")
    differs = (winds["xgboost"] != winds["xgboost-history"]).groupby("storm_id").any()
    assert differs.tolist() == [True] * 8 + [False] * 8
    assert "empty" in pd.read_parquet(tmp_path / "run/dropped.parquet").query("reason == 'empty'")["factor"].tolist()


def test_a_factor_that_holds_the_future_stops_the_run(tmp_path, capsys):
    fixes, factors = make_storms()
    factors["next_wind"] = fixes.groupby("storm_id")["wind"].shift(-1) * 1.94
    arguments = ["run", *write_study(tmp_path, fixes, factors), "--models", "xgboost", "--out", tmp_path / "run"]
    assert eyewall(*arguments) == 2
    assert "'next_wind' all but gives away the next 6 h of change in wind" in capsys.readouterr().err
    assert eyewall(*arguments, "--allow", "next_wind") == 0


def test_a_refit_changes_the_saved_models_and_not_the_scores(tmp_path):
    fixes, factors = make_storms()
    plain, refitted = (
        run(tmp_path / flag, fixes, factors, "--models", "xgboost,ga-svr", flag) for flag in ("--no-refit", "--refit")
    )
    pd.testing.assert_frame_equal(plain, refitted)
    folder = tmp_path / "--refit"
    assert json.loads((folder / "run/models/scope.json").read_text())["last_season"] == 2008
    inputs = [folder / "tracks.parquet", "--factors", folder / "factors.parquet", "--issue-time", "2008072000"]
    assert eyewall("forecast", folder / "run", *inputs, "--out", tmp_path / "live") == 0
    both = pd.read_parquet(tmp_path / "live/forecasts.parquet").merge(plain, on=["model", "storm_id", "time", "lead"])
    changed = (both["wind_x"] != both["wind_y"]).groupby(both["model"]).all()
    assert changed.tolist() == [model != "persistence" for model in changed.index]


@pytest.mark.parametrize("column", ["wind", "pressure"])
def test_tracks_without_winds_or_pressures(tmp_path, column):
    run(tmp_path, make_storms()[0].assign(**{column: np.nan}), None, "--models", "xgboost,ga-svr,consensus")
    consensus = scores(tmp_path).loc["consensus"]
    assert consensus["track_km"].notna().all()
    assert consensus["wind_mae"].notna().all() == (column == "pressure")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--test-from 2030", "leaves no test season; the data hold seasons 2001 to 2008"),
        ("--test-from 2001", "leaves no training season"),
        ("--ignore sheer", "the nearest known one is 'shear'"),
    ],
)
def test_bad_options_leave_no_folder(trained, tmp_path, capsys, options, cause):
    inputs = "--tracks", trained / "tracks.parquet", "--factors", trained / "factors.parquet"
    assert eyewall("run", *inputs, *options.split(), "--out", tmp_path / "run") == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_baselines_on_cma_are_those_measured_independently(data, tmp_path):
    options = "--models cliper --test-from 2018 --leads 24,48,72"
    assert eyewall("run", "--tracks", data / "tracks/cma", *options.split(), "--out", tmp_path / "run") == 0
    table = scores(tmp_path)
    assert table.loc["persistence", "n"].tolist() == [2525, 1970, 1493]
    assert table.loc["persistence", "track_km"].tolist() == pytest.approx([215.7, 505.3, 805.0], rel=0.01)
    assert table.loc["persistence", "wind_mae"].tolist() == pytest.approx([6.85, 11.22, 13.99], abs=0.01)
    assert table.loc["cliper", "track_km"].tolist() == pytest.approx([185.3, 418.5, 633.1], rel=0.02)
