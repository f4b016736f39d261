"""The pool that runs tasks on Spark executors."""

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyspark import SparkContext

from eyewall.compute.pool import Item, Pool, Result, Shared, T
from eyewall.errors import InputError
from eyewall.progress import Progress

_TASKS_PER_WORKER = 8
_POLL_SECONDS = 0.5
_ROUND_SECONDS = 0.15


class SparkPool(Pool):
    """`Pool` on a running SparkContext, which stays its owner's to stop."""

    def __init__(self, context: SparkContext, progress: Progress | None = None) -> None:
        super().__init__(context.defaultParallelism, progress)
        self.context = context

    @contextmanager
    def share(self, value: T) -> Iterator[Shared[T]]:
        broadcast = self.context.broadcast(value)
        try:
            yield broadcast
        finally:
            broadcast.destroy()

    def for_work(self, core_seconds: float) -> Pool:
        remote_is_faster = _ROUND_SECONDS + core_seconds / self.workers < core_seconds
        return self if remote_is_faster or core_seconds > 10 * _ROUND_SECONDS else Pool(1, self.progress)

    def map_shared(
        self,
        function: Callable[[T, Item], Result],
        shared: Shared[T],
        items: Sequence[Item],
        label: str = "",
        isolated: bool = False,
    ) -> list[Result]:
        if not items:
            return []

        def task(item: Item) -> Any:
            try:
                return function(shared.value, item)
            except InputError as error:  # trying again would not mend it, and users should see only its message
                return error

        self.workers = self.context.defaultParallelism  # executors come and go
        tasks = min(len(items), self.workers * _TASKS_PER_WORKER)
        group = uuid.uuid4().hex
        self.context.setJobGroup(group, f"{function.__module__}.{getattr(function, '__name__', 'task')}")
        with self._watch(group, label, tasks):
            results = self.context.parallelize(items, tasks).map(task).collect()
        for result in results:
            if isinstance(result, InputError):
                raise result
        return results

    @contextmanager
    def _watch(self, group: str, label: str, tasks: int) -> Iterator[None]:
        """Report the finished tasks of a job group while the block runs."""
        finished = threading.Event()

        def poll() -> None:
            tracker, reported = self.context.statusTracker(), 0
            with self.progress.track(label, tasks) as advance:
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
