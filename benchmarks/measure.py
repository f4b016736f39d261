"""What every benchmark shares: timing, peak memory and the printed table."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared/data"
EYEWALL = Path(sys.executable).with_name("eyewall")
# A child's peak memory starts at its parent's, so a small process starts the command and measures it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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


def process(*command: object) -> tuple[float, float]:
    """The wall time of a command, and the most gigabytes that any one of its processes held."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    taken, kilobytes = map(float, done.stdout.split())
    return taken, kilobytes / 2**20


def report(job: str, ours: float, peer: str = "", theirs: float | None = None, gb: float | None = None) -> None:
    """Print a row of the table in docs/performance.md."""
    against = [peer, _time(theirs), f"{theirs / ours:,.1f}"] if theirs else [""] * 3
    print("|", " | ".join([job, _time(ours), f"{gb:.2f} GB" if gb else "", *against]), "|", flush=True)


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"
