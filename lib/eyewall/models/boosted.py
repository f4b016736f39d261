"""XGBoost on a storm's history, from a smooth start."""

from pathlib import Path

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.models.baselines import Cliper, fit_leads
from eyewall.models.linear import apply_ridge, column_moments, standard_scores
from eyewall.models.nystroem import gaussian_kernel, pick_landmarks, row_blocks, whitening
from eyewall.models.path import along_forecast
from eyewall.models.samples import Samples
from eyewall.models.trees import Forest

MAIN_FACTORS = [
    *["abs_lat", "lon_east", "year_sin", "year_cos", "motion_east", "motion_poleward"],
    *["wind_now", "wind_change_12h", "wind_below_peak", "land_distance_0h", "land_distance_24h"],
    *["land_fraction_12h", "land_fraction_24h", "land_fraction_48h"],
]
_MINOR_WEIGHT = 0.15  # of the other factors in the kernel's distance
_GAMMA = 0.025
_LANDMARKS = 400
_PENALTY, _KERNEL_PENALTY = 330.0, 1.5


class SmoothHistory(Cliper):
    """CLIPER, and on its misses a ridge regression: linear in all factors, a Gaussian kernel in the main ones."""

    def refit(self, samples: Samples, pool: Pool) -> None:
        super().refit(samples, pool)
        arrays = self.arrays
        arrays["factors"] = samples.history.columns.to_numpy(str)
        inputs = self.inputs(samples)
        arrays["factor_mean"], arrays["factor_spread"] = column_moments(inputs)
        arrays["landmarks"] = landmarks = self._scores(pick_landmarks(inputs, _LANDMARKS, self.settings.seed))[1]
        white = whitening(gaussian_kernel(landmarks, landmarks, _GAMMA)) * np.sqrt(_PENALTY / _KERNEL_PENALTY)
        linear = inputs.shape[1]
        terms = np.empty((len(inputs), linear + white.shape[1]), np.float32)
        for rows in row_blocks(len(inputs)):
            terms[rows, :linear], places = self._scores(inputs[rows])
            terms[rows, linear:] = gaussian_kernel(places, landmarks, _GAMMA) @ white
        weights = fit_leads(terms, samples.change - super().predict(samples, pool), _PENALTY, pool)
        arrays["smooth"] = np.vstack([weights[:linear], white @ weights[linear:-1], weights[-1:]])

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        change, inputs = super().predict(samples, pool), self.inputs(samples)
        for rows in row_blocks(len(inputs)):
            scores, places = self._scores(inputs[rows])
            terms = np.hstack([scores, gaussian_kernel(places, self.arrays["landmarks"], _GAMMA)])
            change[rows] += apply_ridge(terms, self.arrays["smooth"]).reshape(len(terms), -1, 3)
        return change

    def inputs(self, samples: Samples) -> np.ndarray:
        return samples.history[list(self.arrays["factors"])].to_numpy(np.float32)

    def _scores(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Standard scores, and the same weighted for the kernel's distance."""
        scores = standard_scores(inputs, self.arrays["factor_mean"], self.arrays["factor_spread"], 4)
        return scores, scores * np.where(np.isin(self.arrays["factors"], MAIN_FACTORS), 1, _MINOR_WEIGHT)


class BoostedHistory(SmoothHistory):
    """Trees fit trends badly, such as decay over land in proportion to the wind, so they start from the smooth fit.

    They also see that forecast, and the land along it. The last 6 h of a best track can be trusted as those of a live
    one cannot, so real-time input gets a smooth fit of its own.
    """

    live: SmoothHistory | None = None

    def refit(self, samples: Samples, pool: Pool) -> None:
        super().refit(samples, pool)
        smooth = super().predict(samples, pool)
        inputs, misses = self._tree_inputs(samples, smooth), (samples.change - smooth).reshape(len(samples), -1)
        self.forest = Forest.fit(inputs, misses, self.settings.xgboost, self.settings.seed, pool)
        if samples.as_if_live:
            self.live = SmoothHistory(self.settings)
            self.live.refit(samples.as_if_live, pool)

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        smooth = SmoothHistory.predict(self.live if samples.real_time and self.live else self, samples, pool)
        return smooth + self.forest.predict(self._tree_inputs(samples, smooth), pool).reshape(smooth.shape)

    def _tree_inputs(self, samples: Samples, smooth: np.ndarray) -> np.ndarray:
        return np.hstack([self.inputs(samples), along_forecast(samples, smooth)], dtype=np.float32)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.forest.save(folder)
        if self.live:
            self.live.save(folder / "real-time")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.forest, self.live = Forest.load(folder), SmoothHistory(self.settings)
        self.live.load(folder / "real-time")
