"""Choosing the pool that a command runs on."""

from collections.abc import Iterator
from contextlib import contextmanager

from eyewall.compute.pool import Pool
from eyewall.progress import Progress


@contextmanager
def open_pool(master: str | None, progress: Progress | None = None) -> Iterator[Pool]:
    """Spark's executors if there is a master, and otherwise this machine's cores, with no Java."""
    if master is None:
        yield Pool(progress=progress)
        return
    from eyewall.compute.session import spark_context
    from eyewall.compute.spark import SparkPool

    with spark_context(master) as context:
        pool = SparkPool(context, progress)
        pool.greet_workers()
        yield pool
