"""What every benchmark shares: timing, peak memory and the printed table."""

import resource
import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_gb() -> float:
    """The most memory that this process, or any one finished child, has held so far."""
    return max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) / 2**20


def report(job: str, ours: float, peer: str = "", theirs: float | None = None) -> None:
    """Print a row of the table in docs/performance.md."""
    against = f"{peer} | {theirs:.3g} s | {theirs / ours:.1f}" if theirs else " | | "
    print(f"| {job} | {ours:.3g} s | {against} |", flush=True)
