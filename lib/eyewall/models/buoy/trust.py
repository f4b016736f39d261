"""Falling back on persistence while recent forecasts have been worse than it, as when a bloom has ended."""

import numpy as np
import pandas as pd

_HALF_LIFE = 24
MEMORY_STEPS = 20 * _HALF_LIFE  # older forecasts weigh under a millionth
_PAIRS_PER_VOTE = 150
_SPIKE = 4  # usual movements in one step, past which a pair counts no more


def trust(forecast: np.ndarray, change: np.ndarray, reach: int, training_pairs: int) -> np.ndarray:
    """For consecutive steps, the share of the forecast change to keep. Step i knows `change` up to step i - `reach`.

    It is the least-squares slope of change on forecast, (sum f c + p) / (sum f^2 + p), within 0 and 1. The prior p
    holds it at 1 against noise, the more firmly the more the models had to learn from.
    """
    weight = 1 / (1 + (forecast**2 + change**2) / (_SPIKE**2 * reach))
    terms = weight * [forecast * change, forecast**2, np.minimum((change - forecast) ** 2, change**2)]
    known = pd.DataFrame(np.nan_to_num([*terms, ~np.isnan(change)]).T).shift(reach, fill_value=0)
    agreement, size, noise, count = known.ewm(halflife=_HALF_LIFE).sum().to_numpy().T
    prior = training_pairs / _PAIRS_PER_VOTE * noise / np.maximum(count, 1e-9) + 1e-12
    return np.clip((agreement + prior) / (size + prior), 0, 1)
