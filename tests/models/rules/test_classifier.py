import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from eyewall.models.rules.classifier import RuleClassifier
from eyewall.settings.evolution import EvolutionSettings


@parametrize_with_checks([RuleClassifier(evolution=EvolutionSettings(population=10, generations=3))])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_it_finds_a_planted_rule_for_a_rare_class():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (3000, 3)), columns=["shear", "sea", "noise"])
    labels = np.where((table["shear"] == 0) & (table["sea"] == 3), "rapid", "slow")
    model = RuleClassifier(event="rapid").fit(table[:2000], labels[:2000], validation=np.arange(2000) >= 1500)
    assert model.rules_ == [(["shear=LO", "sea=HI"], "rapid", 1)]
    assert model.predict(table[2000:]).tolist() == labels[2000:].tolist()
    with pytest.raises(ValueError, match="one of two classes"):
        RuleClassifier(event="fast").fit(table, labels)
