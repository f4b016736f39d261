from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.models.consensus import Consensus
from eyewall.models.preparation import make_samples
from eyewall.models.split import Split, known_by
from eyewall.models.strike import strike_table
from eyewall.models.uncertainty import Uncertainty
from eyewall.models.worldwide import worldwide_samples
from eyewall.settings.run import RunSettings
from tests.storms import make_storms, one_storm


@pytest.fixture(scope="module")
def samples():
    return make_samples(History(make_storms(per_season=20)[0]), [12, 24])


def test_no_training_pair_ends_after_the_test_has_begun():
    northern, southern = (
        one_storm([15] * 9, 130, start="2019-12-30"),
        one_storm([-15] * 9, 160, storm_id="B", start="2019-12-31"),
    )
    history = History(
        pd.concat([one_storm([15] * 9, 130, storm_id="0", start="2018-08-01"), northern, southern.assign(season=2020)])
    )
    split = Split.by_season(history.fixes, None, 2020, 5)
    known = known_by(make_samples(history, [12]).take(split.known), split.start_of(split.test))
    taught = known.fixes[~np.isnan(known.change[:, 0, 0])]
    assert taught["time"].max() == pd.Timestamp("2019-12-30 12:00")


def test_pretraining_stops_where_the_users_storms_do(samples):
    own = samples.take((samples.fixes["season"] == 2001).to_numpy())
    worldwide, end = worldwide_samples(own, 2000), own.fixes["time"].max()
    assert worldwide.fixes["season"].unique().tolist() in ([2000, 2001], [2001, 2000])
    assert worldwide.fixes["basin"].nunique() >= 6
    assert worldwide.fixes["time"][~np.isnan(worldwide.change[:, 1, 0])].max() <= end - pd.Timedelta(hours=24)


def test_the_consensus_leans_to_the_better_member_and_beats_it(samples):
    noise = np.random.default_rng(0).normal(size=(2, *samples.change.shape))
    guidance = {
        "xgboost": np.nan_to_num(samples.change) + noise[0],
        "attention": np.nan_to_num(samples.change) + 2 * noise[1],
    }
    guided, model = replace(samples, guidance=guidance), Consensus(RunSettings())
    model.fit(guided, guided, Pool(1))
    weights = model.tables(guided, Pool(1))["consensus_weights"].query("model == 'xgboost'")["weight"]
    assert weights.tolist() == pytest.approx([0.8] * 4, abs=0.06)  # weights go by inverse variance
    assert np.nanmean(np.abs(model.predict(guided, Pool(1)) - samples.change)) < 0.92 * np.abs(noise[0]).mean()


def test_the_cone_and_interval_of_gaussian_errors(samples):
    forecast = np.nan_to_num(samples.change) + np.random.default_rng(0).normal(size=samples.change.shape) * [50, 50, 2]
    columns = Uncertainty.learn(samples, forecast).columns(samples, forecast)
    assert columns["cone_km"][0] == pytest.approx(50 * np.sqrt(2 * np.log(3)), rel=0.04)  # Rayleigh's quantile at 2/3
    assert np.median(columns["wind_high"] - columns["wind_low"]) == pytest.approx(2 * 2 * 1.2816, rel=0.08)


def test_the_chance_of_passing_a_place_with_gaussian_errors_across_the_track():
    samples = make_samples(History(one_storm([0], [130.0])), [24, 48])
    sideways = np.random.default_rng(0).normal(0, 100, (4000, 1, 1)) * [[0, 1], [0, 1]]
    table = strike_table(samples, np.array([[[1112, 0, 0], [2224, 0, 0]]]), sideways, {"P": (0, 145)}, 100)
    assert table["probability"].tolist() == pytest.approx([0, 0.683], abs=0.02)
    assert 33.5 <= table["likely_hours"][1] <= 36
