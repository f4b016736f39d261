"""NX_HSIC0_CLU as a researcher would write it from the paper. The tests and the benchmark both measure against it."""

import numpy as np
import xgboost
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel


def centred_kernel(targets):
    """H S H, rows first."""
    kernel = rbf_kernel(targets, gamma=0.5 / targets.shape[1])
    return kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()


def hsic0(factors, centred):
    """tr(K H S H) / (n - 1)^2, as a sum of products: the matrix product itself would be slower still."""
    return np.vdot(rbf_kernel(factors, gamma=0.5 / factors.shape[1]), centred) / (len(factors) - 1) ** 2


def grow(factors, targets, count):
    chosen, centred = {}, centred_kernel(targets)
    for _ in range(count):
        left = [factor for factor in range(factors.shape[1]) if factor not in chosen]
        scores = [hsic0(factors[:, [*chosen, factor]], centred) for factor in left]
        chosen[left[np.argmax(scores)]] = max(scores)
    return chosen


def nmi(factor_bins, target_bins):
    return [sum(normalized_mutual_info_score(x, y) for y in target_bins.T) for x in factor_bins.T]


def eliminate(error, factors):
    """Visit each factor once, and drop it if `error` of the rest is strictly lower."""
    kept = list(range(factors))
    to_beat = error(kept)
    for factor in range(factors):
        rest = [other for other in kept if other != factor]
        if rest and (trial := error(rest)) < to_beat:
            kept, to_beat = rest, trial
    return kept


def held_out_error(inputs, targets, held_out):
    """The paper's model through XGBoost's scikit-learn interface, on every core."""
    model = xgboost.XGBRegressor(
        n_estimators=30, max_depth=5, gamma=0, subsample=0.8, reg_lambda=1, reg_alpha=0.8, learning_rate=0.3
    )
    predicted = model.fit(inputs[~held_out], targets[~held_out]).predict(inputs[held_out])
    return np.linalg.norm(predicted - targets[held_out], axis=1).mean()
