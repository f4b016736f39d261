import os
import subprocess
import sys
from pathlib import Path

from eyewall.shipping import write_zip

KERNEL = """
import zlib
import numpy as np
from eyewall.selection import lowrank
found = lowrank.factor_kernels(np.random.default_rng(0).normal(size=(8, 1203)).astype("f4"), 0.5, 1e-4)
print(lowrank.__file__, len(lowrank._factor.stats.cache_hits), zlib.crc32(found.basis))
"""


def from_zip(folder, cache, script):
    """What a worker prints, with the zip in a new folder as in each of Spark's jobs."""
    folder.mkdir()
    write_zip(folder / "eyewall.zip")
    environment = os.environ | {"PYTHONPATH": str(folder / "eyewall.zip"), "XDG_CACHE_HOME": str(cache)}
    environment.pop("NUMBA_CACHE_DIR", None)
    return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()


def test_a_kernel_compiled_in_one_job_serves_the_next_and_rounds_alike(tmp_path):
    first, second = (from_zip(tmp_path / job, tmp_path / "cache", KERNEL) for job in "ab")
    assert first[0] == second[0]
    assert first[0].startswith(str(tmp_path / "cache"))
    assert (first[1], second[1]) == ("0", "1")
    assert first[2] == second[2]


def test_a_worker_without_a_home_unpacks_beside_the_zip(tmp_path):
    (tmp_path / "file").touch()
    (source,) = from_zip(tmp_path / "job", tmp_path / "file", "import eyewall.errors as m; print(m.__file__)")
    assert source.startswith(str(tmp_path / "job"))
    assert Path(source).is_file()
