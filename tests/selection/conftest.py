import numpy as np
import pandas as pd
import pytest

from eyewall.compute.pool import Pool
from eyewall.selection.sample import sample_table
from eyewall.selection.stages import Selector
from eyewall.settings.selection import SelectionSettings


@pytest.fixture
def selector():
    def make(factors, targets, pool=None, groups=None, **settings):
        table = pd.DataFrame(factors, columns=[f"f{at:02}" for at in range(factors.shape[1])])
        settings = SelectionSettings.model_validate(settings)
        sample = sample_table(table, targets.reshape(len(table), -1), groups, settings.scaling)
        return Selector(sample, settings, pool or Pool(2))

    return make


@pytest.fixture
def tangled():
    """Correlated factors, some skewed or discrete, and two targets that depend on a few of them."""

    def make(rows=300, columns=14, seed=0):
        random = np.random.default_rng(seed)
        factors = random.normal(size=(rows, columns)) + random.normal(size=(rows, 3)) @ random.random((3, columns))
        factors[:, 1], factors[:, 2] = np.exp(factors[:, 1]), factors[:, 2].round()
        targets = np.column_stack([np.sin(factors[:, 0]) + factors[:, 3], factors[:, 4] * factors[:, 5]])
        return factors, targets + random.normal(size=targets.shape) / 2

    return make
