import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eyewall.compute.pool import Pool
from eyewall.formats.logger import read_logger
from eyewall.models.buoy.baselines import baselines
from eyewall.models.buoy.saved import FILE, BuoyModel
from eyewall.models.buoy.scores import score, with_observed
from eyewall.settings.base import load_settings
from eyewall.settings.buoy import BuoySettings
from eyewall.workflows.buoy import buoy
from eyewall.workflows.buoy_study import fit_stack, prepare_buoy, select_drivers
from tests.buoys import QUICK, make_readings
from tests.storms import eyewall

CONF = Path(__file__).parents[2] / "conf"
MARKUP = "<script>nitrate"
KEY = ["model", "lead", "time"]
MAR_MENOR = "mar_menor/MarMenorIP_Output60min.dat", "mar-menor"
MAREL_CARNOT = "marel_carnot/marel_carnot.parquet", "marel-carnot"
# From the data's README, at 1, 6 and 24 h: pairs, persistence's RMSE and MAE, and ridge's RMSE.
PUBLISHED = {
    MAR_MENOR: [
        (1479, 0.1208, 0.0508, 0.1143),
        (1474, 0.2582, 0.1851, 0.1806),
        (1456, 0.1954, 0.1235, 0.3208),
    ],
    MAREL_CARNOT: [
        (11877, 0.3042, 0.0970, 0.2547),
        (11679, 0.4896, 0.1897, 0.3279),
        (11404, 0.4030, 0.1522, 0.3453),
    ],
}
BEST_AT_MAR_MENOR = [0.1143, 0.1806, 0.1954]


@pytest.fixture(scope="module", autouse=True)
def one_worker():
    """Each further worker would load TensorFlow again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield


def readings():
    table = make_readings().rename(columns={"nitrate": MARKUP})
    return table.assign(record=np.arange(len(table)), battery=12.5, chl_rfu=table["chl"] / 4)


def saved(table, path):
    table.to_csv(path)
    return path


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("buoy")
    options = {"file": saved(readings(), folder / "buoy.csv"), "target": "CHL", "bloom_level": 8, "out": folder / "out"}
    return buoy(load_settings(BuoySettings, None, QUICK | options))


def read(out, name="forecasts"):
    return pd.read_parquet(out / f"{name}.parquet")


def studied(path, config=None, **options):
    settings = load_settings(BuoySettings, config, {"file": path, **options})
    return prepare_buoy(read_logger([path], cleaning=settings), settings), settings


def forecasts_of(study, settings, pool):
    stack = fit_stack(study, select_drivers(study, settings, pool), settings, pool)
    ours = stack.forecast(study.series, study.test_rows, Pool(1))
    return pd.concat([ours, baselines(study.series, study.cut, study.test_rows, study.leads)], ignore_index=True)


def scores_of(study, forecasts):
    return score(with_observed(forecasts, study.series.target)).set_index("model")


def test_it_finds_the_driver_and_says_what_it_left_out(result):
    assert read(result.out, "selection")["factor"].tolist() == [MARKUP, "rain"]
    for note in ("record: a counter", "battery: constant", "chl_rfu: a copy of the target"):
        assert f"Left out {note}." in result.notes
    page = (result.out / "report.html").read_text()
    assert MARKUP not in page
    assert "led by &lt;script&gt;nitrate" in page
    plots = {"recurrence-1", "ranking", "series-6h", "zoom-6h", "distribution-6h", "outlook"}
    assert plots <= {path.stem for path in (result.out / "plots").iterdir()}


def test_scores_are_those_of_observed_hours_and_the_stack_has_skill(result):
    hourly, scores = readings()["chl"].resample("h").mean(), read(result.out, "scores").set_index(["model", "lead"])
    assert set(scores.index.levels[0]) == {"crt-el", "lstm", "mk-svr", "persistence", "yesterday", "ridge"}
    for (model, lead), own in read(result.out).groupby(["model", "lead"]):
        assert own["time"].tolist() == hourly[630:].dropna().index.tolist()
        pair = pd.concat([own.set_index("time")["value"], hourly.shift(-lead)], axis=1, sort=True).dropna()
        error = pair["value"] - pair["chl"]
        expected = [len(pair), np.sqrt((error**2).mean()), error.abs().mean(), pair.corr().iat[0, 1]]
        assert scores.loc[(model, lead), ["n", "rmse", "mae", "correlation"]].tolist() == pytest.approx(expected)
    assert scores.loc[["crt-el", "lstm", "mk-svr"], "skill"].min() > 0.1
    assert scores.loc["crt-el", "coverage"].between(0.8, 0.98).all()
    ours = read(result.out).dropna()
    assert ((ours["bloom_chance"] - (ours["observed"] > 8)) ** 2).mean() < 0.1


@pytest.mark.parametrize("hour", [630, 750])
def test_altering_the_future_changes_no_earlier_forecast(result, tmp_path, hour):
    table, random = readings(), np.random.default_rng(1)
    last, later = table.index[2 * hour], table.iloc[2 * hour + 2 :]
    table = pd.concat([table.iloc[: 2 * hour + 2], later * random.uniform(2, 9, later.shape)])
    table.iloc[2 * hour + 4 : 2 * hour + 40] = np.nan
    found = forecasts_of(*studied(saved(table, tmp_path / "buoy.csv"), target="chl", **QUICK), Pool(1))
    both = found.merge(read(result.out), on=KEY)
    before, after = both[both["time"] <= last], both[both["time"] > last]
    assert before["model"].nunique() == 6
    for column in ("value", "low", "high"):
        np.testing.assert_array_equal(before[f"{column}_x"], before[f"{column}_y"])
    assert (after["value_x"] != after["value_y"]).groupby(after["model"]).any().all()


def test_spark_trains_the_same(result, spark):
    study, settings = studied(result.out.parent / "buoy.csv", target="chl", **QUICK)
    found = forecasts_of(study, settings, spark)
    np.testing.assert_array_equal(found["value"], read(result.out)["value"])


def test_a_newer_file_gets_the_forecast_that_the_test_period_scored(result, tmp_path):
    newer = readings()[:"2024-04-04 11:30"].rename(columns=str.upper).iloc[:, ::-1]
    assert eyewall("forecast", result.out, saved(newer, tmp_path / "newer.csv"), "--out", tmp_path / "f") == 0
    options = ["--issue-time", "2024-04-04T11:30", "--bloom-level", 99, "--models", "crt-el", "--out", tmp_path / "g"]
    assert eyewall("forecast", result.out, result.out.parent / "buoy.csv", *options) == 0
    found, again = read(tmp_path / "f"), read(tmp_path / "g")
    assert len(found) == 8
    assert set(found["time"]) == {pd.Timestamp("2024-04-04 11:00")}
    expected = found[KEY].merge(read(result.out))[found.columns]
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)
    assert again["value"].tolist() == found.query("model == 'crt-el'")["value"].tolist()
    assert again["bloom_chance"].max() < 0.002


def test_a_dead_sensor_is_named_and_all_times_are_forecast(result, tmp_path, capsys):
    newer = saved(readings()[-100:].assign(**{MARKUP: np.nan}), tmp_path / "newer.csv")
    assert eyewall("forecast", result.out, newer, "--all-times", "--out", tmp_path / "f") == 0
    assert f"taken as steady: {MARKUP}" in capsys.readouterr().out
    ours = read(tmp_path / "f").query("model == 'crt-el'")
    assert ours["time"].nunique() == 50 - 23
    assert ours["value"].between(ours["low"], ours["high"]).all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.drop(columns=MARKUP), [], f"no numeric column {MARKUP!r}"),
        (lambda table: table[:20], [], "fills 10 steps of 1 h, and a forecast needs 24"),
        (lambda table: table, ["--models", "lsmt"], "the nearest known one is 'lstm'"),
        (lambda table: table, ["--adeck", "a.dat"], "--adeck is for storms"),
    ],
)
def test_forecast_refuses(result, tmp_path, capsys, change, options, message):
    newer = saved(change(readings()[-100:]), tmp_path / "newer.csv")
    assert eyewall("forecast", result.out, newer, *options, "--out", tmp_path / "f") == 2
    assert message in capsys.readouterr().err


def test_a_damaged_model_is_named(result, tmp_path, capsys):
    out = shutil.copytree(result.out, tmp_path / "copy")
    assert BuoyModel.load(out).bloom_level == 8
    (out / FILE).write_bytes((out / FILE).read_bytes()[:5000])
    assert eyewall("forecast", out, result.out.parent / "buoy.csv", "--out", tmp_path / "f") == 2
    assert "buoy.npz: this part of the saved model has changed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "wnid"], "the nearest known one is 'wind'"),
        (["--target", "battery"], "'battery' is constant"),
        (["--target", "chl", "--step", "7min"], "not an even part of a day"),
        (["--target", "chl", "--step", "2h", "--leads", "3"], "not a whole number of steps"),
        (["--target", "chl", "--step", "1d"], "training needs 60"),
        (["--target", "chl", "--leads", "600"], "no two readings 600 h apart"),
    ],
)
def test_buoy_refuses_and_keeps_the_earlier_result(result, capsys, options, message):
    earlier = (result.out / "run.json").read_bytes()
    assert eyewall("buoy", result.out.parent / "buoy.csv", *options, "--out", result.out) == 2
    assert message in capsys.readouterr().err
    assert (result.out / "run.json").read_bytes() == earlier


@pytest.mark.parametrize(("file", "preset"), PUBLISHED)
def test_presets_give_the_published_baselines(data, file, preset):
    study, _ = studied(data / "buoys" / file, CONF / f"buoys/{preset}.toml")
    scores = scores_of(
        study, baselines(study.series, study.cut, study.test_rows, study.leads).assign(low=np.nan, high=np.nan)
    )
    found = np.column_stack([scores.loc["persistence", ["n", "rmse", "mae"]], scores.loc["ridge", "rmse"]])
    np.testing.assert_allclose(found, PUBLISHED[file, preset], rtol=0, atol=5e-5)


def test_the_stack_beats_the_best_baseline_in_the_calm_after_a_bloom(data):
    study, settings = studied(data / "buoys" / MAR_MENOR[0], CONF / "buoys/mar-menor.toml")
    ratios = scores_of(study, forecasts_of(study, settings, Pool(1))).loc["crt-el", "rmse"] / BEST_AT_MAR_MENOR
    assert ratios.max() < 1.02
    assert ratios.mean() < 0.95


@pytest.mark.parametrize(
    ("file", "config", "target", "steps", "leads", "left_out"),
    [
        ("mar_menor/2022-2023_Daily.xlsx", None, None, 224, [24], "RECNBR"),
        (MAR_MENOR[0], "papers/crt-el.toml", None, 5312, [1], "RECORD"),
        ("via_sacra_pond/*.csv", "buoys/via-sacra-pond.toml", "chl_conc", 865, [1, 6, 24], "chl_RFU"),
    ],
)
def test_real_files_are_read_as_they_are(data, file, config, target, steps, leads, left_out):
    study, _ = studied(data / "buoys" / file, config and CONF / config, target=target)
    assert (len(study.series), study.leads) == (steps, leads)
    assert left_out in study.left_out
