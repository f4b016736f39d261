import os
from pathlib import Path

import pytest
from hypothesis import settings

from eyewall.compute.launch import open_pool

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
def spark():
    """A pool on real Spark, with a number of workers that differs from the in-process pool's in the tests."""
    with open_pool("local[3]") as pool:
        yield pool
