import pandas as pd
import pytest

from eyewall import stages as module
from eyewall.stages import Stages
from tests.results import assert_same_results
from tests.storms import eyewall, make_storms, write_study

TABLES = {"second": pd.DataFrame({"x": [1.5, None]}), "first": pd.DataFrame({"name": ["a"]})}


def kept(root, settings=1, inputs=None, libraries=None):
    """Whether the stage was found rather than computed."""
    stages, calls = Stages(root, inputs or {"a.csv": "1"}, libraries or {"numpy": "2"}), []
    tables = stages.tables("stage", settings, lambda: calls.append(1) or TABLES)
    assert list(tables) == list(TABLES)
    assert all(tables[name].equals(table) for name, table in TABLES.items())
    assert stages.resumed == ([] if calls else ["stage"])
    return not calls


@pytest.mark.parametrize("change", [{"settings": 2}, {"inputs": {"a.csv": "2"}}, {"libraries": {"numpy": "3"}}])
def test_a_stage_is_kept_until_something_that_it_depends_on_changes(tmp_path, change):
    assert [kept(tmp_path), kept(tmp_path), kept(tmp_path, **change)] == [False, True, False]


def test_other_code_computes_it_again(tmp_path, monkeypatch):
    kept(tmp_path)
    monkeypatch.setattr(module, "code_digest", lambda: "another release")
    assert not kept(tmp_path)


def test_half_a_stage_is_never_served(tmp_path):
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    stages = Stages(tmp_path, {}, {})
    with pytest.raises(KeyboardInterrupt):
        stages.folder("stage", 1, fail)
    assert not any(tmp_path.iterdir())
    killed = stages.place("stage", 1).with_suffix(".partial")
    killed.mkdir()
    (killed / "half").touch()
    assert [path.name for path in stages.folder("stage", 1, lambda to: (to / "whole").touch()).iterdir()] == ["whole"]


def test_pruning_keeps_only_what_this_run_used(tmp_path):
    Stages(tmp_path, {}, {}).checkpoints("search", "old")
    stages = Stages(tmp_path, {}, {})
    used = stages.checkpoints("search", "new")
    stages.prune()
    assert list(tmp_path.iterdir()) == [used]


def test_a_run_keeps_its_stages_and_is_never_stale(tmp_path, capsys):
    def run(out, *options):
        assert eyewall("run", *inputs, "--models", "xgboost", "--leads", "24", *options, "--out", tmp_path / out) == 0
        return [line for line in capsys.readouterr().out.splitlines() if line.startswith("Kept")]

    fixes, factors = make_storms(per_season=4)
    inputs = write_study(tmp_path, fixes, factors)
    assert run("out") == []
    assert run("out", "--count", "2") == ["Kept from an earlier run: held-out errors."]
    assert "selection, persistence, cliper, xgboost-history, xgboost." in run("out", "--count", "2")[0]
    write_study(tmp_path, fixes, factors.rename(columns={"shear": "noise_0", "noise_0": "shear"}))
    assert run("out", "--count", "2") == run("fresh", "--count", "2") == []
    assert_same_results(tmp_path / "out", tmp_path / "fresh")
