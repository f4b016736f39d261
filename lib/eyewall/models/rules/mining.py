"""Every rule down to one support, found depth first over bitsets (Eclat)."""

import numpy as np

from eyewall.compute.kernels import kernel
from eyewall.errors import InputError
from eyewall.models.rules.bitsets import overlap, pack
from eyewall.models.rules.ruleset import RuleSet
from eyewall.settings.rules import MiningSettings


def least_hits(support: np.ndarray | float, windows: int) -> np.ndarray:
    """The fewest windows that reach a support. 7% of 100 is 7, although 0.07 * 100 is a little more."""
    return np.maximum(np.ceil(np.multiply(support, windows) - 1e-6), 1).astype(int)


def mine(
    holds: np.ndarray, observed: np.ndarray, wanted: np.ndarray, support: float, mining: MiningSettings
) -> RuleSet:
    """The ranked rules for the outcomes that the mask `wanted` marks."""
    # With each outcome's windows in words of their own, one pass over a bitset counts all outcomes.
    parts = [pack(holds[:, observed == outcome]) for outcome in range(len(wanted))]
    ends = np.cumsum([0, *(part.shape[1] for part in parts)])
    limit = mining.max_itemsets
    longest = limit.bit_length()  # the subsets of a longer itemset would alone pass the limit
    least = int(least_hits(support, len(observed)))
    depth = min(mining.max_items or longest, longest)
    antecedents, counts, complete = _search(np.hstack(parts), ends, wanted, least, mining.confidence, depth, limit)
    if not complete:
        raise InputError(
            f"over {limit:,} itemsets reach a support of {100 * support:g}%. Raise mining.lowest_support, lower "
            "mining.max_items or name fewer --predictors; or, with memory to spare, raise mining.max_itemsets"
        )
    width = max(int((antecedents >= 0).any(axis=0).sum()), 1)
    return RuleSet(antecedents[:, :width], *counts.T).ranked()


@kernel
def _search(
    holders: np.ndarray, ends: np.ndarray, wanted: np.ndarray, least: int, confidence: float, depth: int, limit: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    items, words = holders.shape
    antecedents, counts = np.empty((limit, depth), np.int32), np.empty((limit, 3), np.int64)  # paged in as they fill
    path, hits = np.full(depth, -1, np.int32), np.empty(len(wanted), np.int64)
    prefixes = np.full((depth, words), ~np.uint64(0))
    # Row d + 1 lists the items that extend the path's first d to a frequent itemset, and `done` those gone through.
    extensions = np.empty((depth + 1, items), np.int32)
    sizes, done = np.zeros(depth + 1, np.int64), np.zeros(depth + 1, np.int64)
    for item in range(items):
        extensions[0, item] = item
    sizes[0], level, itemsets, rules = items, 0, 0, 0
    while True:
        sizes[level + 1] = done[level + 1] = 0
        for item in extensions[level, done[level] : sizes[level]]:
            matches, frequent = 0, False
            for outcome in range(len(hits)):
                start, end = ends[outcome], ends[outcome + 1]
                hits[outcome] = overlap(prefixes[level, start:end], holders[item, start:end])
                matches += hits[outcome]
            for outcome in range(len(hits)):
                if wanted[outcome] and hits[outcome] >= least:
                    frequent, itemsets = True, itemsets + 1
                    if itemsets > limit:
                        return antecedents[:0], counts[:0], False
                    if hits[outcome] / matches >= confidence:
                        for place in range(depth):
                            antecedents[rules, place] = path[place] if place < level else item if place == level else -1
                        counts[rules, 0], counts[rules, 1], counts[rules, 2] = outcome, hits[outcome], matches
                        rules += 1
            if frequent and level + 1 < depth:
                extensions[level + 1, sizes[level + 1]] = item
                sizes[level + 1] += 1
        level += 1
        while level and done[level] == sizes[level]:
            level -= 1
        if not level:
            return antecedents[:rules], counts[:rules], True
        path[level - 1] = extensions[level, done[level]]
        done[level] += 1
        for word in range(words):
            prefixes[level, word] = prefixes[level - 1, word] & holders[path[level - 1], word]
