import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from eyewall.compute.pool import Pool
from eyewall.selection.recurrence_lines import Recurrence, cross_recurrence, embed
from eyewall.selection.recurrence_states import choose_embedding
from eyewall.selection.sample import sample_table
from eyewall.selection.stages import Selector
from eyewall.settings.selection import SelectionSettings
from tests.buoys import red_noise
from tests.storms import eyewall, make_storms, write_study


def brute_force(x, y, radius, min_length, theiler):
    apart = cdist(x.T, y.T)
    diagonals = [np.diagonal(apart <= radius, k) for k in range(-len(apart), y.shape[1]) if abs(k) >= theiler]
    lengths = [len(run) for diagonal in diagonals for run in diagonal.tobytes().split(b"\0") if run]
    lines = [length for length in lengths if length >= min_length]
    return Recurrence(np.isfinite(apart).sum(), sum(lengths), len(lines), sum(lines), max(lengths, default=0))


def states_of(given):
    """A bare matrix becomes states whose squared distance is the row count, less 1 where it has a 1, or else plus 1."""
    if "matrix" not in given:
        return *(embed(given[name], given["dimension"], given[f"delay_{name}"]) for name in "xy"), given["radius"]
    matrix = np.array(given["matrix"], float)
    rows = len(matrix)
    return np.eye(rows + 1, rows), np.vstack([matrix, np.sqrt(rows - matrix.sum(axis=0))]), np.sqrt(rows)


@pytest.mark.parametrize("number", range(3))
def test_published_values(data, number):
    case = json.loads((data / "buoys/crqa_reference.json").read_text())["cases"][number]
    found = cross_recurrence(*states_of(case["input"]), case["input"]["lmin"], case["input"]["theiler"])
    assert found.points == case["expected"]["recurrent_points"]
    for measure in ("recurrence_rate", "determinism", "mean_diagonal", "longest_diagonal"):
        assert getattr(found, measure) == pytest.approx(case["expected"][measure], abs=1e-12)


GAPPY = st.lists(st.sampled_from([0, 1, 1, 2, 2, 3, np.nan]), max_size=60)


@given(GAPPY, st.none() | GAPPY, st.integers(1, 3), st.sampled_from([0, 1, 1.5]), st.integers(1, 4), st.integers(0, 3))
def test_it_agrees_with_the_whole_matrix(first, second, delay, radius, min_length, theiler):
    x, y = (embed(series, 2, delay) for series in (first, first if second is None else second))
    assert cross_recurrence(x, y, radius, min_length, theiler) == brute_force(x, y, radius, min_length, theiler)


@pytest.mark.parametrize("counts", [(1300, 1100), (1100, 1100)])
def test_long_series_with_gaps_agree_across_bands(counts):
    series = [red_noise(np.random.default_rng(count), count) for count in counts]
    x, y = (embed(np.where(np.abs(own - 1) < 0.05, np.nan, own), 2, 3) for own in series)
    assert cross_recurrence(x, y, 0.5, pool=Pool(2)) == brute_force(x, y, 0.5, 2, 0)


def test_a_sines_embedding_is_a_circle_at_about_a_quarter_period():
    embedding = choose_embedding(np.sin(np.arange(2000) / 5), np.zeros(2000), None, None)
    assert (embedding.dimension, embedding.delay) == (2, 6)  # cos(6 / 5) is the first under 1/e


def planted(pool, groups=None, coarse=False, **settings):
    random = np.random.default_rng(0)
    cause = red_noise(random, 1505, 0.97)
    target = cause[:-5] + random.normal(0, 0.05, 1500)
    stuck = np.repeat(random.normal(size=15), 100)
    columns = {"cause": -cause[5:], "rough": red_noise(random, 1500, 0.6), "white": random.normal(size=1500)}
    columns |= {"stuck": stuck, "jammed": np.where(np.arange(1500) < 900, 0.3, random.normal(size=1500))}
    sample = sample_table(pd.DataFrame(columns), (target > 0 if coarse else target)[:, None], groups)
    found = Selector(sample, SelectionSettings(recurrence=settings), pool).recurrence
    return found.set_axis([sample.names[factor] for factor in found.index])


def test_the_cause_wins_and_stuck_sensors_do_not():
    found = planted(Pool(1))
    assert found["mean_diagonal"].nlargest(2).index.tolist() == ["cause", "rough"]
    assert found["lag"]["cause"] == 5
    assert found["synchrony"]["cause"] > 10 > 2 > found["synchrony"]["white"]
    assert found["mean_diagonal"]["stuck"] == 0
    assert found["recurrence_rate"].drop("stuck").tolist() == pytest.approx([0.05] * 4, abs=0.003)
    assert planted(Pool(1), stuck_rows=0)["mean_diagonal"].idxmax() == "stuck"


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sign", [1, -1])
def test_a_rough_late_cause_beats_smooth_strangers(seed, sign):
    random = np.random.default_rng(seed)
    cause = red_noise(random, 1218, 0.7)
    columns = {f"smooth {memory}": red_noise(random, 1200, memory) for memory in (0.95, 0.99, 0.999)}
    target = sign * cause[:-18] + random.normal(0, 0.3, 1200)
    sample = sample_table(pd.DataFrame(columns | {"cause": cause[18:]}), target[:, None])
    selector = Selector(sample, SelectionSettings(), Pool(1))
    assert selector.select("crqa", 1).ranking["factor"].tolist() == ["cause"]
    assert selector.recurrence["lag"][sample.names.index("cause")] == 18


def test_a_coarse_target_is_not_taken_for_stuck():
    assert planted(Pool(1), coarse=True)["mean_diagonal"].idxmax() == "cause"


def test_no_line_runs_from_one_storm_into_the_next():
    assert planted(Pool(1), dimension=2, delay=1)["longest_diagonal"]["cause"] > 20
    assert planted(Pool(1), np.arange(1500) // 12, dimension=2, delay=1)["longest_diagonal"]["cause"] == 11


def test_spark_counts_the_same(spark):
    pd.testing.assert_frame_equal(planted(Pool(2)), planted(spark), check_exact=True)


def test_select_and_run_take_it_as_a_method(tmp_path):
    fixes, factors = make_storms(per_season=4)
    random = np.random.default_rng(0)
    table = fixes[["storm_id", "wind"]].assign(
        echo=fixes["wind"] + random.normal(size=len(fixes)), noise=random.normal(size=len(fixes))
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    options = ["--method", "crqa", "--out"]
    assert eyewall("select", tmp_path / "table.csv", "--target", "wind", "--count", 1, *options, tmp_path / "s") == 0
    assert pd.read_parquet(tmp_path / "s/selection.parquet")["factor"].tolist() == ["echo"]

    inputs = [*write_study(tmp_path, fixes, factors), "--set", "selection.recurrence.rank_by=mean_diagonal"]
    assert eyewall("run", *inputs, "--models", "xgboost", "--leads", 24, *options, tmp_path / "run") == 0
    selection = pd.read_parquet(tmp_path / "run/selection.parquet")
    assert selection["target"].value_counts().tolist() == [3, 3]
    assert selection["score"].between(2, 12).all()  # from the shortest line to the fixes that a storm has
