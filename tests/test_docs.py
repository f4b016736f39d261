"""The tutorial and the Python page are run on generated files. Other pages' commands must at least parse."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from eyewall.cli.commands import COMMANDS
from eyewall.cli.options import parse_settings
from eyewall.tables import KNOT_MS
from tests.storms import QUICK, eyewall, make_storms, write_carq

ROOT = Path(__file__).parents[1]
NAMES = "|".join(command.name for command in COMMANDS)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    lines = re.findall(rf"^ *eyewall ((?:{NAMES}) .*)", page.read_text().replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def test_the_tutorial_and_the_python_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fixes, factors = make_storms()
    tracks = fixes[["storm_id", "time", "lat", "lon", "pressure"]].assign(
        **{"wind (kt)": (fixes["wind"] / KNOT_MS).round()}
    )
    for name, table in {"tracks.csv": tracks, "factors.csv": factors}.items():
        table.rename(columns={"storm_id": "storm"}).to_csv(name, index=False)
    write_carq(Path("awp072008.dat"), fixes[fixes["storm_id"] == "S2008-07"].head(12))
    Path("quick.toml").write_text(QUICK)
    for arguments in commands(ROOT / "docs/tutorial.md"):
        assert eyewall(*arguments, *["--config", "quick.toml"] * (arguments[0] == "run")) == 0
    assert "EWCN" in set(pd.read_parquet("out/verified/scores.parquet")["model"])
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)), names)
    assert "shear" in names["selector"].get_feature_names_out()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for name, *arguments in commands(page):
        assert parse_settings(next(command for command in COMMANDS if command.name == name), arguments)
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


def test_the_settings_page_is_current():
    assert runpy.run_path(ROOT / "docs/settings.py")["page"]() == (ROOT / "docs/settings.md").read_text(), (
        "run `make docs`"
    )


@pytest.mark.parametrize(
    ("preset", "command"),
    [("demo", "run"), ("papers/ga-svm", "run"), ("papers/dual-attention", "run"), ("papers/nx-hsic-clu", "compare")],
)
def test_presets_hold_known_settings(preset, command):
    kind = next(own for own in COMMANDS if own.name == command).settings()
    assert kind.model_validate(tomllib.loads((ROOT / f"conf/{preset}.toml").read_text()) | {"factors": ["table"]})
