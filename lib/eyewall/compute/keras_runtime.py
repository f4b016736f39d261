"""Keras on TensorFlow, started on one core and in silence. Import it from here, and only inside a task."""

import contextlib
import os
import tempfile
from collections.abc import Iterator

import numpy as np

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "-1")


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """TensorFlow's native code writes some banners straight to the descriptor, whatever its log level."""
    terminal = os.dup(2)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)


with silenced():
    import keras
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    with contextlib.suppress(RuntimeError):  # the user's own program has already started TensorFlow
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.constant(0) + 0


def rate_schedule(peak: float, steps: int, warm_share: float) -> np.ndarray:
    """Each step's learning rate: a straight rise over the first share of the steps, under a cosine's fall to zero."""
    progress = (np.arange(steps) + 0.5) / steps
    return peak * np.minimum(progress / warm_share, (1 + np.cos(np.pi * progress)) / 2)


def reset_optimiser(optimiser: keras.optimizers.Optimizer) -> None:
    """Forget the last network's training, and keep the variables that a compiled program holds."""
    for variable in optimiser.variables:
        variable.assign(np.zeros(variable.shape, variable.dtype))


__all__ = ["keras", "rate_schedule", "reset_optimiser", "silenced", "tf"]
