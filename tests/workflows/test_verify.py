import pandas as pd
import pytest

from eyewall.tables import KNOT_MS
from tests.storms import eyewall


def scores(folder):
    return pd.read_parquet(folder / "scores.parquet")


def test_the_reference_errors_of_ofcl_and_ocd5(data, tmp_path):
    inputs = data / "tracks/adeck", "--tracks", data / "tracks/hurdat2"
    assert eyewall("verify", *inputs, "--models", "ofcl,OCD5", "--leads", "24,48,72", "--out", tmp_path) == 0
    table = scores(tmp_path).round({"track_km": 2, "wind_mae_kt": 2})
    assert table[["n", "track_storms", "track_km", "wind_mae_kt"]].values.tolist() == [
        [245, 28, 85.38, 6.51],
        [128, 26, 156.11, 8.05],
        [52, 10, 238.92, 10.38],
        [245, 28, 191.52, 8.79],
        [128, 26, 417.48, 14.83],
        [52, 10, 659.71, 19.10],
    ]
    assert set(table["baseline"]) == {"OCD5"}


def test_a_run_verifies_to_its_own_errors(trained, tmp_path):
    assert eyewall("verify", trained / "run", "--tracks", trained / "tracks.parquet", "--out", tmp_path) == 0
    own, again = (pd.read_parquet(folder / "errors.parquet") for folder in (trained / "run", tmp_path))
    both = own.merge(again, "left", ["model", "storm_id", "time", "lead"])
    assert both["wind_error_x"].tolist() == both["wind_error_y"].tolist()
    assert len(again) > len(own)  # `verify` asks for no history
    assert scores(tmp_path).query("model == 'consensus'")["cone_coverage"].between(0.5, 0.8).all()


def test_a_users_table_in_knots_with_its_own_storm_names(trained, tmp_path):
    table = pd.read_parquet(trained / "run/forecasts.parquet").query("model == 'cliper'").iloc[:, :7]
    table.to_parquet(tmp_path / "ours.parquet")
    theirs = table.assign(
        wind=table["wind"] / KNOT_MS, storm_id="their " + table["storm_id"], time=table["time"].dt.strftime("%Y%m%d%H")
    )
    theirs.rename(columns={"wind": "Wind (kt)", "model": "Model"}).to_csv(
        tmp_path / "theirs.csv", sep=";", decimal=",", index=False
    )
    for name in ("ours.parquet", "theirs.csv"):
        assert (
            eyewall("verify", tmp_path / name, "--tracks", trained / "tracks.parquet", "--out", tmp_path / name[:4])
            == 0
        )
    pd.testing.assert_frame_equal(scores(tmp_path / "ours"), scores(tmp_path / "thei"), rtol=1e-4)


def test_a_late_model_is_worse(trained, tmp_path):
    inputs = trained / "run", "--tracks", trained / "tracks.parquet", "--models", "xgboost", "--leads", "24"
    for name, options in {"timely": [], "late": ["--late", "xgboost"]}.items():
        assert eyewall("verify", *inputs, *options, "--out", tmp_path / name) == 0
    assert scores(tmp_path / "late")["track_km"][0] > scores(tmp_path / "timely")["track_km"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model,storm_id,time,lead,wind\nM,S2008-07,2008-08-07 00:00,12,65\n", "as in `wind (kt)`"),
        ("a,b\n1,2\n", "is neither an a-deck nor a table"),
        ("model,storm_id,time,lead,lat,lon\nM,X,1990-01-01 00:00,24,10,130\n", "no forecast can be scored"),
        ("model,storm_id,time,lead,lat,lon\nM,X,1990-01-01 00:00,1.5,10,130\n", "mine.csv:2"),
    ],
)
def test_bad_forecasts(trained, tmp_path, capsys, text, cause):
    (tmp_path / "mine.csv").write_text(text)
    assert (
        eyewall("verify", tmp_path / "mine.csv", "--tracks", trained / "tracks.parquet", "--out", tmp_path / "out") == 2
    )
    assert cause in capsys.readouterr().err
