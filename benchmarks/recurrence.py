"""Cross-recurrence against AccRQA and pyunicorn, and its memory on long series.

python -m benchmarks.recurrence

Neither peer counts the lines between two series, so they get one series against itself. We are timed on that, which
is symmetric, and on two different series, which is the job that `crqa` does.
"""

import tracemalloc
from functools import partial

import accrqa
import numpy as np
from pyunicorn.timeseries import RecurrencePlot
from scipy.signal import lfilter

from benchmarks.measure import report, seconds
from eyewall.compute.pool import Pool
from eyewall.selection.recurrence_lines import Recurrence, cross_recurrence, embed

POINTS, LONG_POINTS = 20_000, 200_000
DIMENSION, DELAY, RADIUS = 3, 2, 0.6


def red_noise(points: int, seed: int) -> np.ndarray:
    series = lfilter([1], [1, -0.95], np.random.default_rng(seed).normal(size=points))
    return (series / series.std()).astype(np.float32)


def ours(x: np.ndarray, y: np.ndarray, pool: Pool) -> Recurrence:
    return cross_recurrence(embed(x, DIMENSION, DELAY), embed(y, DIMENSION, DELAY), RADIUS, pool=pool)


def by_accrqa(series: np.ndarray) -> float:
    """The recurrence rate, from the call that also gives determinism and the mean diagonal. It uses every core."""
    norm, platform = accrqa.accrqaDistance("euclidean"), accrqa.accrqaCompPlatform("cpu")
    return accrqa.DET(series, DELAY, DIMENSION, 2, RADIUS, norm, False, platform, tidy_data=False).ravel()[4]


def by_pyunicorn(series: np.ndarray) -> tuple[float, float, float]:
    plot = RecurrencePlot(series, "euclidean", dim=DIMENSION, tau=DELAY, threshold=RADIUS, silence_level=2)
    return plot.recurrence_rate(), plot.determinism(2), plot.average_diaglength(2)


def main() -> None:
    x, y, pool = red_noise(POINTS, 0), red_noise(POINTS, 1), Pool()
    short = x[:2000]
    states = embed(short, DIMENSION, DELAY)
    rate, off_diagonal = ours(short, short, pool).recurrence_rate, cross_recurrence(states, states, RADIUS, theiler=1)
    np.testing.assert_allclose(by_accrqa(short), rate, rtol=1e-3)
    np.testing.assert_allclose(by_pyunicorn(short), [rate, off_diagonal.determinism, off_diagonal.mean_diagonal], 1e-3)

    peers = {"AccRQA": seconds(lambda: by_accrqa(x), 5), "pyunicorn": seconds(lambda: by_pyunicorn(x))}
    for job, other in {"a series against itself": x, "two series": y}.items():
        taken = seconds(partial(ours, x, other, pool), 9)
        for peer, theirs in peers.items():
            report(f"Recurrence lines, {POINTS:,} points, {job}", taken, peer, theirs)
    for points in (POINTS, LONG_POINTS):
        x, y = red_noise(points, 0), red_noise(points, 1)
        tracemalloc.start()  # it sees the arrays of NumPy and of Numba
        taken = seconds(partial(ours, x, y, pool))
        report(f"Two series of {points:,} points, in {tracemalloc.get_traced_memory()[1] / 2**20:.1f} MiB", taken)
        tracemalloc.stop()


if __name__ == "__main__":
    main()
