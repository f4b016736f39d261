"""`ga-svr`: the change in wind, with a search for each lead."""

from dataclasses import fields

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.boosted import MAIN_FACTORS
from eyewall.models.samples import Samples
from eyewall.models.svr.machine import Machine, Parameters
from eyewall.models.svr.scaling import Scaling
from eyewall.models.svr.search import fit_machine, search_parameters
from eyewall.settings.models import SvrSettings

PAPER_FACTORS = [
    *["wind_now", "lon_east", "abs_lat"],
    *[f"{name}_{hours}h" for name in ("wind_change", "motion_east", "motion_poleward") for hours in (6, 12, 18)],
    *[
        f"{name}_{hours}h"
        for name in ("wind_acceleration", "acceleration_east", "acceleration_poleward")
        for hours in (6, 12)
    ],
    *[f"climate_{part}_{hours}h" for part in ("wind", "east", "poleward") for hours in (12, 24, 36, 48)],
]
_MINOR_EMPHASIS = 0.3
_FEWEST_ROWS = 5


class GaSvr(Model):
    """It forecasts no position. Inputs are every factor of the history, and those selected for the wind."""

    def fit(self, training: Samples, validation: Samples, pool: Pool) -> None:
        settings, histories = self.settings.ga_svr, []
        self.arrays["factors"] = training.history.columns.to_numpy(str)
        inputs, held_out = self._inputs(training), self._inputs(validation)
        self.arrays["emphasis"] = np.full(inputs.shape[1], _MINOR_EMPHASIS)
        self.arrays["emphasis"][np.flatnonzero(np.isin(self.arrays["factors"], MAIN_FACTORS))] = 1
        self.arrays["parameters"] = np.tile(
            [1, 0.3 / np.square(self.arrays["emphasis"]).sum(), 0.1], (len(training.leads), 1)
        )
        for index, lead in enumerate(training.leads):
            target, outcome = training.change[:, index, 2], validation.change[:, index, 2]
            if min(np.isfinite(target).sum(), np.isfinite(outcome).sum()) >= _FEWEST_ROWS:
                scaling = _scaling(inputs, target, settings, self.arrays["emphasis"])
                rows = scaling.rows(inputs, target), scaling.rows(held_out, outcome)
                seed, checkpoint = self.settings.seed + lead, self.checkpoint(f"search-{lead}")
                self.arrays["parameters"][index], history = search_parameters(*rows, settings, seed, pool, checkpoint)
                unit = scaling.target[1] ** (2 if settings.fitness == "training" else 1)
                histories.append(history.assign(lead=lead, best=history["best"] * unit, mean=history["mean"] * unit))
        searched = pd.concat(histories) if histories else pd.DataFrame({"lead": []})
        self.arrays["search"] = searched.to_records(index=False).view(np.ndarray)
        self.refit(training, pool)

    def refit(self, samples: Samples, pool: Pool) -> None:
        shared = self._inputs(samples), samples.change[:, :, 2], self.arrays, self.settings.ga_svr, self.settings.seed
        for index, arrays in enumerate(pool.map(_fit_lead, shared, range(len(samples.leads)), "Fitting the SVRs")):
            self.arrays = self.arrays | {f"{name}_{index}": array for name, array in arrays.items()}

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        inputs, change = self._inputs(samples), np.full_like(samples.change, np.nan)
        for index in range(len(samples.leads)):
            stored = {
                name.removesuffix(f"_{index}"): array
                for name, array in self.arrays.items()
                if name.endswith(f"_{index}")
            }
            if stored:
                scaling = Scaling(*(stored[field.name] for field in fields(Scaling)))
                gamma, kind = self.arrays["parameters"][index, 1], self.settings.ga_svr.kernel
                machine = Machine(stored["points"], stored["weights"], float(stored["intercept"]), gamma, kind)
                change[:, index, 2] = scaling.restore(machine.predict(scaling.inputs(inputs)))
        return change

    def tables(self, samples: Samples, pool: Pool) -> dict[str, pd.DataFrame]:
        best = pd.DataFrame(self.arrays["parameters"], pd.Index(samples.leads, name="lead"), Parameters._fields)
        return {
            "svr_settings": best.assign(kernel=self.settings.ga_svr.kernel).reset_index(),
            "svr_fitness": pd.DataFrame(self.arrays["search"]),
        }

    def _inputs(self, samples: Samples) -> np.ndarray:
        history = samples.history[list(self.arrays["factors"])]
        return np.hstack([history, samples.environment.get("wind", history[[]])], dtype=np.float32)


def _scaling(inputs: np.ndarray, target: np.ndarray, settings: SvrSettings, emphasis: np.ndarray) -> Scaling:
    known = ~np.isnan(target)
    return Scaling.fit(inputs[known], target[known], settings, emphasis)


def _fit_lead(
    shared: tuple[np.ndarray, np.ndarray, dict[str, np.ndarray], SvrSettings, int], index: int
) -> dict[str, np.ndarray]:
    inputs, targets, arrays, settings, seed = shared
    if np.isfinite(targets[:, index]).sum() < _FEWEST_ROWS:
        return {}
    scaling = _scaling(inputs, targets[:, index], settings, arrays["emphasis"])
    parameters = Parameters(*arrays["parameters"][index].tolist())
    machine = fit_machine(scaling.rows(inputs, targets[:, index]), parameters, settings, seed)
    return vars(scaling) | {
        "points": machine.points,
        "weights": machine.weights,
        "intercept": np.array(machine.intercept),
    }
