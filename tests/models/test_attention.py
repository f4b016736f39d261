import numpy as np

from eyewall.models.attention.design import Course, Design, Inputs, Lessons
from eyewall.models.attention.model import run_networks, train_network
from eyewall.settings.models import AttentionSettings


def test_attention_finds_a_planted_series_and_step():
    sequence = np.random.default_rng(0).normal(size=(4000, 4, 5)).astype(np.float32)
    inputs, signal = Inputs(sequence, *np.zeros((2, 4000, 0), np.float32)), sequence[:, 1, 3]
    change = np.repeat(signal[:, None, None], 3, axis=2)
    change[::3] = np.nan  # leads that were not observed
    design = Design(4, 5, 0, 0, 1, AttentionSettings(units=4, batch_rows=64))
    weights = train_network(Lessons(inputs, change, np.ones(4000)), Course(design, 0, 1500, 0.01))
    (found,) = run_networks((design, inputs), [weights])
    assert np.abs(found.change[:, 0, 0] - signal).mean() < 0.1
    features, steps = found.feature_weights[:, 1].mean(axis=0), found.temporal_weights[:, 0].mean(axis=0)
    assert features[3] > 2 * np.delete(features, 3).max()
    assert steps[1] > 2 * np.delete(steps, 1).max()
