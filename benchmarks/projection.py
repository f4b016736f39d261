"""A job's tasks, timed one by one as a larger cluster would get them, and what they would take on that cluster."""

import heapq
import io
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest import mock

from pyspark import cloudpickle
from threadpoolctl import threadpool_limits

from eyewall.cli.main import main
from eyewall.compute.spark import SparkPool

BYTES_PER_SECOND = 125e6  # assumed: gigabit Ethernet
CORES_PER_MACHINE = 6


@dataclass(frozen=True)
class Round:
    function: str
    seconds: list[float]  # of each task
    shared_bytes: int  # sent to every machine that has a task, if no earlier round has sent them
    own_bytes: int  # items and results

    def projected(self, cores: int, latency: float) -> float:
        """Each task goes to the core that is free first. Each hop doubles the machines that have a shared value."""
        busy = [0.0] * min(cores, len(self.seconds))
        for task in self.seconds:
            heapq.heapreplace(busy, busy[0] + task)
        hops = math.ceil(math.log2(min(len(busy), math.ceil(cores / CORES_PER_MACHINE)) + 1))
        return latency + max(busy) + (hops * self.shared_bytes + self.own_bytes) / BYTES_PER_SECOND


class _Recorder(SparkPool):
    def __init__(self, workers: int) -> None:
        super().__init__(SimpleNamespace(defaultParallelism=workers))
        self.rounds: list[Round] = []
        self.task_seconds = 0.0  # spent in this process

    @contextmanager
    def share(self, value: Any) -> Iterator[Any]:
        yield SimpleNamespace(value=value, unsent=len(cloudpickle.dumps(value)))

    def map_shared(
        self, function: Callable, shared: Any, items: Sequence[Any], label: str = "", isolated: bool = False
    ) -> list[Any]:
        if not items:
            return []
        start = time.process_time()
        done = _timed(function, shared.value, items)
        self.task_seconds += time.process_time() - start
        results, name = [result for result, _ in done], f"{function.__module__}.{function.__name__}"
        moved = len(cloudpickle.dumps(items)) + len(cloudpickle.dumps(results))
        self.rounds.append(Round(name.removeprefix("eyewall."), [task for _, task in done], shared.unsent, moved))
        shared.unsent = 0
        return results


def _timed(function: Callable, value: Any, items: Sequence[Any]) -> list[tuple[Any, float]]:
    done = []
    with threadpool_limits(1):
        for item in items:
            start = time.process_time()
            done.append((function(value, item), time.process_time() - start))
    return done


def record(arguments: list[str], workers: int) -> tuple[float, list[Round]]:
    """The processor seconds that a command spends outside its tasks, and its rounds when cut for so many workers."""
    pool = _Recorder(workers)
    with mock.patch(f"eyewall.workflows.{arguments[0]}.open_pool", lambda *_: nullcontext(pool)):
        start = time.process_time()
        with threadpool_limits(1), redirect_stdout(io.StringIO()):
            assert main(arguments) == 0
    return time.process_time() - start - pool.task_seconds, pool.rounds
