import subprocess
import sys
from pathlib import Path

import pytest

from eyewall.cli.commands import COMMANDS
from eyewall.cli.options import parse_settings
from tests.storms import eyewall

BY_NAME = {command.name: command for command in COMMANDS}


def test_help_imports_no_numerical_library():
    program = f"""
import sys
from eyewall.cli.main import main
for name in {["", *BY_NAME]}:
    try:
        main([*name.split(), "--help"])
    except SystemExit:
        pass
print(sorted({{"numpy", "pandas", "pyarrow", "pyspark", "numba"}} & sys.modules.keys()))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert output.count("usage: eyewall") == len(COMMANDS) + 1
    assert output.endswith("[]\n")


def test_options_override_the_file(tmp_path):
    (tmp_path / "a.toml").write_text("\ufeffseed = 1\nleads = [24]\n[xgboost]\nrounds = 3\ndepth = 2\n")
    options = f"--config {tmp_path}/a.toml --seed 2 --set xgboost.depth=4 --tracks a b --models CLIPER,xgboost"
    found = parse_settings(BY_NAME["run"], options.split())
    assert (found.seed, found.leads, found.xgboost.rounds, found.xgboost.depth) == (2, [24], 3, 4)
    assert (found.tracks, found.models) == ([Path("a"), Path("b")], ["cliper", "xgboost"])


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ("rn", "", "unknown command 'rn'; the nearest known one is 'run'"),
        ("run --test-form 2015", "", "the nearest known one is '--test-from'"),
        ("run --models xgbost", "", "the nearest known one is 'xgboost'"),
        (
            "run",
            "seed = 1\n[xgboost]\nrouns = 3",
            "a.toml:3: unknown setting 'xgboost.rouns'; the nearest known one is 'xgboost.rounds'",
        ),
        ("run", "leads = [7]", "a.toml:1: leads: Input should be a multiple of 6"),
        ("run", "leads = ", "a.toml: not valid TOML"),
        ("run --train-from 2010 --test-from 2000", "", "must be before test_from"),
        ("tracks missing.txt", "", "missing.txt"),
        ("forecast . x", "", "not an eyewall result folder"),
    ],
)
def test_one_message_before_any_work(tmp_path, monkeypatch, capsys, arguments, settings, message):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(settings)
    assert eyewall(*arguments.split(), "--config", "a.toml", "--out", "result") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not Path("result").exists()


def test_a_terminal_that_lacks_a_letter_gets_its_code(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "台.csv").write_text("storm,time,lat,lon,wind (kt)\nA,2020-08-01 06:00,15,140,50\n")
    command = [Path(sys.executable).with_name("eyewall"), "tracks", "台.csv", "--out", "out"]
    assert rb"Table \u53f0.csv: 1 storm" in subprocess.check_output(command, cwd=tmp_path)
