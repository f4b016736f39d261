import fcntl
import os
from pathlib import Path

import pytest
from hypothesis import settings

from eyewall.compute.launch import open_pool
from tests.storms import eyewall, make_storms, write_study

settings.register_profile("eyewall", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("eyewall")


@pytest.fixture(scope="session")
def data():
    """The real data beside the checkout. A stranger's checkout skips these tests; CI may not."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with generated inputs and, under `run`, every model trained on them. Test processes share it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "trained"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "run/run.json").exists():
            assert eyewall("run", *write_study(folder, *make_storms()), "--out", folder / "run") == 0
    return folder


@pytest.fixture(scope="session")
def spark():
    """A pool on real Spark, with a number of workers that differs from the in-process pool's in the tests."""
    with open_pool("local[3]") as pool:
        yield pool
