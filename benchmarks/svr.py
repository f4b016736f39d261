"""The paper's search, 20 by 60 on 1,000 rows, beside other ways to tune an SVR; and training on many rows.

python -m benchmarks.svr

The rows are CMA's fixes from 1980 on, with the eight factors that correlate most with the change in wind over 24 h.
Every search has the same ranges and all cores, and its winner is judged by libsvm on the same validation rows.
"""

import time
from functools import partial

import numpy as np
from sklearn.model_selection import PredefinedSplit
from sklearn.svm import SVR

from benchmarks.measure import DATA, peak_gb, report, seconds
from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.formats.tracks import read_tracks
from eyewall.models.preparation import make_samples
from eyewall.models.svr.machine import Parameters
from eyewall.models.svr.scaling import Scaling
from eyewall.models.svr.search import LOG_RANGES, Rows, fit_machine, search_parameters
from eyewall.settings.models import SvrSettings
from eyewall.settings.tracks import TracksSettings

SETTINGS = SvrSettings(screen=8, search={"population": 20, "generations": 60})
TRAINING_ROWS, VALIDATION_ROWS = 1000, 500


def error(rows: tuple[Rows, Rows], parameters: Parameters) -> float:
    svr = SVR(C=parameters.c, gamma=parameters.gamma, epsilon=parameters.epsilon).fit(rows[0].inputs, rows[0].target)
    return float(np.abs(svr.predict(rows[1].inputs) - rows[1].target).mean())


def genetic_opt(rows: tuple[Rows, Rows], ranges: np.ndarray) -> Parameters:
    from sklearn_genetic import GASearchCV
    from sklearn_genetic.space import Continuous

    names = ("C", "gamma", "epsilon")
    space = {name: Continuous(*ends, "log-uniform", random_state=0) for name, ends in zip(names, ranges, strict=True)}
    split = PredefinedSplit([-1] * TRAINING_ROWS + [0] * VALIDATION_ROWS)
    options = {"population_size": 20, "generations": 59, "algorithm": "eaSimple", "verbose": False, "refit": True}
    search = GASearchCV(SVR(), split, space, "neg_mean_absolute_error", **options)
    search.fit(np.vstack([part.inputs for part in rows]), np.hstack([part.target for part in rows]))
    return Parameters(*(search.best_params_[name] for name in names))


def compare_searches(inputs: np.ndarray, change: np.ndarray) -> None:
    scaling, pool = Scaling.fit(inputs[:TRAINING_ROWS], change[:TRAINING_ROWS], SETTINGS), Pool()
    parts = slice(TRAINING_ROWS), slice(TRAINING_ROWS, TRAINING_ROWS + VALIDATION_ROWS)
    rows = tuple(scaling.rows(inputs[part], change[part]) for part in parts)
    ranges = 10**LOG_RANGES / [[1], [rows[0].inputs.var(axis=0).sum()], [1]]
    found = [search_parameters(*rows, SETTINGS, seed, pool)[0] for seed in range(3)]
    ours = np.median([seconds(partial(search_parameters, *rows, SETTINGS, seed, pool)) for seed in range(3)])
    draws = [Parameters(*draw) for draw in np.exp(np.random.default_rng(0).uniform(*np.log(ranges).T, (1200, 3)))]
    start = time.perf_counter()
    tried = pool.map(error, rows, draws)
    loop = time.perf_counter() - start
    same_time = max(int(len(draws) * ours / loop), 1)
    start = time.perf_counter()
    theirs = genetic_opt(rows, ranges)
    genetic = (time.perf_counter() - start) / pool.workers  # it uses one core, and is credited with all
    errors = {
        "eyewall": np.mean([error(rows, parameters) for parameters in found]),
        "the loop": min(tried),
        "sklearn-genetic-opt": error(rows, theirs),
        "a random search in our time": np.mean([min(tried[at : at + same_time]) for at in range(0, 1200, same_time)]),
    }
    mae = {name: f"{value * scaling.target[1]:.3f} m/s" for name, value in errors.items()}
    job = f"SVR search, 20 by 60 ({mae['eyewall']}; a random search in that time, {mae['a random search in our time']})"
    report(job, ours, f"1,200 times `SVR.fit` ({mae['the loop']})", loop)
    report("The same", ours, f"sklearn-genetic-opt ({mae['sklearn-genetic-opt']})", genetic)


def main() -> None:
    history = History(read_tracks(TracksSettings(tracks=[DATA / "tracks/cma"])).fixes)
    samples = make_samples(history, [24])
    samples = samples.take((samples.fixes["season"] >= 1980).to_numpy() & ~np.isnan(samples.change[:, 0, 2]))
    inputs, change = samples.history.to_numpy(float), samples.change[:, 0, 2]
    random, rows = np.random.default_rng(0), Scaling.fit(inputs, change, SvrSettings()).rows(inputs, change)
    for count in (3000, 30_000, 300_000):
        drawn = random.integers(len(change), size=count)
        many = Rows(rows.inputs[drawn] + random.normal(0, 0.1, (count, inputs.shape[1])), rows.target[drawn])
        taken = seconds(partial(fit_machine, many, Parameters(1, 0.005, 0.1), SvrSettings(), 0))
        if count > 3000:  # the first loads the compiled kernel
            report(f"SVR training, {count:,} rows", taken, gb=peak_gb())
    compare_searches(inputs, change)


if __name__ == "__main__":
    main()
