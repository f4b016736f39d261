"""One live forecast by every model of a run, and the share of its time that goes to imports.

python -m benchmarks.live
"""

import statistics
import sys
import tempfile

from benchmarks.measure import DATA, EYEWALL, process, report

LIBRARIES = "pandas, pyarrow.parquet, numba, scipy.ndimage, xgboost, shapely, matplotlib.figure"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # The models have their default sizes, which is what a forecast's time depends on, but learn from few seasons.
        training = "--train-from 2010 --test-from 2018 --set attention.epochs=1 --set ga_svr.search.generations=1"
        process(EYEWALL, "run", "--tracks", DATA / "tracks/hurdat2", *training.split(), "--out", f"{scratch}/run")
        forecast = EYEWALL, "forecast", f"{scratch}/run", DATA / "tracks/adeck/aal042018.dat", "--out", f"{scratch}/now"
        for model, more in {"consensus": ", eyewall.compute.keras_runtime", "xgboost": ""}.items():
            runs = [
                (process(*forecast, "--models", model), process(sys.executable, "-c", f"import {LIBRARIES}{more}"))
                for _ in range(3)
            ]
            taken, imports = (statistics.median(run[part][0] for run in runs) for part in (0, 1))
            report(
                f"One live forecast by `{model}`; {imports / taken:.0%} is its libraries' imports",
                taken,
                gb=runs[0][0][1],
            )


if __name__ == "__main__":
    main()
