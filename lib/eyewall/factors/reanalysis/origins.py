"""How old the fields behind each fix were, and which fixes had none."""

from collections import Counter

import numpy as np
import pandas as pd

from eyewall.factors.reanalysis.sampling import Samples
from eyewall.formats.grids.archive import Archive
from eyewall.formats.grids.quantities import QUANTITIES


def origins_of(samples: Samples) -> pd.DataFrame:
    """Age and source of the oldest atmospheric field behind each fix, and of its SST."""
    count, origins = len(samples.fixes.time), pd.DataFrame()
    for prefix in ("", "sst_"):
        age, source = np.full(count, np.nan), np.full(count, None)
        for name in (name for name in samples.levels if (name == "sst") == bool(prefix)):
            older = samples.age_hours[name] > np.nan_to_num(age, nan=-1)
            age[older], source[older] = samples.age_hours[name][older], samples.source[name][older]
        origins[f"{prefix}age_hours"], origins[f"{prefix}source"] = age, source
    return origins


def count_gaps(samples: Samples) -> Counter:
    """Fixes with no field at all (`all`), with some but not a quantity's, and with a ring that leaves the grid."""
    absent = {name: np.isnan(age) for name, age in samples.age_hours.items()}
    nothing = np.all(list(absent.values()), axis=0)
    cut = [
        np.isnan(means[..., -1]).all(axis=1) & ~absent[name] for name, means in samples.means.items() if name != "sst"
    ]
    counts = {name: (lacking & ~nothing).sum() for name, lacking in absent.items()}
    return Counter(counts | {"all": nothing.sum(), "ring": np.any(cut, axis=0).sum()})


def gap_notes(gaps: Counter, total: int, archive: Archive) -> list[str]:
    notes = []
    if sources := sorted({field.source for field in archive.fields}):
        notes.append(f"The grids are {', '.join(sources)}.")
    if archive.has_means:
        notes.append("A mean is used only once its period is over.")
    if gaps["all"]:
        notes.append(
            f"{gaps['all']:,} of {total:,} fixes lie outside the grids or their dates, and their factors from grids "
            "are null. --grid-age-hours accepts older analyses."
        )
    for count in sorted({gaps[name] for name in QUANTITIES} - {0}):
        names = ", ".join(name for name in QUANTITIES if gaps[name] == count)
        notes.append(f"{count:,} of {total:,} fixes have other fields but no {names} for their time and place.")
    if gaps["ring"]:
        notes.append(f"The ring of {gaps['ring']:,} of {total:,} fixes leaves the grid; factors that need it are null.")
    return notes
