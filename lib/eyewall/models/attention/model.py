"""`attention`: an ensemble of dual-attention networks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.attention.design import Course, Design, Inputs, Lessons, Outputs
from eyewall.models.attention.inputs import (
    SERIES,
    STEPS_HOURS_AGO,
    central_longitude,
    environment_factors,
    series,
    static_factors,
)
from eyewall.models.base import Model
from eyewall.models.linear import column_moments, standard_scores
from eyewall.models.samples import Samples
from eyewall.models.worldwide import worldwide_samples
from eyewall.tables import FIX_KEY, combinations

_SHARES = {"own": 0.45, "real time": 0.15, "worldwide": 0.4}  # of each batch
_REFIT_SHARE = 0.3  # of the first training's steps
_FEWEST_STEPS = 300


class Attention(Model):
    """It learns from the user's storms, the same as they would have looked live, and earlier storms worldwide.

    Flags tell it which a row is. A refit goes on from the weights that it has.
    """

    members: Sequence[list[np.ndarray]] = ()

    def refit(self, samples: Samples, pool: Pool) -> None:
        self.members = pool.map(train_network, *self.plan(samples), "Training the attention networks", isolated=True)

    def plan(self, samples: Samples) -> tuple[Lessons, list[Course]]:
        """What the members learn from these samples, and how. The first samples set the scales."""
        settings = self.settings.attention
        if not self.arrays:
            self._learn_scales(samples)
        lessons, design = self._lessons(samples), self._design()
        steps = max(settings.epochs * len(samples) / (_SHARES["own"] * settings.batch_rows), _FEWEST_STEPS)
        steps, rate = (steps * _REFIT_SHARE, settings.rate / 2) if self.members else (steps, settings.rate)
        seeds = np.random.SeedSequence([self.settings.seed, len(samples)]).generate_state(settings.members) >> 1
        starts: Sequence[list[np.ndarray] | None] = self.members or (None,) * settings.members
        return lessons, [
            Course(design, int(seed), int(steps), rate, start) for seed, start in zip(seeds, starts, strict=True)
        ]

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        return self._outputs(samples, pool).change * self.arrays["change_scale"]

    def tables(self, samples: Samples, pool: Pool) -> dict[str, pd.DataFrame]:
        """The mean attention in each forecast: to each series at each step, and to each step at each lead."""
        outputs, keys = self._outputs(samples, pool), samples.fixes[FIX_KEY]
        layouts: dict[str, tuple[np.ndarray, dict[str, Sequence[object]]]] = {
            "feature_attention": (outputs.feature_weights, {"hours_ago": STEPS_HOURS_AGO, "series": SERIES}),
            "temporal_attention": (outputs.temporal_weights, {"lead": samples.leads, "hours_ago": STEPS_HOURS_AGO}),
        }
        return {
            name: keys.merge(combinations(axes), "cross").assign(weight=weights.ravel())
            for name, (weights, axes) in layouts.items()
        }

    def save(self, folder: Path) -> None:
        super().save(folder)
        for index, weights in enumerate(self.members):
            np.savez(folder / f"network-{index:03}.npz", *weights)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.members = [list(np.load(path).values()) for path in sorted(folder.glob("network-*.npz"))]

    def _learn_scales(self, samples: Samples) -> None:
        arrays = self.arrays
        arrays["centre_lon"] = np.array(central_longitude(samples))
        arrays["static_factors"] = static_factors(samples).columns.to_numpy(str)
        for name, values in zip(Inputs._fields, self._raw_inputs(samples), strict=True):
            flat = values.reshape(-1, len(SERIES)) if name == "sequence" else values
            arrays[f"{name}_mean"], arrays[f"{name}_spread"] = column_moments(flat)
        arrays["change_scale"] = change_scale(samples)

    def _raw_inputs(self, samples: Samples) -> Inputs:
        static = static_factors(samples)[list(self.arrays["static_factors"])].to_numpy(float)
        environment = environment_factors(samples)
        covered = np.where(np.isnan(environment).all(axis=1), 0, 1)
        return Inputs(
            series(samples, float(self.arrays["centre_lon"])), static, np.column_stack([environment, covered])
        )

    def _inputs(self, samples: Samples, worldwide: bool = False) -> Inputs:
        raw, arrays = self._raw_inputs(samples), self.arrays
        if worldwide:
            raw = raw._replace(environment=np.full((len(samples), len(arrays["environment_mean"])), np.nan))
        sequence, static, environment = (
            standard_scores(values, arrays[f"{name}_mean"], arrays[f"{name}_spread"], 5).astype(np.float32)
            for name, values in raw._asdict().items()
        )
        flags = np.full((len(samples), 2), [worldwide, samples.real_time], np.float32)
        return Inputs(sequence, np.hstack([static, flags]), environment)

    def _lessons(self, samples: Samples) -> Lessons:
        sources = {"own": samples, "real time": samples.as_if_live}
        if self.settings.attention.pretrain:
            sources["worldwide"] = worldwide_samples(samples, self.settings.train_from)
        used = {
            name: source.take(~np.isnan(source.change).all(axis=(1, 2))) for name, source in sources.items() if source
        }
        inputs = [self._inputs(source, name == "worldwide") for name, source in used.items()]
        change = np.concatenate([source.change for source in used.values()]) / self.arrays["change_scale"]
        chance = np.concatenate(
            [np.full(len(source), _SHARES[name] / max(len(source), 1)) for name, source in used.items()]
        )
        return Lessons(Inputs(*map(np.concatenate, zip(*inputs, strict=True))), change.astype(np.float32), chance)

    def _design(self) -> Design:
        arrays = self.arrays
        sizes = len(arrays["static_mean"]) + 2, len(arrays["environment_mean"]), len(arrays["change_scale"])
        return Design(len(STEPS_HOURS_AGO), len(SERIES), *sizes, self.settings.attention)

    def _outputs(self, samples: Samples, pool: Pool) -> Outputs:
        shares = [self.members[share.start : share.stop] for share in pool.split(len(self.members))]
        found = pool.map(run_networks, (self._design(), self._inputs(samples)), shares, isolated=True)
        members = [member for share in found for member in share]
        return Outputs(*(np.mean(parts, axis=0, dtype=float) for parts in zip(*members, strict=True)))


def change_scale(samples: Samples) -> np.ndarray:
    """The spread of each lead's changes. East and poleward share theirs, so that the loss is a distance."""
    scale = column_moments(samples.change.reshape(len(samples), -1))[1].reshape(-1, 3)
    scale[:, :2] = scale[:, :2].mean(axis=1, keepdims=True)
    return scale


def train_network(lessons: Lessons, course: Course) -> list[np.ndarray]:
    from eyewall.models.attention.training import train

    return train(lessons, course)


def run_networks(shared: tuple[Design, Inputs], members: Sequence[list[np.ndarray]]) -> list[Outputs]:
    from eyewall.models.attention.training import run

    return run(shared[0], members, shared[1])
