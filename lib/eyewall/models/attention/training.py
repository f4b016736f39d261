"""Training and running networks inside a task."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from eyewall.compute.keras_runtime import keras, rate_schedule, reset_optimiser, silenced, tf
from eyewall.models.attention.design import Course, Design, Inputs, Lessons, Outputs
from eyewall.models.attention.network import build_network, miss_loss

_STEPS_PER_CALL = 50
_ROWS_PER_CALL = 2048


class _Trainer:
    """Many steps of training as one XLA program. Compiling takes seconds, so a worker keeps it for the next network."""

    def __init__(self, design: Design) -> None:
        self.network = build_network(design, 0)
        self.optimiser = keras.optimizers.AdamW(weight_decay=design.settings.weight_decay)
        self.optimiser.exclude_from_weight_decay(var_names=["bias"])
        self.optimiser.build(self.network.trainable_variables)
        self.learn = tf.function(self._learn, jit_compile=True, autograph=False)

    def _learn(self, inputs: tuple[Any, ...], change: Any, rates: Any) -> None:
        def step(index: Any) -> list[Any]:
            with tf.GradientTape() as tape:
                predicted = self.network(tuple(batches[index] for batches in inputs), training=True)[0]
                loss = miss_loss(change[index], predicted)
            variables = self.network.trainable_variables
            self.optimiser.learning_rate.assign(rates[index])
            self.optimiser.apply(tape.gradient(loss, variables, unconnected_gradients="zero"), variables)
            return [index + 1]

        tf.while_loop(lambda index: index < _STEPS_PER_CALL, step, [0])


_trainer = lru_cache(maxsize=2)(_Trainer)


def train(lessons: Lessons, course: Course) -> list[np.ndarray]:
    """The trained weights. They depend on the lessons and the course, and not on what the worker trained before."""
    trainer, rng = _trainer(course.design), np.random.default_rng(course.seed)
    untrained = build_network(course.design, course.seed)
    for variable, fresh in zip(trainer.network.variables, untrained.variables, strict=True):
        variable.assign(fresh)  # the dropout layers' random state too
    if course.start:
        trainer.network.set_weights(course.start)
    reset_optimiser(trainer.optimiser)
    calls = -(-course.steps // _STEPS_PER_CALL)
    rates = rate_schedule(course.rate, calls * _STEPS_PER_CALL, 0.03)
    draws = _draw_rows(lessons.chance, len(rates) * course.design.settings.batch_rows, rng)
    for rows, rate in zip(draws.reshape(calls, _STEPS_PER_CALL, -1), rates.reshape(calls, -1), strict=True):
        with silenced():
            trainer.learn(tuple(lessons.inputs.take(rows)), lessons.change[rows], rate.astype(np.float32))
    return trainer.network.get_weights()


def _draw_rows(chance: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Systematic sampling: each row is drawn as often as its chance says, to within one."""
    edges = np.cumsum(chance) / chance.sum()
    return rng.permutation(
        np.minimum(np.searchsorted(edges, (np.arange(count) + rng.random()) / count), len(edges) - 1)
    )


_blank_network = lru_cache(maxsize=2)(build_network)


def run(design: Design, members: Sequence[list[np.ndarray]], inputs: Inputs) -> list[Outputs]:
    """Each member's outputs."""
    network, outputs = _blank_network(design, 0), []
    for weights in members:
        network.set_weights(weights)
        starts = range(0, len(inputs.sequence), _ROWS_PER_CALL)
        parts = [network(tuple(inputs.take(slice(start, start + _ROWS_PER_CALL)))) for start in starts]
        outputs.append(Outputs(*map(np.concatenate, zip(*parts, strict=True))))
    return outputs
