import numpy as np
import pytest
import xgboost

from eyewall.compute.pool import Pool
from eyewall.selection.binning import quantile_codes
from eyewall.selection.elimination import Experiment, eliminate
from eyewall.selection.sample import hold_out
from eyewall.settings.selection import EliminationSettings
from tests import textbook_selection as textbook


def refitted_error(experiment, kept):
    """From scratch, on a table that holds only the kept columns."""
    codes, test, misses = experiment.codes[:, kept], experiment.held_out, []
    for target in experiment.targets.T:
        rows = iter(experiment.round_rows())

        def squared_error(predicted, _, target=target, rows=rows):
            seen = next(rows)
            return (predicted - target[~test]) * seen, seen

        matrix = xgboost.DMatrix(codes[~test])
        booster = xgboost.train(experiment.parameters(), matrix, experiment.settings.rounds, obj=squared_error)
        misses.append(booster.inplace_predict(codes[test]).astype(float) - target[test])
    return np.linalg.norm(misses, axis=0).mean()


@pytest.mark.parametrize("seed", range(3))
def test_any_number_of_workers_gives_the_serial_answer(tangled, seed):
    factors, targets = tangled(400, 20, seed)
    held_out, settings = hold_out(np.arange(400), 0.2, seed), EliminationSettings(rounds=8)
    codes = np.ascontiguousarray(quantile_codes(factors.T, settings.bins).T)
    experiment = Experiment(codes, targets.astype(np.float32), held_out, 20, settings, seed)
    expected = textbook.eliminate(lambda kept: refitted_error(experiment, kept), 20)
    assert len(expected) < 20
    for workers in (1, 5):
        assert sorted({*range(20)} - eliminate(experiment, range(20), 1, Pool(workers)).keys()) == expected


def test_held_out_rows_are_whole_groups():
    groups = np.random.default_rng(0).integers(50, size=1000)
    held_out = hold_out(groups, 0.2, 0)
    assert len({*groups[held_out]}) == 10
    assert not {*groups[held_out]} & {*groups[~held_out]}
