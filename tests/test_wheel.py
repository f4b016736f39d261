"""The package as users install it: into a clean environment, from a wheel and from git, and run far from the source."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.results import assert_same_results
from tests.storms import make_storms, write_study

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture(scope="module")
def call(home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYSPARK"))}
    environment |= {"VIRTUAL_ENV": str(home / "env"), "EYEWALL_PYTHON": str(home / "env/bin/python")}

    def call(*command):
        done = subprocess.run([*map(str, command)], cwd=home, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call(UV, "venv", "--python", sys.executable, "env")
    return call


@pytest.fixture(scope="module")
def sources(home, call):
    """A wheel, built from the source archive, and a repository of the working tree as it is now."""
    call(UV, "build", "--out-dir", "dist", ROOT)
    for name in ("lib", "conf"):
        shutil.copytree(ROOT / name, home / "git" / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, home / "git")
    git = "git", "-C", "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"
    for step in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        call(*git, *step)
    return {"wheel": next(home.glob("dist/*.whl")), "git": f"git+{(home / 'git').as_uri()}"}


@pytest.mark.parametrize(
    ("source", "on_spark"),
    [
        ("wheel", ["env/bin/eyewall", "run", "--master", "local[1]"]),
        ("git", [ROOT / "spark-submit.sh", "--master", "local[1]", "jobs/pipeline.py"]),
    ],
)
def test_the_main_job_runs_in_process_and_on_spark(home, call, sources, source, on_spark):
    call(UV, "pip", "uninstall", "eyewall")
    call(UV, "pip", "install", "--constraint", ROOT / "constraints.txt", sources[source])
    package = Path(call("env/bin/python", "-c", "import eyewall; print(eyewall.__file__)").strip()).parent
    assert package.is_relative_to(home / "env")
    for files in (ROOT / "lib/eyewall").rglob("*"), (ROOT / "lib/eyewall/conf").rglob("*"):
        wanted = [path.relative_to(ROOT / "lib/eyewall") for path in files if "__pycache__" not in path.parts]
        assert [name for name in wanted if not (package / name).exists()] == []

    tracks = write_study(home / "inputs", make_storms(per_season=3, lon=128)[0])[:2]  # they cross the Philippines
    preset = "--config", "papers/ga-svm", "--set", "ga_svr.study=false", "--train-from", "2001", "--test-from", "2007"
    arguments = *tracks, *preset, "--models", "xgboost", "--leads", "24", "--set", "xgboost.rounds=5"
    here, there = home / source / "here", home / source / "there"
    call("env/bin/eyewall", "run", *arguments, "--out", here)
    call(*on_spark, *arguments, "--out", there)

    assert_same_results(there, here)
    settings = json.loads((there / "run.json").read_text())["settings"]
    assert settings["master"]
    assert settings["ga_svr"]["fitness"] == "training"  # the preset's
    land = pd.read_parquet(here / "factors.parquet")["land_distance_0h"]
    assert land.min() <= 0 < 300 < land.max()
    assert "xgboost" in (here / "report.html").read_text()
