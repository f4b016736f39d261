import numpy as np
import pandas as pd
import pytest

from eyewall.workflows import select
from tests.storms import eyewall


@pytest.fixture
def table():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 12)), columns=list("abcdefghijkl"))
    return table.assign(y=table["c"] + table["h"], z=np.abs(table["k"]) + table["a"] / 10, site=np.arange(600) // 20)


def run(path, *options):
    code = eyewall("select", path, "--out", path.parent / "out", *options)
    return code or pd.read_parquet(path.parent / "out/selection.parquet")


def test_every_column_is_selected_or_dropped_with_a_reason(table, tmp_path):
    table = table.assign(same=1, blank=np.nan, words="x" + table["site"].astype(str), c_again=table["c"] * 1.8 + 32)
    table.loc[:5, ["c", "c_again", "d"]] = np.nan, np.nan, np.inf
    table.to_csv(tmp_path / "t.csv", index=False)
    found = run(
        tmp_path / "t.csv", "--target", "Y,z", "--group", "site", "--ignore", "l", "--count", "3", "--resamples", "3"
    )
    assert set(found["factor"]) == {"c", "h", "k"}
    dropped = pd.read_parquet(tmp_path / "out/dropped.parquet").set_index("factor")
    assert {*dropped.index, *found["factor"]} == set(table) - {"y", "z", "site", "l"}
    reasons = {"same": "constant", "blank": "empty", "words": "not numeric", "c_again": "repeats c"}
    assert dropped.query("stage == 'screening'")["reason"].to_dict() == reasons


def test_a_glob_of_several_tables_is_not_read_as_its_first(table, tmp_path, capsys):
    for name in "ab":
        table.to_csv(tmp_path / f"{name}.csv")
    assert run(tmp_path / "*.csv", "--target", "y") == 2
    assert "matches 2 files" in capsys.readouterr().err


def test_fewer_factors_than_asked_for(table, tmp_path):
    table[["c", "d", "y"]].to_parquet(tmp_path / "t.parquet")
    assert run(tmp_path / "t.parquet", "--target", "y", "--count", "35")["factor"].tolist() == ["c", "d"]


def test_a_table_staged_by_the_tasks_gives_the_same_selection(table, tmp_path, monkeypatch):
    table.to_parquet(tmp_path / "t.parquet")
    options = (
        "--target",
        "y,z",
        "--count",
        "3",
        "--set",
        "selection.exact_rows=100",
        "--set",
        "selection.block_rows=100",
    )
    in_memory = run(tmp_path / "t.parquet", *options)
    monkeypatch.setattr(select, "STAGED_CELLS", 0)
    monkeypatch.setattr(select, "sample_table", None)
    (tmp_path / "again").mkdir()
    staged = run((tmp_path / "t.parquet").rename(tmp_path / "again/t.parquet"), *options)
    pd.testing.assert_frame_equal(in_memory, staged, rtol=1e-2)
    assert set(staged["estimator"]) == {"mean over 6 random blocks of 100 rows"}


@pytest.mark.parametrize(
    ("change", "target", "cause"),
    [
        ({}, "yy", "nearest known one is 'y'"),
        ({"y": 3}, "y", "the target 'y' is constant"),
        ({"answer": lambda table: 2 * table["y"]}, "y", "'answer' all but gives away"),
    ],
)
def test_bad_input(table, tmp_path, capsys, change, target, cause):
    table.assign(**change).to_csv(tmp_path / "t.csv", index=False)
    assert run(tmp_path / "t.csv", "--target", target) == 2
    assert cause in capsys.readouterr().err
