import numpy as np

from eyewall.compute.pool import Pool
from eyewall.models.trees import Forest
from eyewall.settings.models import TreeSettings


def test_a_task_for_each_target_gives_the_trees_of_a_task_for_each_lead():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(600, 6)).astype(np.float32)
    targets = np.where(random.random(inputs.shape) < 0.5, np.nan, inputs**2)
    settings = TreeSettings(rounds=5, leaf_rows=1, l2=1)
    few, many = (Forest.fit(inputs, targets, settings, 0, Pool(workers)) for workers in (1, 6))
    assert few == many
    assert few.predict(inputs, Pool(1)).std(axis=0).all()
