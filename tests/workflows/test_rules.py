from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from eyewall.cli.main import main
from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.models.rules.saved import IntensityRules
from eyewall.settings.base import load_settings
from eyewall.settings.forecast import ForecastSettings
from eyewall.settings.rules import RulesSettings
from eyewall.tables import KNOT_MS
from eyewall.workflows.forecast import forecast
from eyewall.workflows.rule_records import Reading, read_records, seasons
from eyewall.workflows.rule_study import prepare_rules
from eyewall.workflows.rules import rules

CONF = Path(__file__).parents[2] / "conf"
QUICK = {"evolution.population": 20, "evolution.generations": 6, "evolution.islands": 2, "test_from": 2006}


def storms():
    """Eight seasons in which low shear mostly brings 5 kt more, and high shear 5 kt less."""
    random, tables = np.random.default_rng(0), []
    for number in range(80):
        shear = random.integers(0, 300, 14) / 10
        steps = np.where(random.random(14) < 0.85, 1 - shear // 10, random.integers(-1, 2, 14))
        start = pd.Timestamp(2000 + number // 10, 6, 1) + pd.Timedelta(days=9 * (number % 10))
        columns = {"storm_id": f"S{number:02}", "time": pd.date_range(start, periods=14, freq="6h")}
        winds = 80 + 5 * (steps.cumsum() - steps)
        tables.append(
            pd.DataFrame(columns | {"VMAX": winds, "shear": shear, "sea": random.integers(250, 310, 14) / 10})
        )
    return pd.concat(tables, ignore_index=True)


def run(folder, *tables, name="out", **options):
    paths = [folder / f"{name}{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    rules(load_settings(RulesSettings, None, {"tables": paths, "out": folder / name, **QUICK, **options}))
    return folder / name


def read(out, name):
    return pd.read_parquet(out / f"{name}.parquet")


def apply(run_dir, table, folder):
    table.to_csv(folder / "new.csv", index=False)
    settings = ForecastSettings(run_dir=run_dir, tracks=[folder / "new.csv"], out=folder / "applied")
    forecast(settings)
    return read(settings.out, "predictions")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return run(tmp_path_factory.mktemp("rules"), storms())


def test_the_tables_can_be_worked_out_from_the_records_and_the_published_cuts(clean):
    table, items, found = storms(), read(clean, "items").set_index("item"), read(clean, "rules")
    by_storm = table.drop(columns="time").groupby("storm_id")
    trend, table["change"] = by_storm.diff(), -by_storm["VMAX"].diff(-1)
    table = table[trend["VMAX"].notna() & table["change"].notna()]
    outcome = np.sign(table["change"]).map({-1: "weaken", 0: "steady", 1: "intensify"})
    training, test = table["time"] < "2004", table["time"] >= "2006"
    holds = {}
    for name, item in items.fillna({"above": -np.inf, "up_to": np.inf}).iterrows():
        values = (trend if item["kind"] == "trend" else table).loc[table.index, item["predictor"]]
        holds[name] = values.between(item["above"], item["up_to"], "right")
        assert item["support"] == pytest.approx(holds[name][training].mean())
    fired = pd.Series(np.nan, table.index)
    for rule in found.itertuples():
        matched, right = pd.DataFrame(holds)[rule.antecedent].all(axis=1), outcome == rule.outcome
        assert rule.support == pytest.approx((matched & right)[training].mean())
        assert rule.support >= items["minimum_support"][rule.antecedent].min()
        assert rule.confidence == pytest.approx(right[matched & training].mean())
        assert rule.lift == pytest.approx(rule.confidence / right[training].mean())
        assert rule.test_confidence == pytest.approx(right[matched & test].mean(), nan_ok=True)
        assert rule.test_fired == (matched & test & fired.isna()).sum()
        fired[matched & fired.isna()] = rule.rank
    assert found["confidence"].is_monotonic_decreasing and found["confidence"].min() >= 0.6
    predictions = read(clean, "predictions")
    assert predictions["time"].dt.tz_localize(None).tolist() == table["time"][test].tolist()
    assert predictions["observed"].tolist() == outcome[test].tolist()
    np.testing.assert_array_equal(predictions["rule"], fired[test])
    scores = read(clean, "accuracy").set_index(["model", "part"])["accuracy"]
    assert scores["ga-msapriori", "test"] == (predictions["observed"] == predictions["predicted"]).mean() > 0.8
    assert scores["last trend", "test"] == (trend["VMAX"][table.index] == table["change"])[test].mean()
    assert scores["ga-msapriori", "validation"] == read(clean, "fitness").query("rates == 'adaptive'")["best"].max()
    matrix = confusion_matrix(outcome[test], predictions["predicted"], labels=["weaken", "steady", "intensify"])
    assert read(clean, "confusion")["n"].tolist() == matrix.ravel().tolist()


def test_nothing_after_a_test_time_changes_the_rules_or_earlier_predictions(clean, tmp_path):
    table, moment = storms(), pd.Timestamp("2006-06-02 12:00")
    later = table["time"] > moment
    table.loc[later, ["VMAX", "shear", "sea"]] = np.random.default_rng(1).uniform(1, 200, (later.sum(), 3))
    altered = run(tmp_path, table)
    assert (altered / "models/rules.json").read_text() == (clean / "models/rules.json").read_text()
    before, after = (read(out, "predictions").drop(columns="observed") for out in (clean, altered))
    early = before["time"] <= moment.tz_localize("UTC")
    assert early.sum() == 6 and before[early].equals(after[early]) and not before.equals(after)


@pytest.mark.parametrize(
    "forms",
    [
        lambda table: [pd.concat([table, table[:30]]).sample(frac=1, random_state=0).rename(columns=str.upper)],
        lambda table: [
            table[:500],
            table[500:].assign(VMAX=lambda t: t["VMAX"] * 1.852).rename(columns={"VMAX": "wind_kmh"}),
        ],
        lambda table: [table.drop(columns="sea"), table[["storm_id", "time", "sea"]]],
        lambda table: [table.assign(VMAX=table["VMAX"] * KNOT_MS).rename(columns={"VMAX": "Wind (m/s)"})],
        lambda table: [table.assign(flat=1, blank=np.nan, remark="ok", again=table["sea"] + 273.15)],
        lambda table: [table.rename(columns={"storm_id": "name"}).assign(lat=15, lon=140)],
    ],
    ids=["shuffled", "two units", "columns apart", "m/s", "useless columns", "names"],
)
def test_other_forms_of_the_table_give_the_same_predictions(clean, tmp_path, forms):
    pd.testing.assert_frame_equal(read(run(tmp_path, *forms(storms())), "predictions"), read(clean, "predictions"))


@pytest.mark.parametrize("form", [lambda later, now: later, lambda later, now: np.sign(later - now)])
def test_a_column_that_holds_the_future_stops_the_run(tmp_path, form):
    table = storms()
    table["next"] = form(table.groupby("storm_id")["VMAX"].shift(-1), table["VMAX"])
    for options in ({}, {"predictors": "shear,next"}):
        with pytest.raises(InputError, match="'next' all but gives away the next 6 h"):
            run(tmp_path, table, **options)
    assert "next" not in set(read(run(tmp_path, table, ignore="next"), "items")["predictor"])
    assert "next" in set(read(run(tmp_path, table, allow="next"), "items")["predictor"])


def test_a_wide_table_gives_its_most_informative_columns(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(1120, 40))).add_prefix("noise")
    predictors = read(run(tmp_path, noise.join(storms()), count=4), "items")["predictor"].unique()
    assert predictors[0] == "shear" and len(predictors) == 4


def test_a_run_without_any_rule_predicts_the_fallback(tmp_path):
    out = run(tmp_path, storms(), predictors="sea")
    assert read(out, "rules").empty
    assert apply(out, storms(), tmp_path)["predicted"].nunique() == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.rename(columns={"VMAX": "wind"}), [], "give --wind-unit"),
        (lambda table: table.drop(columns="VMAX"), [], "name the wind with --wind"),
        (lambda table: table.astype({"VMAX": object}).replace({"VMAX": {80: "8O"}}), [], "in.csv:2: '8O'"),
        (lambda table: table.assign(VMAX=table["VMAX"] + 60), ["--wind-unit", "m/s"], "too much for a wind in m/s"),
        (lambda table: table.assign(storm_id=None, lat=15, lon=140), [], "need a storm_id column"),
        (lambda table: table[::2], [], "no storm has 3 records"),
        (lambda table: table, ["--predictors", "sheer"], "nearest known one is 'shear'"),
        (lambda table: table, ["--test-from", "2030"], "leaves no test season"),
        (lambda table: table, ["--event", "intensify", "--threshold-kt", "50"], "happens in none"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, capsys, change, options, message):
    change(storms()).to_csv(tmp_path / "in.csv", index=False)
    assert main(["rules", str(tmp_path / "in.csv"), "--out", str(tmp_path / "out"), *options]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_sentinels_are_missing_and_a_southern_season_spans_new_year(tmp_path):
    (tmp_path / "in.csv").write_text(
        "storm_id,time,lat,lon,VMAX,MSLP\n"
        "A,2001-12-31 18:00,-12,90,0,999\nA,2002-01-01 00:00,-12,90,50,9999\nA,2005-03-01 00:00,-12,90,999,-999\n"
        "B,2001-12-31 18:00,12,90,30,990\nB,2002-01-01 00:00,12,90,35,985\n"
    )
    table = read_records([tmp_path / "in.csv"], Reading()).table
    assert table[["VMAX", "MSLP"]].fillna(-1).to_numpy().tolist() == [
        [-1, 999],
        [50, -1],
        [-1, -1],
        [30, 990],
        [35, 985],
    ]
    assert seasons(table).tolist() == [2002, 2002, 2005, 2001, 2001]


def test_saved_rules_apply_to_new_records_up_to_a_storms_last(clean, tmp_path):
    new = storms().query("time >= '2006'")
    applied = apply(clean, new.assign(VMAX=new["VMAX"] * KNOT_MS).rename(columns={"VMAX": "wind_ms"}), tmp_path)
    unknown = applied["observed"].isna()
    assert applied["time"][unknown].dt.tz_localize(None).tolist() == new.groupby("storm_id")["time"].max().tolist()
    pd.testing.assert_frame_equal(applied[~unknown].reset_index(drop=True), read(clean, "predictions"))
    assert IntensityRules.load(clean).predict(new[::-1])["predicted"].tolist() == applied["predicted"].tolist()
    with pytest.raises(InputError, match="no storm has two records"):
        apply(clean, new[:1], tmp_path)
    with pytest.raises(InputError, match="lack: shear"):
        apply(clean, new.drop(columns="shear"), tmp_path)


def test_damaged_rules_are_refused(tmp_path):
    path = run(tmp_path, storms()) / "models/rules.json"
    path.write_text(path.read_text().replace("shear=LO", "shear=LOW"))
    with pytest.raises(InputError, match="has changed since it was saved"):
        IntensityRules.load(tmp_path / "out")


def test_spark_finds_the_same_supports(spark, clean):
    settings = load_settings(RulesSettings, None, {"tables": [clean.parent / "out0.csv"], **QUICK})
    candidates = prepare_rules(read_records(settings.tables, Reading()), settings).candidates(settings)
    here, there = (candidates.search(settings.evolution, 0, pool) for pool in (Pool(1), spark))
    assert here.history().equals(there.history())
    assert candidates.minimums(there.best).supports.tolist() == read(clean, "items")["minimum_support"].tolist()


def on_ships(data, out, *options):
    table = data / "environment/ships_predictors.parquet"
    assert main(["rules", str(table), "--test-from", "2015", "--out", str(out), *map(str, options)]) == 0
    return read(out, "accuracy").query("part == 'test'").set_index("model")


def test_ships_rules_beat_every_baseline(data, tmp_path):
    scores = on_ships(data, tmp_path)
    assert set(scores["n"]) == {3755}
    assert scores["accuracy"]["last trend"] == pytest.approx(0.618, abs=5e-4)
    assert scores["accuracy"]["ga-msapriori"] > max(0.635, scores["accuracy"].drop("ga-msapriori").max())
    assert "target_vmax_6h" not in set(read(tmp_path, "items")["predictor"])


def test_the_papers_settings_say_that_they_fit_the_test(data, tmp_path):
    scores = on_ships(data, tmp_path, "--config", CONF / "papers/ga-msapriori.toml")
    assert scores["fitted_to_test"].tolist() == [True, False, False, False]
    assert (
        scores["accuracy_no_fallback"]["ga-msapriori"]
        == read(tmp_path, "fitness").query("rates == 'adaptive'")["best"].max()
    )
    assert len(read(tmp_path, "items")) == 54


def test_rapid_intensification_has_skill(data, tmp_path):
    scores = on_ships(data, tmp_path, "--config", CONF / "rapid-intensification.toml")
    predictions = read(tmp_path, "predictions")
    quiet, false, missed, hit = confusion_matrix(
        *(predictions[["observed", "predicted"]] == "intensify").to_numpy().T
    ).ravel()
    ours = scores.loc["ga-msapriori"]
    assert (ours["detection_rate"], ours["false_alarm_ratio"]) == (hit / (hit + missed), false / (hit + false))
    assert ours["peirce_skill"] == hit / (hit + missed) - false / (false + quiet) > scores["peirce_skill"]["last trend"]
