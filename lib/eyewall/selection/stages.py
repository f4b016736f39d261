"""A selector from end to end: the N and X reductions, then a ranker."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.selection.binning import quantile_codes
from eyewall.selection.correlation import correlations, dcor_scores, pearson_scores
from eyewall.selection.greedy import grow_by_hsic
from eyewall.selection.hsic import EXACT, Blocks, Problem, hsic_with_each
from eyewall.selection.matrix import Matrix
from eyewall.selection.nmi import chance_scores, nmi_scores
from eyewall.selection.recurrence import RecurrenceAnalysis
from eyewall.selection.redundancy import Unexplained, grow_by_penalty, grow_by_residual
from eyewall.selection.sample import Sample, Windows, hold_out
from eyewall.settings.selection import SelectionSettings

_VALUES_PER_TASK = 5_000_000
Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]


def paper_count(factors: int) -> int:
    """How many of N factors to keep: floor((N / log10 N)^(4/5))."""
    return factors if factors < 2 else min(int((factors / math.log10(factors)) ** 0.8), factors)


@dataclass(frozen=True)
class Selection:
    """`ranking` has rank, factor and score; `dropped` has factor, stage and reason, for all the others."""

    ranking: pd.DataFrame
    dropped: pd.DataFrame
    estimator: str


@dataclass
class Selector:
    """Runs any number of methods on one sample. The stages that they share run once."""

    sample: Sample
    settings: SelectionSettings
    pool: Pool
    seed: int = 0
    windows: Windows | None = None
    _reductions: dict[int, dict[int, tuple[str, str]]] = field(default_factory=dict)

    def select(self, method: str, count: int | None = None) -> Selection:
        """`count` defaults to the paper's formula, on the factors that the reduction leaves."""
        names, ranker = self.sample.names, method.removeprefix("nx-")
        dropped = dict(self._reduce(count or paper_count(len(self.sample.usable))) if ranker != method else {})
        candidates = np.array([factor for factor in self.sample.usable if factor not in dropped], int)
        count = min(count or paper_count(len(candidates)), len(candidates))
        picked = RANKERS[ranker](self, candidates, count) if count else {}
        dropped |= {factor: (ranker, f"not among the best {count}") for factor in candidates if factor not in picked}
        reasons = [(name, "screening", reason) for name, reason in self.sample.left_out.items()]
        reasons += [(names[factor], *why) for factor, why in dropped.items()]
        ranking = pd.DataFrame({"factor": [names[factor] for factor in picked], "score": list(picked.values())})
        ranking.insert(0, "rank", np.arange(1, len(ranking) + 1))
        blocks = self.blocks(ranker)
        in_blocks = ranker.startswith("hsic") and blocks.count > 1
        estimator = f"mean over {blocks.count:,} random blocks of {blocks.size:,} rows" if in_blocks else "exact"
        return Selection(ranking, pd.DataFrame(reasons, columns=["factor", "stage", "reason"]), estimator)

    def blocks(self, ranker: str = "hsic-clu") -> Blocks:
        # A block costs `hsic-res` its size and the others its square, so `hsic-res` can afford larger ones.
        rows, size = len(self.sample.positions), self.settings.block_rows or (4096 if ranker == "hsic-res" else 256)
        return Blocks(1, rows) if rows <= max(self.settings.exact_rows, size) else Blocks(rows // size, size)

    def problem(self) -> Problem:
        return Problem.of(self.sample.factors, self.sample.targets, self.blocks(), self.pool)

    @cached_property
    def analysis(self) -> RecurrenceAnalysis:
        return RecurrenceAnalysis.of(self.sample, self.settings.recurrence)

    @cached_property
    def recurrence(self) -> pd.DataFrame:
        """The cross-recurrence measures of each usable factor."""
        return self.analysis.measure(self.sample.usable, self.pool)

    def single_hsic(self, factors: np.ndarray) -> np.ndarray:
        with self.pool.share(self.problem()) as shared:
            return hsic_with_each(shared, [], factors, EXACT, self.pool)[0]

    def measure(self, measure: Measure, factors: np.ndarray, label: str = "") -> np.ndarray:
        """Score factors one by one, on the workers. The runs of factors do not depend on the pool."""
        step = min(max(_VALUES_PER_TASK // len(self.sample.positions), 1), 32)
        runs = [factors[at : at + step] for at in range(0, len(factors), step)]
        shared = measure, self.sample.factors, self.sample.targets
        return np.concatenate(self.pool.map(_measure_factors, shared, runs, label))

    def _reduce(self, keep: int) -> dict[int, tuple[str, str]]:
        """The stage and reason for each factor that NMI or XGBoost drops. At least `keep` remain."""
        usable = self.sample.usable
        if keep not in self._reductions:
            dropped = self._reductions[keep] = {}
            if len(usable) > keep:
                measure = partial(_nmi_and_threshold, self.settings)
                nmi, threshold = self.measure(measure, usable, "Scoring by NMI").T
                order = np.argsort(nmi, kind="stable")
                for at in order[nmi[order] < threshold[order]][: len(usable) - keep]:
                    dropped[usable[at]] = "nmi", f"NMI {nmi[at]:.5f} is under {threshold[at]:.5f}"
                left = np.array([factor for factor in usable[order] if factor not in dropped])
                for at, (before, after) in self._eliminate(left, keep).items():
                    dropped[left[at]] = "elimination", f"held-out error falls from {before:.5f} to {after:.5f}"
        return self._reductions[keep]

    def _eliminate(self, factors: np.ndarray, keep: int) -> dict[int, tuple[float, float]]:
        from eyewall.selection.elimination import Experiment, eliminate  # XGBoost takes a second to import

        sample, settings = self.sample, self.settings.elimination
        if len(factors) <= keep:
            return {}
        if self.windows is None:
            rows, labels = np.arange(len(sample.positions))[:, None], sample.targets.T
        else:
            rows = pd.Index(sample.positions).get_indexer(self.windows.rows.ravel()).reshape(self.windows.rows.shape)
            whole = np.flatnonzero((rows >= 0).all(axis=1))
            whole = whole[np.argsort(rows[whole, 0])]
            rows, labels = rows[whole], self.windows.labels[whole]
        rows, labels = rows[: settings.max_rows], labels[: settings.max_rows]
        values = sample.factors[factors, : rows.max() + 1]
        codes = np.hstack([quantile_codes(values[:, step], settings.bins).T for step in rows.T])
        held_out = hold_out(sample.groups[rows[:, 0]], settings.held_out, self.seed)
        labels = (labels - labels[~held_out].mean(axis=0)).astype(np.float32)
        experiment = Experiment(codes, labels, held_out, len(factors), settings, self.seed)
        return eliminate(experiment, range(len(factors)), keep, self.pool)


def _measure_factors(shared: tuple[Measure, Matrix, np.ndarray], factors: np.ndarray) -> np.ndarray:
    measure, matrix, targets = shared
    return measure(matrix[factors, :], targets)


def _nmi_and_threshold(settings: SelectionSettings, factors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    nmi, bins, threshold = nmi_scores(factors, targets, settings.nmi_bins), settings.nmi_bins, settings.nmi_threshold
    return np.column_stack([nmi, chance_scores(factors, targets, bins) if threshold is None else nmi * 0 + threshold])


def _top(candidates: np.ndarray, scores: np.ndarray, count: int) -> dict[int, float]:
    return {int(candidates[at]): float(scores[at]) for at in np.argsort(-scores, kind="stable")[:count]}


def _by_measure(measure: Measure, selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    return _top(candidates, selector.measure(measure, candidates, "Scoring the factors"), count)


def _by_nmi(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    return _by_measure(partial(nmi_scores, bins=selector.settings.nmi_bins), selector, candidates, count)


def _by_single_hsic(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    return _top(candidates, selector.single_hsic(candidates), count)


def _by_penalised_hsic(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    values = selector.sample.factors[candidates, : selector.settings.exact_rows]
    picked = grow_by_penalty(selector.single_hsic(candidates), correlations(values, values), count)
    return {int(candidates[at]): score for at, score in picked.items()}


def _by_residual_hsic(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    sample = selector.sample
    problem = Unexplained(sample.factors, sample.targets, sample.context, selector.blocks("hsic-res"))
    return grow_by_residual(problem, candidates, count, selector.pool)


def _by_greedy_hsic(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    return grow_by_hsic(selector.problem(), candidates, count, selector.pool)


def _by_recurrence(selector: Selector, candidates: np.ndarray, count: int) -> dict[int, float]:
    return _top(candidates, selector.recurrence.loc[candidates, selector.settings.recurrence.rank_by].to_numpy(), count)


RANKERS: dict[str, Callable[[Selector, np.ndarray, int], dict[int, float]]] = {
    "hsic-clu": _by_greedy_hsic,
    "hsic-res": _by_residual_hsic,
    "hsic-pen": _by_penalised_hsic,
    "hsic": _by_single_hsic,
    "nmi": _by_nmi,
    "pearson": partial(_by_measure, pearson_scores),
    "dcor": partial(_by_measure, dcor_scores),
    "crqa": _by_recurrence,
}
