"""How jobs scale: measured on one and two one-core workers, and projected to 24 and 1,000 cores.

python -m benchmarks.cluster [scaling | projection]
"""

import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.measure import report, seconds
from benchmarks.projection import record
from eyewall.compute.launch import open_pool
from tests.cluster.standalone import Client, Cluster, rounds
from tests.storms import make_storms, write_study

SCRIPTS = {"run": "jobs/pipeline.py", "select": "jobs/select_factors.py"}
SELECTION_STAGES = {"_measure_factors": "NMI", "_try_without": "elimination", "_score_tiles": "HSIC0"}


def write_jobs(folder: Path, per_season: int = 24, factors: int = 150) -> dict[str, list[str]]:
    """The default pipeline on 16,128 fixes, and the paper's selector on as many rows. Many factors are alike."""
    fixes, planted = make_storms(range(1991, 2015), per_season, steps=28)
    random, causes = np.random.default_rng(0), planted.drop(columns=["storm_id", "time"]).to_numpy()
    values = causes[:, np.arange(factors) % causes.shape[1]] + random.normal(size=(len(fixes), factors))
    table = pd.DataFrame(values, dtype=np.float32).add_prefix("factor_")
    study = write_study(folder, fixes, fixes[["storm_id", "time"]].join(table))
    table.assign(y=np.sin(causes).sum(axis=1) + causes[:, 0] * causes[:, 1]).to_parquet(folder / "table.parquet")
    return {
        "run": [*study[:2], *study[4:], "--set", "attention.pretrain=false"],
        "select": [str(folder / "table.parquet"), "--target", "y", "--method", "nx-hsic-clu", "--count", "20"],
    }


def stage_seconds(cluster: Cluster, command: str, arguments: list[str], workers: int) -> dict[str, float]:
    """A job's seconds by stage, in all, and from start to end. With no workers it runs in-process, on all cores."""
    out = Path(tempfile.mkdtemp(dir=cluster.folder))
    client: Client

    def job() -> None:
        nonlocal client
        if workers:
            client = cluster.submit("--conf", f"spark.cores.max={workers}", SCRIPTS[command], *arguments, "--out", out)
        else:
            client = cluster.run(Path(sys.executable).with_name("eyewall"), command, *arguments, "--out", out)
        code, output = client.finish()
        assert code == 0, output

    wall = seconds(job)
    stages = json.loads((out / "run.json").read_text())["seconds"]
    stages |= {"all stages": sum(stages.values()), "with start-up": wall}
    for function, stage in SELECTION_STAGES.items() if workers and command == "select" else ():
        own = [round_ for round_ in rounds(client.events) if round_.function.endswith(function)]
        stages[stage] = own[-1].end - own[0].start
    return stages


def scaling(cluster: Cluster) -> None:
    for command, arguments in write_jobs(cluster.folder / "small", 3, 40).items():  # compile the kernels
        for workers in (0, 1):
            stage_seconds(cluster, command, [*arguments, *["--models", "ga-svr"] * (command == "run")], workers)
    for command, arguments in write_jobs(cluster.folder / "inputs").items():
        here, two, one = (stage_seconds(cluster, command, arguments, workers) for workers in (0, 2, 1))
        for stage in (stage for stage in one if one[stage] >= 1):
            report(f"{command}, {stage}, two workers", two[stage], "one worker", one[stage])
        for stage in (stage for stage in here if one[stage] >= 1):
            report(f"{command}, {stage}, two workers", two[stage], "in-process", here[stage])
        print(f"{command}: Spark's overhead is {1 - here['all stages'] / two['all stages']:.1%} of the stages")


def round_seconds(cluster: Cluster) -> float:
    """What a round of two empty tasks takes."""
    secret = (cluster.state / "secret").read_text().strip()
    with mock.patch.dict(os.environ, EYEWALL_SECRET=secret), open_pool(cluster.url) as pool, pool.share(0) as shared:
        return statistics.median(seconds(partial(pool.map_shared, max, shared, [0, 1])) for _ in range(40))


def projection(folder: Path, latency: float, commands: tuple[str, ...] = tuple(SCRIPTS)) -> None:
    print(f"A projection, with {latency:.3f} s to a round\n| | rounds | most tasks | MB | 1 core | 24 | 1,000 |")
    jobs = write_jobs(folder / "inputs")
    for command in commands:
        serial, recorded = record([command, *jobs[command], "--out", tempfile.mkdtemp(dir=folder)], workers=24)
        work = Counter()
        for round_ in recorded:
            work[round_.function] += sum(round_.seconds)
        parts = {name: [round_ for round_ in recorded if round_.function == name] for name, _ in work.most_common(8)}
        print(f"| {command}: the driver | | | | {serial:.1f} | {serial:.1f} | {serial:.1f} |")
        for name, own in (parts | {"all": recorded}).items():
            times = [sum(round_.projected(cores, latency) for round_ in own) for cores in (1, 24, 1000)]
            moved = sum(round_.shared_bytes + round_.own_bytes for round_ in own) / 1e6
            cells = " | ".join(f"{time + serial * (name == 'all'):.1f}" for time in times)
            most = max(len(round_.seconds) for round_ in own)
            print(f"| {command}: {name} | {len(own)} | {most} | {moved:.0f} | {cells} |", flush=True)


def main(parts: tuple[str, ...] = ("scaling", "projection")) -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), workers=2) as cluster:
        if "scaling" in parts:
            scaling(cluster)
        if "projection" in parts:
            projection(cluster.folder, round_seconds(cluster))


if __name__ == "__main__":
    main(*[tuple(sys.argv[1:])] if sys.argv[1:] else [])
