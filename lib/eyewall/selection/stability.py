"""How sure a selection is: the same method on random halves of the groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.selection.correlation import correlations
from eyewall.selection.sample import Sample, hold_out
from eyewall.selection.stages import Selector
from eyewall.settings.selection import SelectionSettings

STAND_IN_CORRELATION = 0.9


def stability(selector: Selector, method: str, selected: list[str], resamples: int) -> pd.DataFrame:
    """For each factor that was ever picked: how often, and how often it or a near-duplicate was."""
    sample, settings = selector.sample, selector.settings
    seeds = [[selector.seed, number] for number in range(resamples)]
    picks = selector.pool.map(_select_on_half, (sample, settings, method, len(selected)), seeds, "Resampling")
    names = [*selected, *sorted({name for pick in picks for name in pick}.difference(selected))]
    picked = np.array([np.isin(names, pick) for pick in picks])
    values = sample.factors[pd.Index(sample.names).get_indexer(names), : settings.exact_rows]
    alike = np.abs(correlations(values, values)) >= STAND_IN_CORRELATION
    stood_in = (~picked).T.astype(int) @ picked * alike  # how often the column's factor was picked without the row's
    table = pd.DataFrame({"factor": names, "selected": np.isin(names, selected), "frequency": picked.mean(axis=0)})
    table["with_stand_ins"] = (picked @ alike).mean(axis=0)
    table["stand_ins"] = [[names[at] for at in np.argsort(-row, kind="stable") if row[at]] for row in stood_in]
    return table


def _select_on_half(shared: tuple[Sample, SelectionSettings, str, int], entropy: list[int]) -> list[str]:
    sample, settings, method, count = shared
    seed = int(np.random.SeedSequence(entropy).generate_state(1)[0])
    rows = np.flatnonzero(hold_out(sample.groups, 0.5, seed))[: settings.exact_rows]
    half = replace(
        sample,
        factors=sample.factors[np.arange(len(sample.names)), : rows[-1] + 1][:, rows],
        **{name: getattr(sample, name)[..., rows] for name in ("targets", "groups", "positions", "context")},
    )
    return Selector(half, settings, Pool(1), seed).select(method, count).ranking["factor"].tolist()
