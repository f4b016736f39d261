"""The paper's three stages, distance correlation and block selection, beside plain code and peers on all cores.

python -m benchmarks.selection

The table is generated: 300 factors that are skewed mixtures of 40 hidden ones, as reanalysis fields are.
"""

import contextlib
import io
from functools import partial

import dcor
import numpy as np
import pandas as pd
from pyHSICLasso import HSICLasso

from benchmarks.measure import peak_gb, report, seconds
from eyewall.compute.pool import Pool
from eyewall.selection.estimator import FactorSelector
from eyewall.selection.sample import hold_out
from eyewall.settings.selection import SelectionSettings
from tests import textbook_selection as textbook

ROWS, FACTORS, COUNT = 3428, 300, 35


def make_table(rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(rows, 40))
    mixing = random.normal(size=(40, FACTORS)) * (random.random((40, FACTORS)) < 0.15)
    factors = hidden @ mixing + random.normal(size=(rows, FACTORS))
    factors /= factors.std(axis=0)
    factors[:, ::5] = np.exp(factors[:, ::5] / 2)
    targets = np.column_stack([hidden[:, :12].sum(axis=1), np.tanh(hidden[:, 8:24]).sum(axis=1)])
    return factors, targets + random.normal(size=(rows, 2))


def select(method: str, factors: np.ndarray, targets: np.ndarray, **settings: object) -> FactorSelector:
    return FactorSelector(method, COUNT, SelectionSettings(**settings), Pool()).fit(factors, targets)


def plain_growth(factors: np.ndarray, targets: np.ndarray) -> float:
    """Scaled from 6 candidates in each of 5 rounds."""
    centred, sizes = textbook.centred_kernel(targets), np.linspace(1, COUNT, 5).astype(int)
    each = [seconds(partial(textbook.hsic0, factors[:, :size], centred), 6) for size in sizes]
    rounds = np.arange(1, COUNT + 1)
    return float(np.interp(rounds, sizes, each) @ (factors.shape[1] + 1 - rounds))


def plain_nmi(factors: np.ndarray, targets: np.ndarray) -> None:
    textbook.nmi(*(pd.DataFrame(part).apply(pd.qcut, q=10, labels=False).to_numpy() for part in (factors, targets)))


def plain_elimination(factors: np.ndarray, targets: np.ndarray, visited: int, left: int) -> float:
    """Scaled from 3 fits at the mean width."""
    held_out = hold_out(np.arange(ROWS), 0.2, 0)
    return visited * seconds(
        partial(textbook.held_out_error, factors[:, : (visited + left) // 2], targets, held_out), 3
    )


def dcor_one_by_one(factors: np.ndarray, targets: np.ndarray, method: str) -> list[float]:
    return [sum(dcor.distance_correlation(x, y, method=method) for y in targets.T) for x in factors.T]


def dcor_in_parallel(factors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """dcor has a parallel kernel only for the covariance, so the correlation is put together from that."""
    covariance = partial(dcor.rowwise, dcor.distance_covariance_sqr, compile_mode=dcor.CompileMode.COMPILE_PARALLEL)
    x, y = factors.T.copy(), targets.T.copy()
    joint = np.array([covariance(x, np.tile(target, (len(x), 1))) for target in y])
    return np.sqrt(joint / np.sqrt(np.outer(covariance(y, y), covariance(x, x)))).sum(axis=0)


def hsic_lasso(factors: np.ndarray, target: np.ndarray, block_rows: int) -> None:
    lasso = HSICLasso()
    with contextlib.redirect_stdout(io.StringIO()):
        lasso.input(factors, target)
        lasso.regression(COUNT, B=block_rows, M=1, n_jobs=-1)


def main() -> None:
    factors, targets = make_table(ROWS)
    for method in ("nx-hsic-clu", "hsic-res", "dcor"):  # loads the compiled kernels
        select(method, factors[:100, :40], targets[:100])
    ours = {
        method: seconds(partial(select, method, factors, targets), repeats)
        for method, repeats in {"hsic-clu": 3, "hsic-res": 3, "nmi": 9, "dcor": 5}.items()
    }
    whole = []
    ours["all"] = seconds(lambda: whole.append(select("nx-hsic-clu", factors, targets)))
    gb, dropped = peak_gb(), whole[0].selection_.dropped["stage"].value_counts()
    visited = FACTORS - dropped.get("nmi", 0)
    left = visited - dropped.get("elimination", 0)
    scaled, nmi = (factors - factors.mean(axis=0)) / factors.std(axis=0), seconds(partial(plain_nmi, factors, targets))
    plain = nmi + plain_elimination(scaled, targets, visited, left) + plain_growth(scaled[:, :left], targets)
    size = f"{ROWS:,} by {FACTORS}"
    report(f"Greedy HSIC0, {size}", ours["hsic-clu"], "scikit-learn (scaled)", plain_growth(scaled, targets))
    report(f"NMI, {size}", ours["nmi"], "scikit-learn", nmi)
    report(f"`nx-hsic-clu`, {size}", ours["all"], "scikit-learn and XGBoost (scaled)", plain, gb)

    variants = {method: partial(dcor_one_by_one, factors, targets, method) for method in ("avl", "mergesort")}
    variants["parallel avl"] = partial(dcor_in_parallel, factors, targets)
    fastest = min((seconds(work, 3), name) for name, work in variants.items())
    report(f"Distance correlation, {size}", ours["dcor"], f"dcor, {fastest[1]}", fastest[0])

    for block in (20, 256):
        rows = ROWS // block * block
        part, target = factors[:rows], targets[:rows, 0]
        theirs = seconds(partial(hsic_lasso, part, target, block), 3 if block == 20 else 1)
        mine = seconds(partial(select, "hsic-clu", part, target, exact_rows=block, block_rows=block), 3)
        report(f"`hsic-clu`, {size}, blocks of {block}", mine, "pyHSICLasso", theirs)
        if block == 20:
            report(f"`hsic-res`, {size}, exact", ours["hsic-res"], "pyHSICLasso, blocks of 20", theirs)


if __name__ == "__main__":
    main()
