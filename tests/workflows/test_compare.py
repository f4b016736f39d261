import pandas as pd

from tests.storms import eyewall, make_storms, write_study


def compare(folder, fixes, factors, *options):
    inputs = write_study(folder, fixes, factors)
    del inputs[2:4]  # the settings of `run`
    options = "--count", "2", "--set", "selection.elimination.rounds=3", "--set", "xgboost.rounds=5", *options
    assert eyewall("compare", *inputs, *options, "--out", folder / "out") == 0
    return pd.read_parquet(folder / "out/comparison.parquet")


def test_selectors_beat_the_controls_on_planted_factors(tmp_path):
    table = compare(
        tmp_path, *make_storms(), "--methods", "pearson,nx-hsic-clu", "--method", "hsic", "--resamples", "2"
    )
    assert list(table.columns[:9]) == ["method", "model", "target", "mse", "rmse", "mae", "mape", "smape", "r2"]
    assert set(table["method"]) == {"hsic", "pearson", "nx-hsic-clu", "all", "random", "none"}
    assert (table.query("method == 'hsic'")["ratio"] == 1).all()
    assert (table.query("method == 'none' and model == 'correction'")["ratio_low"] > 1).tolist() == [True, True]
    assert not table["fitted_to_test"].any()


def test_the_papers_protocol_tells_the_present_position_and_says_so(tmp_path, capsys):
    fixes, factors = make_storms()
    factors = factors.assign(
        coriolis=fixes["lat"] / 90 + factors["shear"] / 100, zone=fixes["lon"] + factors["noise_0"]
    )
    table = compare(tmp_path, fixes, factors, "--protocol", "paper", "--methods", "hsic-clu", "--method", "hsic-clu")
    assert set(pd.read_parquet(tmp_path / "out/selection.parquet")["factor"]) == {"coriolis", "zone"}
    assert table.query("method == 'hsic-clu'")["r2"].min() > 0.85
    assert table["fitted_to_test"].all()
    assert "say nothing about forecasts" in capsys.readouterr().out
