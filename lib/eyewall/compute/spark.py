"""The pool that runs tasks on Spark executors."""

import gc
import importlib
import socket
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from py4j.protocol import Py4JError
from pyspark import RDD, SparkContext

from eyewall.compute.pool import Pool, Shared
from eyewall.errors import InputError
from eyewall.progress import Progress
from eyewall.versions import library_versions, mismatch

_TASKS_PER_WORKER = 16
_POLL_SECONDS = 0.5
_ROUND_SECONDS = 0.05
_SLOW_IMPORTS = ("numba", "pandas", "scipy.linalg", "xgboost", __name__)


class SparkPool(Pool):
    """`Pool` on a running SparkContext, which stays its owner's to stop."""

    def __init__(self, context: SparkContext, progress: Progress | None = None) -> None:
        super().__init__(context.defaultParallelism, progress)
        self.context = context
        self._seats: RDD[int] | None = None

    @contextmanager
    def share[T](self, value: T) -> Iterator[Shared[T]]:
        broadcast = self.context.broadcast(value)
        try:
            yield broadcast
        finally:
            with suppress(Py4JError, OSError):  # Spark has stopped, which the error on its way up will say
                broadcast.destroy()

    def greet_workers(self) -> None:
        """Refuse workers with other versions before any work, and let them all load our libraries at the same time.

        A worker needs seconds for that. Left to their first tasks, they would hold up one round after another.
        """
        versions, modules = library_versions(), [name for name in _SLOW_IMPORTS if name in sys.modules]

        def greet(_: int) -> str | None:  # it travels whole, to a worker that may lack what this file needs
            from eyewall.versions import mismatch

            if not (cause := mismatch(versions)):
                for name in modules:
                    importlib.import_module(name)
            return cause

        self.context.setJobGroup(uuid.uuid4().hex, "greeting the workers")
        for cause in filter(None, self.context.parallelize(range(self.workers), self.workers).map(greet).collect()):
            raise InputError(cause)

    def for_work(self, core_seconds: float) -> Pool:
        remote_is_faster = _ROUND_SECONDS + core_seconds / self.workers < core_seconds
        return self if remote_is_faster or core_seconds > 10 * _ROUND_SECONDS else Pool(1, self.progress)

    def map_shared[T, Item, Result](
        self,
        function: Callable[[T, Item], Result],
        shared: Shared[T],
        items: Sequence[Item],
        label: str = "",
        isolated: bool = False,
    ) -> list[Result]:
        if not items:
            return []
        versions = library_versions()
        self.workers = self.context.defaultParallelism  # executors come and go
        tasks, group = min(len(items), self.workers * _TASKS_PER_WORKER), uuid.uuid4().hex
        self.context.setJobGroup(group, f"{function.__module__}.{getattr(function, '__name__', 'task')}")

        def run(part: Iterable[Item]) -> list[Any]:
            return _run_task(function, shared, part, versions)

        with self._watch(group, label, tasks):
            if isolated and tasks < self.workers:
                results = self._on_the_same_executors(run, items)
            else:
                results = self.context.parallelize(items, tasks).mapPartitions(run).collect()
        for result in results:
            if isinstance(result, InputError):
                raise result
        return results

    def _on_the_same_executors[Item](self, run: Callable[[list[Item]], list[Any]], items: Sequence[Item]) -> list[Any]:
        """Spark sends a task to where its partition is cached, and otherwise to any executor.

        On a large cluster that would nearly always be one that has yet to start TensorFlow and compile the network.
        """
        if self._seats is None or self._seats.getNumPartitions() < len(items):
            self._seats = self.context.parallelize([*range(self.workers)], self.workers).cache()
        return self.context.runJob(self._seats, lambda seats: run([items[at] for at in seats]), range(len(items)))

    @contextmanager
    def _watch(self, group: str, label: str, tasks: int) -> Iterator[None]:
        """Report the finished tasks of a job group while the block runs."""
        finished = threading.Event()

        def poll() -> None:
            tracker, reported = self.context.statusTracker(), 0
            with self.progress.track(label, tasks) as advance, suppress(Py4JError, OSError):
                while not finished.wait(_POLL_SECONDS):
                    jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
                    stages = filter(None, (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds))
                    done = sum(stage.numCompletedTasks for stage in stages)
                    advance(done - reported)
                    reported = done

        watcher = threading.Thread(target=poll, daemon=True)
        if label:
            watcher.start()
        try:
            yield
        finally:
            finished.set()
            if label:
                watcher.join()


def _run_task[T, Item, Result](
    function: Callable[[T, Item], Result], shared: Shared[T], items: Iterable[Item], versions: dict[str, str]
) -> list[Any]:
    """On an executor. An error that trying again would not mend is returned, so that users see only its message."""
    modules = len(sys.modules) if gc.get_freeze_count() else 0
    try:
        if cause := mismatch(versions):  # an executor may have joined since the greeting
            raise InputError(cause)
        return [function(shared.value, item) for item in items]
    except InputError as error:
        return [error]
    except (FileNotFoundError, PermissionError) as error:
        return [InputError(f"{socket.gethostname()} cannot reach it; workers need this path shared", error.filename)]
    finally:
        # Spark collects garbage after every task. Walking the libraries' objects would take longer than most tasks.
        if len(sys.modules) != modules:
            gc.collect()
            gc.freeze()
