"""The interface through which numerical code spreads its work, and the pool that stays in this process."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Protocol, Self

import joblib
from threadpoolctl import ThreadpoolController

from eyewall.progress import Progress


class Shared[T](Protocol):
    """A read-only value that every worker can reach."""

    @property
    def value(self) -> T: ...


@dataclass(frozen=True)
class _Held[T]:
    value: T


class Pool:
    """Maps a function over work items on this machine's cores. `SparkPool` does the same on executors.

    A task uses one core, takes its seed from its item and must not change what is shared. Then every pool gives the
    same answer, whatever its number of workers.
    """

    def __init__(self, workers: int | None = None, progress: Progress | None = None) -> None:
        self.workers = workers or joblib.cpu_count()
        self.progress = progress or Progress()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # scikit-learn clones an estimator's parameters, and clones should use the same workers

    @contextmanager
    def share[T](self, value: T) -> Iterator[Shared[T]]:
        """Send a large input to the workers once, for several calls of `map_shared`."""
        yield _Held(value)

    def map[T, Item, Result](
        self,
        function: Callable[[T, Item], Result],
        value: T,
        items: Sequence[Item],
        label: str = "",
        isolated: bool = False,
    ) -> list[Result]:
        """`function(value, item)` for each item, in order. A label shows progress.

        Tasks run on threads, which suits NumPy, Numba with `nogil`, XGBoost and libsvm. Those that hold the
        interpreter's lock or use a library with global state ask to be `isolated` in processes.
        """
        with self.share(value) as shared:
            return self.map_shared(function, shared, items, label, isolated)

    def map_shared[T, Item, Result](
        self,
        function: Callable[[T, Item], Result],
        shared: Shared[T],
        items: Sequence[Item],
        label: str = "",
        isolated: bool = False,
    ) -> list[Result]:
        """`map` over a value that `share` has already sent."""
        results = []
        with self.progress.track(label, len(items)) as advance, _libraries().limit(limits=1):
            for result in self._run(function, shared.value, items, isolated):
                results.append(result)
                advance(1)
        return results

    def for_work(self, core_seconds: float) -> Pool:
        """The pool that would finish this much work first: for very little, one with no trip to the executors."""
        return self

    def split(self, count: int, per_worker: int = 1) -> list[range]:
        """Cut `range(count)` into even runs, enough to keep the workers busy. No result may depend on the cuts."""
        parts = min(count, self.workers * per_worker)
        return [range(*ends) for ends in pairwise(count * part // max(parts, 1) for part in range(parts + 1))]

    def _run[T, Item, Result](
        self, function: Callable[[T, Item], Result], value: T, items: Sequence[Item], isolated: bool
    ) -> Iterator[Result]:
        if self.workers == 1 or len(items) < 2:
            yield from (function(value, item) for item in items)
        elif isolated:
            with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_follow, initargs=(os.getpid(),)):
                tasks = (joblib.delayed(function)(value, item) for item in items)
                yield from joblib.Parallel(self.workers, return_as="generator", batch_size=1)(tasks)
        else:
            with ThreadPoolExecutor(self.workers) as threads:
                yield from threads.map(lambda item: function(value, item), items)


def _follow(parent: int) -> None:
    """End this worker if the command that started it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the command ends its workers, and says so once
    threading.Thread(target=watch, daemon=True).start()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # the controller sees only the BLAS builds that are loaded

    return ThreadpoolController()
