"""MSApriori as Liu, Hsu and Ma (1999) give it, on Python sets and exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def msapriori(transactions, minimums):
    """The count of each itemset whose support reaches the lowest minimum among its items."""
    rows = {item: {row for row, held in enumerate(transactions) if item in held} for item in minimums}

    def count(itemset):
        return len(set.intersection(*(rows[item] for item in itemset)))

    def reaches(itemset, item):
        return Fraction(count(itemset), len(transactions)) >= minimums[item]

    order = sorted(minimums, key=minimums.get)
    found = [(item,) for item in order if reaches([item], item)]
    level = [(a, b) for a, b in combinations(order, 2) if reaches([a], a) and reaches([b], a)]
    while level := [itemset for itemset in level if reaches(itemset, itemset[0])]:
        found += level
        frequent = set(level)
        joined = [(*a, b[-1]) for a, b in combinations(level, 2) if a[:-1] == b[:-1]]
        level = [
            itemset
            for itemset in joined
            if all(
                part in frequent
                for part in combinations(itemset, len(itemset) - 1)
                if itemset[0] in part or minimums[itemset[0]] == minimums[itemset[1]]
            )
        ]
    return {frozenset(itemset): count(itemset) for itemset in found}


def transactions_of(holds):
    return [set(column.nonzero()[0].tolist()) for column in holds.T]


def rules_of(training, supports, confidence, outcomes):
    """(items, outcome, hits, matches), most confident first. An outcome's minimum of 2 is never the lowest."""
    windows = transactions_of(training.holds)
    labels = {f"outcome {outcome}": outcome for outcome in outcomes}
    minimums = {item: Fraction(str(support)) for item, support in enumerate(supports)} | dict.fromkeys(labels, 2)
    labelled = [held | {f"outcome {outcome}"} for held, outcome in zip(windows, training.observed, strict=True)]
    rules = []
    for itemset, hits in msapriori(labelled, minimums).items():
        for label in itemset & labels.keys():
            items = itemset - {label}
            matches = sum(items <= held for held in windows)
            if Fraction(hits, matches) >= Fraction(str(confidence)):
                rules.append((tuple(sorted(items)), labels[label], hits, matches))
    return sorted(rules, key=lambda rule: (-Fraction(rule[2], rule[3]), -rule[2], len(rule[0]), rule[0], rule[1]))


def predictions_of(rules, holds):
    return [next((rule[1] for rule in rules if held.issuperset(rule[0])), None) for held in transactions_of(holds)]


def accuracy_of(rules, training, validation, with_fallback):
    pairs = zip(predictions_of(rules, training.holds), training.observed, strict=True)
    unmatched = Counter(seen for said, seen in pairs if said is None) or Counter(training.observed)
    fallback = max(sorted(unmatched), key=unmatched.get) if with_fallback else None
    pairs = zip(predictions_of(rules, validation.holds), validation.observed, strict=True)
    return sum((fallback if said is None else said) == seen for said, seen in pairs) / len(validation.observed)
