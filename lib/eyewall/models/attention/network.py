"""The network of He et al., after Qin et al.'s dual-stage attention, with a path for factors that are not series."""

from typing import Any

from eyewall.compute.keras_runtime import keras
from eyewall.models.attention.design import Design

ops, Dense = keras.ops, keras.layers.Dense
_ATTENTION_UNITS = 8


class AdditiveAttention(keras.layers.Layer):
    """softmax over k of v . tanh(W [h; c] + U key_k + b_k), where b_k lets an item be known by its place."""

    def __init__(self, items: int) -> None:
        super().__init__()
        self.project_keys = Dense(_ATTENTION_UNITS, use_bias=False)
        self.project_state = Dense(_ATTENTION_UNITS, use_bias=False)
        self.place = self.add_weight((items, _ATTENTION_UNITS), "zeros")
        self.direction = self.add_weight((_ATTENTION_UNITS,), keras.initializers.RandomNormal(stddev=0.3))

    def keys(self, items: Any) -> Any:
        return self.project_keys(items) + self.place

    def weigh(self, keys: Any, state: list[Any]) -> Any:
        query = self.project_state(ops.concatenate(state, axis=1))
        return ops.softmax(ops.sum(ops.tanh(keys + query[:, None]) * self.direction, axis=2))


class DualAttention(keras.Model):
    """From (sequence, static, environment) to (change, feature weights, temporal weights)."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        settings, self.design = design.settings, design
        self.features = AdditiveAttention(design.series) if design.feature_attention else None
        self.times = AdditiveAttention(design.steps) if design.temporal_attention else None
        self.encoder, self.decoder = (keras.layers.LSTMCell(settings.units) for _ in range(2))
        self.hidden = [Dense(settings.dense_units, "silu") for _ in range(2)]
        self.dropout, self.environment_dropout = keras.layers.Dropout(settings.dropout), keras.layers.Dropout(0.3)
        self.start, self.read = Dense(2 * settings.units), Dense(3, kernel_initializer="zeros")
        self.direct = Dense(3 * design.leads, kernel_initializer="zeros")

    def build(self, shapes: Any) -> None:
        """The layers take their shapes from the first call."""

    def call(self, inputs: tuple[Any, Any, Any], training: bool = False) -> tuple[Any, Any, Any]:
        sequence, static, environment = inputs
        states, state, feature_weights = self._encode(sequence)
        summary = ops.concatenate(state, axis=1)
        direct = [ops.reshape(sequence, (-1, self.design.steps * self.design.series))]  # extrapolation is linear
        if self.design.static:
            hidden = ops.concatenate(
                [summary, static, self.environment_dropout(environment, training=training)], axis=1
            )
            for layer in self.hidden:
                hidden = self.dropout(layer(hidden), training=training)
            summary = hidden
            direct += [static, hidden]
        if not self.design.decoder:
            direct = [summary]
        change = ops.reshape(self.direct(ops.concatenate(direct, axis=1)), (-1, self.design.leads, 3))
        if not self.design.decoder:
            return change, feature_weights, ops.zeros_like(change)
        decoded, temporal_weights = self._decode(states, ops.split(self.start(summary), 2, axis=1))
        return decoded + change * bool(self.design.static), feature_weights, temporal_weights

    def _encode(self, sequence: Any) -> tuple[Any, list[Any], Any]:
        """Feature attention: at each step the encoder's last state weighs the series, each seen whole."""
        design = self.design
        state = [ops.zeros((ops.shape(sequence)[0], design.settings.units))] * 2
        keys = self.features.keys(ops.transpose(sequence, (0, 2, 1))) if self.features else None
        states, weights = [], []
        for step in ops.unstack(sequence, design.steps, axis=1):
            weights.append(self.features.weigh(keys, state) if self.features else ops.ones_like(step) / design.series)
            output, state = self.encoder(step * weights[-1] * design.series, state)
            states.append(output)
        return ops.stack(states, axis=1), state, ops.stack(weights, axis=1)

    def _decode(self, states: Any, state: list[Any]) -> tuple[Any, Any]:
        """Temporal attention: for each lead the decoder's last state weighs the encoder's states."""
        design = self.design
        keys = self.times.keys(states) if self.times else None
        last_step = ops.ones_like(states[:, :, 0]) * ops.one_hot(design.steps - 1, design.steps)
        changes, weights = [ops.zeros((ops.shape(states)[0], 3))], []
        for _ in range(design.leads):
            weights.append(self.times.weigh(keys, state) if self.times else last_step)
            context = ops.sum(states * weights[-1][:, :, None], axis=1)
            output, state = self.decoder(ops.concatenate([context, changes[-1]], axis=1), state)
            changes.append(self.read(ops.concatenate([output, context], axis=1)))
        return ops.stack(changes[1:], axis=1), ops.stack(weights, axis=1)


def build_network(design: Design, seed: int) -> DualAttention:
    keras.utils.set_random_seed(seed)
    network = DualAttention(design)
    shapes = (design.steps, design.series), (design.static,), (design.environment,)
    network(tuple(ops.zeros((1, *shape)) for shape in shapes))
    return network


def miss_loss(observed: Any, predicted: Any) -> Any:
    """The length of the miss in position plus the size of that in wind, over the leads that were observed."""
    known = ops.cast(~ops.isnan(observed), "float32")
    squared = ops.square(predicted - ops.nan_to_num(observed))
    track = known[..., 0] * ops.sqrt(squared[..., 0] + squared[..., 1] + 1e-4)
    return ops.mean(track + known[..., 2] * ops.sqrt(squared[..., 2] + 1e-3))
