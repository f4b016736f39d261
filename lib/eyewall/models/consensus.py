"""`consensus`: a weighted mean of the trained models."""

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.correction import has_environment
from eyewall.models.samples import QUANTITIES, Samples
from eyewall.tables import combinations

# A few seasons cannot tell close weights apart, so a mix must earn its distance from the one that did best on CMA's
# 2008 to 2017 seasons.
_USUAL_WEIGHTS = {"xgboost": 0.25, "ga-svr": 0.05, "attention": 0.7}
_PULL = 0.04
_FEWEST_ROWS = 200


class Consensus(Model):
    """Weights for each lead and quantity come from the validation seasons, apart for fixes with and without factors."""

    def fit(self, training: Samples, validation: Samples, pool: Pool) -> None:
        members = [name for name in _USUAL_WEIGHTS if name in validation.guidance]
        if not {"xgboost", "attention"} & {*members}:
            members.append("xgboost-history" if "xgboost-history" in validation.guidance else "cliper")
        forecasts = np.stack([validation.guidance[name] for name in members])
        usual = np.array([_USUAL_WEIGHTS.get(name, _USUAL_WEIGHTS["xgboost"]) for name in members])
        weights = np.zeros((2, len(members), len(validation.leads), 3))
        for quantity, part in QUANTITIES.items():
            covered = has_environment(validation, quantity)
            for kind, rows in enumerate((~covered, covered)):
                rows = rows if rows.sum() >= _FEWEST_ROWS else np.ones_like(rows)
                for lead in range(len(validation.leads)):
                    found = _best_mix(forecasts[:, rows, lead, part], validation.change[rows, lead, part], usual)
                    weights[kind, :, lead, part] = found[:, None]
        self.arrays = {"members": np.array(members), "weights": weights}

    def refit(self, samples: Samples, pool: Pool) -> None:
        """The members have seen these samples, so the weights stay."""

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        forecasts = np.stack([samples.guidance[name] for name in self.arrays["members"]], axis=1)
        change = np.empty_like(samples.change)
        for quantity, part in QUANTITIES.items():
            weights = self.arrays["weights"][has_environment(samples, quantity).astype(int)]
            change[..., part] = (np.nan_to_num(forecasts) * weights).sum(axis=1)[..., part]
        return change

    def tables(self, samples: Samples, pool: Pool) -> dict[str, pd.DataFrame]:
        axes = {
            "factors": ["without", "with"],
            "model": self.arrays["members"],
            "lead": samples.leads,
            "quantity": list(QUANTITIES),
        }
        table = combinations(axes)
        table["weight"] = self.arrays["weights"][..., 1:].ravel()
        return {"consensus_weights": table if samples.environment else table[table["factors"] == "without"]}


def _best_mix(forecasts: np.ndarray, observed: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Weights of at least 0 that sum to 1, for the least mean distance. A member that forecasts nothing gets none."""
    from scipy.optimize import minimize

    taking_part = ~np.isnan(forecasts).any(axis=(1, 2))
    misses = (forecasts - observed)[taking_part][:, ~np.isnan(observed).any(axis=1)]
    weights = np.zeros(len(forecasts))
    usual = weights[taking_part] = usual[taking_part] / usual[taking_part].sum()
    if len(misses) > 1 and misses.any():
        unit = np.linalg.norm(misses, axis=2).mean()

        def cost(mix: np.ndarray) -> float:
            error = np.linalg.norm(np.einsum("m,mrq->rq", mix, misses), axis=1).mean()
            return error / unit + _PULL * np.square(mix - usual).sum()

        whole = {"type": "eq", "fun": lambda mix: mix.sum() - 1}
        found = minimize(cost, usual, method="SLSQP", bounds=[(0, 1)] * len(usual), constraints=whole, tol=1e-10).x
        weights[taking_part] = found.round(3) / found.round(3).sum()
    return weights
