"""The paper's search for rules against mining once per chromosome with pyfim.

python -m benchmarks.rules [SHIPS_TABLE]
"""

import sys
from functools import partial
from pathlib import Path

import fim
import numpy as np

from benchmarks.measure import DATA, ROOT, report, seconds
from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.models.rules.fitness import GENE_BITS
from eyewall.models.rules.mining import least_hits
from eyewall.settings.base import load_settings
from eyewall.settings.rules import RulesSettings
from eyewall.workflows.rule_records import Reading, read_records
from eyewall.workflows.rule_study import prepare_rules

SAMPLED_CHROMOSOMES = 20


def peer_mining(transactions: list[list[int]], items: int, least: int, algorithm=fim.fpgrowth) -> list:
    """Rules with an outcome as their head, at one support, which pyfim takes as a count if it is negative."""
    sides = {None: "a", **dict.fromkeys(range(items, items + 3), "c")}
    return algorithm(transactions, target="r", supp=-least, conf=60, zmin=2, report="ab", appear=sides, mode="o")


def main(table: Path) -> None:
    options = {"tables": [table], "test_from": 2015}
    settings = load_settings(RulesSettings, ROOT / "conf/papers/ga-msapriori.toml", options)
    study = prepare_rules(read_records([table], Reading()), settings)

    def ours(pool: Pool):
        return study.candidates(settings).search(settings.evolution, 0, pool)

    candidates, search = study.candidates(settings), ours(Pool())
    training, items = candidates.training, len(candidates.training.holds)
    transactions = [
        [*held.nonzero()[0].tolist(), items + int(outcome)]
        for held, outcome in zip(training.holds.T, training.observed, strict=True)
    ]
    # The peer gets our cache, all cores at no cost, and no filtering by item or scoring of its rules.
    sample = np.unpackbits(search.seen[:: len(search.seen) // SAMPLED_CHROMOSOMES], axis=1, count=GENE_BITS * items)
    lowest = [int(least_hits(candidates.minimums(bits).supports.min(), len(transactions))) for bits in sample]
    floor = int(least_hits(settings.mining.lowest_support, len(transactions)))
    assert len(peer_mining(transactions, items, floor)) == len(candidates.rules)
    each = {
        algorithm.__name__: np.mean(
            [seconds(partial(peer_mining, transactions, items, least, algorithm)) for least in lowest]
        )
        for algorithm in (fim.fpgrowth, fim.eclat)
    }
    fastest, cores = min(each, key=each.get), Pool().workers
    theirs = each[fastest] * len(search.seen) / cores
    print(f"{len(search.seen):,} distinct chromosomes, {each[fastest]:.3f} s a mining, {cores} cores")
    report("Rule search, 100 by 50", seconds(lambda: ours(Pool()), 5), f"pyfim {fastest}", theirs)
    with open_pool("local[*]") as pool:
        pool.map(lambda value, _: ours(Pool(1)).best, None, range(2 * cores))  # start-up includes workers' imports
        report("The same through Spark", seconds(lambda: ours(pool), 3), f"pyfim {fastest}", theirs)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DATA / "environment/ships_predictors.parquet")
