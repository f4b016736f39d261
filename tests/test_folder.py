import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from eyewall import folder as module
from eyewall.errors import InputError
from eyewall.folder import result_folder
from eyewall.manifest import read_manifest
from eyewall.settings.base import CommandSettings
from tests.namespaces import UNSHARE, needs_mounts
from tests.results import contents


def write(out, files, command="run", then=lambda folder: None):
    with result_folder(command, CommandSettings(out=out)) as folder:
        for name, text in files.items():
            folder.path(name).write_text(text)
        then(folder)


def texts(out):
    found = {path.relative_to(out).as_posix(): text.decode() for path, text in contents(out).items()}
    return {name: text for name, text in found.items() if name != "run.json"}


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_new_result_replaces_the_old_one_and_spares_the_users_files(tmp_path):
    write(tmp_path, {"a": "old", "models/b": "old", "c": "old"})
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, {"a": "new", "models/d": "new"})
    assert texts(tmp_path) == {"a": "new", "models/d": "new", "notes.txt": "mine"}


def test_a_failure_leaves_the_earlier_result_or_no_folder(tmp_path):
    write(tmp_path / "old", {"a": "old"})
    before = contents(tmp_path)
    for name in ("old", "new"):
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path / name, {"a": "new"}, then=interrupt)
    assert contents(tmp_path) == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["thesis.tex", "run.json"])
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="not an eyewall result folder"):
            write(out, {name: "ours"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


def test_neither_another_commands_result_nor_a_users_file_is_overwritten(tmp_path):
    write(tmp_path, {"a": "old"})
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match="holds the result of `eyewall run`"):
        write(tmp_path, {"a": "new"}, command="select")
    with pytest.raises(InputError, match="b: was not written by eyewall"):
        write(tmp_path, {"a": "new", "b": "new"})
    assert texts(tmp_path) == {"a": "old", "b": "mine"}


def test_a_second_writer_is_refused_and_the_first_goes_on(tmp_path):
    def second(_):
        with pytest.raises(InputError, match="another eyewall command is writing"):
            write(tmp_path, {"a": "second"})

    write(tmp_path, {"a": "first"}, then=second)
    assert texts(tmp_path) == {"a": "first"}


@pytest.mark.parametrize("moved", range(3))
def test_a_half_replaced_result_is_refused_until_the_next_command_completes_it(tmp_path, monkeypatch, moved):
    write(tmp_path, {"a": "old", "b": "old", "c": "old"})
    moves = iter([*[Path.replace] * moved, interrupt])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", lambda *paths: next(moves)(*paths))
        write(tmp_path, {"a": "new", "b": "new"})
    with pytest.raises(InputError, match="has not finished replacing"):
        read_manifest(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, {}, then=interrupt)
    assert texts(tmp_path) == {"a": "new", "b": "new"}
    assert read_manifest(tmp_path)["files"] == ["a", "b"]


def test_a_later_format_is_refused(tmp_path):
    write(tmp_path, {"a": "old"})
    (tmp_path / "run.json").write_text(json.dumps(read_manifest(tmp_path) | {"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        write(tmp_path, {"a": "new"})


@pytest.mark.parametrize("hash_limit", [0, 100])
def test_an_input_changed_under_the_same_size_and_date_is_noticed(tmp_path, monkeypatch, hash_limit):
    monkeypatch.setattr(module, "_HASH_LIMIT_BYTES", hash_limit)
    source, seen = tmp_path / "inputs" / "a.csv", []
    source.parent.mkdir()
    for text in ("1", "2"):
        source.with_suffix(".new").write_text(text)
        os.utime(source.with_suffix(".new"), (0, 0))
        source.with_suffix(".new").replace(source)
        write(tmp_path / "out", {}, then=lambda folder: folder.record_inputs([source.parent]))
        seen.append(read_manifest(tmp_path / "out")["inputs"][str(source)])
    assert seen[0] != seen[1]


@needs_mounts
def test_a_full_disk_gives_a_clear_error_and_the_run_then_resumes(tmp_path):
    command = [*UNSHARE, sys.executable, "-m", "tests.full_disk", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
