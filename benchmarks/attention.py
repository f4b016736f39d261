"""Training one attention network, beside Keras's `fit` with its defaults on the same network, loss and rows.

python -m benchmarks.attention

Both run on one core, with tracing and compiling timed, and TensorFlow's import not. `fit` runs until it has reached our
validation error on CMA's 2013 to 2017 seasons, or has had four times our time; validation is not timed.
"""

import time

import numpy as np

from benchmarks.measure import DATA, peak_gb, report
from eyewall.compute.keras_runtime import keras
from eyewall.factors.history import History
from eyewall.formats.tracks import read_tracks
from eyewall.models.attention.model import Attention
from eyewall.models.attention.network import build_network, miss_loss
from eyewall.models.attention.training import run, train
from eyewall.models.preparation import make_samples
from eyewall.settings.run import RunSettings

PATIENCE = 4


def main() -> None:
    settings = RunSettings(tracks=[DATA / "tracks/cma"], attention={"pretrain": False, "members": 1})
    samples = make_samples(History(read_tracks(settings).fixes), settings.leads)
    season, model = samples.fixes["season"], Attention(settings)
    lessons, (course,) = model.plan(samples.take(season.between(1971, 2012).to_numpy()))
    validation = model.plan(samples.take(season.between(2013, 2017).to_numpy()))[0]

    def error(weights: list[np.ndarray]) -> float:
        return float(miss_loss(validation.change, run(course.design, [weights], validation.inputs)[0].change))

    start = time.perf_counter()
    weights = train(lessons, course)
    ours, gb, goal = time.perf_counter() - start, peak_gb(), error(weights)

    network, theirs, errors = build_network(course.design, 0), 0.0, [np.inf]
    inputs = tuple(keras.Input(array.shape[1:]) for array in lessons.inputs)
    plain = keras.Model(inputs, keras.layers.Identity()(network(inputs)[0]))
    plain.compile("adam", miss_loss)
    while errors[-1] > goal and theirs < PATIENCE * ours:
        start = time.perf_counter()
        plain.fit(tuple(lessons.inputs), lessons.change, verbose=0)
        theirs += time.perf_counter() - start
        errors.append(error(network.get_weights()))
    peer = f"Keras `fit`, {len(errors) - 1} epochs" + f", stopped short at {min(errors):.4f}" * (min(errors) > goal)
    report(f"One attention network, to a validation loss of {goal:.4f}", ours, peer, theirs, gb)


if __name__ == "__main__":
    main()
