"""The Keras LSTM. Import this module only inside a task."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from eyewall.compute.keras_runtime import keras, rate_schedule, reset_optimiser, silenced, tf
from eyewall.models.buoy.inputs import Inputs
from eyewall.settings.buoy import LstmSettings

_UPDATES_PER_CALL = 25
_DRIVER_CHANNELS = 3
_DECAY = 250  # over the root of the rows, so that a short record gets a simpler network


class Shape(NamedTuple):
    """All that decides the network's graph."""

    patches: int
    drivers: int
    direct: int
    leads: int
    settings: LstmSettings

    @classmethod
    def of(cls, inputs: Inputs, settings: LstmSettings) -> Shape:
        _, drivers, direct = _batch(inputs, np.zeros(1, int), settings.patch)
        return cls(drivers.shape[1], drivers.shape[2], direct.shape[1], len(inputs.reach), settings)


def train(inputs: Inputs, lessons: np.ndarray, settings: LstmSettings, seed: int) -> list[np.ndarray]:
    """The weights, which do not depend on what the worker trained before."""
    shape, rng = Shape.of(inputs, settings), np.random.default_rng(seed)
    trainer, rows = _trainer(shape), np.flatnonzero(~np.isnan(lessons).all(axis=1))
    trainer.reset(_network(shape, seed).get_weights())
    calls = -(-min(settings.updates, settings.epochs * len(rows) // settings.batch_rows + 1) // _UPDATES_PER_CALL)
    rates = rate_schedule(settings.rate, calls * _UPDATES_PER_CALL, 0.05)
    spread = np.nanmean(np.abs(lessons), axis=0) + 1e-6
    schedule = np.column_stack([rates, np.exp(-rates * _DECAY / np.sqrt(len(rows)))]).astype(np.float32)
    for part in np.split(schedule, calls):
        drawn = rng.choice(rows, (_UPDATES_PER_CALL, settings.batch_rows), p=inputs.weights(rows) / len(rows))
        own, drivers, direct = _batch(inputs, drawn, settings.patch)
        drivers *= rng.random((*drawn.shape, 1, shape.drivers)) < 0.7  # sensors fail, so lean on none of them
        with silenced():
            trainer.learn((own, drivers, direct), (lessons[drawn] / spread).astype(np.float32), part)
    *hidden, kernel = trainer.network.get_weights()
    return [*hidden, (kernel * spread).astype(np.float32)]


def predict(inputs: Inputs, rows: np.ndarray, settings: LstmSettings, weights: list[np.ndarray]) -> np.ndarray:
    """The change at each lead."""
    network = _blank_network(Shape.of(inputs, settings), 0)
    network.set_weights(weights)
    return np.asarray(network(_batch(inputs, rows, settings.patch)), float)


def _batch(inputs: Inputs, rows: np.ndarray, patch: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The target in patches of steps, the drivers and clock at each patch's end, and what bypasses the LSTM."""
    history = inputs.history(rows) / 3
    padded = np.pad(history, [*[(0, 0)] * rows.ndim, (-inputs.window % patch, 0)], "edge")
    ends = inputs.past(rows)[..., (inputs.window - 1) % patch :: patch]
    own = np.concatenate([np.arcsinh(padded).reshape(*ends.shape, patch), inputs.clock[ends]], axis=-1)
    drivers = inputs.drivers[ends] if inputs.drivers.size else np.zeros((*ends.shape, 1), np.float32)
    direct = [history, inputs.summary[rows], inputs.rhythm[rows].reshape(*rows.shape, -1)]
    return own, drivers, np.concatenate(direct, axis=-1)


def _network(shape: Shape, seed: int) -> Any:
    layers, units = keras.layers, shape.settings.units
    start = [keras.initializers.GlorotUniform((seed + layer) % 2**31) for layer in range(3)]
    own = keras.Input((shape.patches, shape.settings.patch + 4))
    drivers, direct = keras.Input((shape.patches, shape.drivers)), keras.Input((shape.direct,))
    mixed = layers.Dense(_DRIVER_CHANNELS, use_bias=False, kernel_initializer=start[0])(drivers)
    recurrent = keras.initializers.Orthogonal(seed=seed)
    lstm = layers.LSTM(units, kernel_initializer=start[1], recurrent_initializer=recurrent, use_cudnn=False)
    state = lstm(layers.Concatenate()([own, mixed]))
    bent = layers.Dense(units, "tanh", kernel_initializer=start[2])(layers.Concatenate()([state, direct]))
    # Starting from zero, the untrained network is persistence.
    change = layers.Dense(shape.leads, use_bias=False, kernel_initializer="zeros")
    return keras.Model((own, drivers, direct), change(layers.Concatenate()([state, bent, direct])))


class _Trainer:
    """Many updates as one XLA program. Compiling takes seconds, so a worker keeps it for the next fold."""

    def __init__(self, shape: Shape) -> None:
        self.network = _network(shape, 0)
        self.optimiser = keras.optimizers.Adam()
        self.optimiser.build(self.network.trainable_variables)
        self.learn = tf.function(self._learn, jit_compile=True, autograph=False)

    def reset(self, weights: list[np.ndarray]) -> None:
        self.network.set_weights(weights)
        reset_optimiser(self.optimiser)

    def _learn(self, batches: tuple[Any, ...], change: Any, schedule: Any) -> None:
        """`schedule` has, for each update, its learning rate and the share of every weight that it keeps."""

        def update(index: Any) -> list[Any]:
            with tf.GradientTape() as tape:
                predicted = self.network(tuple(part[index] for part in batches))
                error = tf.where(tf.math.is_nan(change[index]), 0.0, change[index] - predicted)
                loss = tf.reduce_mean(tf.sqrt(1 + error**2))  # quadratic for usual errors, linear for spikes
            variables = self.network.trainable_variables
            self.optimiser.learning_rate.assign(schedule[index, 0])
            self.optimiser.apply(tape.gradient(loss, variables), variables)
            for variable in variables:
                variable.assign(variable * schedule[index, 1])
            return [index + 1]

        tf.while_loop(lambda index: index < _UPDATES_PER_CALL, update, [0])


_trainer = lru_cache(maxsize=2)(_Trainer)
_blank_network = lru_cache(maxsize=2)(_network)
