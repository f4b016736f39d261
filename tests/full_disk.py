"""Run the pipeline on a real disk with ever more room, until it fits. It mounts one, so test_folder.py starts it."""

import io
import shutil
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path

from tests.results import assert_same_results, contents
from tests.storms import eyewall, make_storms, write_study


def main(folder, growth=2.0):
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", disk], check=True)
    run = "run", *write_study(folder, *make_storms(per_season=3)), "--leads", "24"
    assert eyewall(*run, "--models", "cliper", "--seed", "1", "--out", disk / "out") == 0
    earlier, room, failures = contents(disk / "out"), 4096, 0
    run = *run, "--models", "xgboost,ga-svr"
    while True:
        (disk / "ballast").write_bytes(b"")
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - room))
        with redirect_stderr(io.StringIO()) as said:
            code = eyewall(*run, "--out", disk / "out")
        if code == 0:
            break
        assert (code, "out: the disk is full" in said.getvalue()) == (1, True), (room, said.getvalue())
        assert contents(disk / "out") == earlier
        room, failures = int(room * float(growth)), failures + 1
    assert failures > 3
    assert eyewall(*run, "--out", folder / "roomy") == 0
    assert_same_results(disk / "out", folder / "roomy")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
