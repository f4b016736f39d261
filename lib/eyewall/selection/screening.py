"""Making users' columns fit for selection, and saying which cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.errors import InputError

_SKETCH_SIZE = 8
_MOST_LABELS = 20


@dataclass(frozen=True)
class Screened:
    """What is wrong with a column, if anything, and a few random projections by which its copies can be known."""

    fault: str | None
    sketch: np.ndarray


def as_numbers(column: pd.Series) -> np.ndarray | None:
    """The column with NaN for nulls and infinities, or None if it is not numeric."""
    if column.dtype.kind not in "biuf":
        numbers = pd.to_numeric(column.astype(object), errors="coerce") if column.dtype.kind == "O" else None
        if numbers is None or numbers.count() < column.count():
            return None
        column = numbers
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def as_targets(table: pd.DataFrame, path: Path | None = None) -> np.ndarray:
    """Rows by targets. A column of a few labels becomes one target per label."""
    columns = []
    for name, column in table.items():
        values, kinds = as_numbers(column), column.nunique()
        if kinds < 2:
            raise InputError(f"the target {name!r} is {'constant' if kinds else 'empty'}", path)
        if values is None:
            numeric = pd.to_numeric(column.astype(str), errors="coerce").notna()
            if kinds > _MOST_LABELS or numeric.mean() > 0.5:
                raise InputError(
                    f"the target {name!r} holds {str(column[~numeric].dropna().iloc[0])!r}, not a number", path
                )
            values = np.where(column.notna().to_numpy()[:, None], pd.get_dummies(column), np.nan)
        columns.append(values)
    return np.column_stack(columns)


def standardise(values: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance, with the mean in place of what is missing."""
    known = ~np.isnan(values)
    scaled = values / (np.abs(values[known]).max(initial=0) or 1)  # the squares of huge values would overflow
    centred = np.where(known, scaled - (scaled[known].mean() if known.any() else 0), 0)
    return centred / (centred.std() or 1)


def decimal_unit(values: np.ndarray) -> np.ndarray:
    """For each column, the power of ten that brings it within (-1, 1)."""
    largest = np.abs(np.nan_to_num(values)).max(axis=0)
    return 10 ** (np.floor(np.log10(np.where(largest > 0, largest, 1))) + 1)


def scale(values: np.ndarray, scaling: str) -> np.ndarray:
    """Standardise or, as the paper does, divide by a power of ten."""
    if scaling == "standard":
        return standardise(values)
    scaled = values / decimal_unit(values)
    return np.nan_to_num(scaled - np.nanmean(scaled))  # centring changes no distance


def screen(table: pd.DataFrame, rows: np.ndarray, scaling: str, dtype: type) -> tuple[np.ndarray, list[Screened]]:
    """These rows of a table, scaled, one factor a row. An unusable factor is all zeros."""
    scaled, found = np.zeros((table.shape[1], len(rows)), dtype), []
    directions = np.random.default_rng(0).standard_normal((_SKETCH_SIZE, len(rows))) / np.sqrt(len(rows))
    for index, (_, column) in enumerate(table.items()):
        values = as_numbers(column)
        values = None if values is None else values[rows]
        if values is None or np.isnan(values).all() or np.nanmin(values) == np.nanmax(values):
            fault = "not numeric" if values is None else "empty" if np.isnan(values).all() else "constant"
            found.append(Screened(fault, np.zeros(_SKETCH_SIZE)))
        else:
            scaled[index] = scale(values, scaling)
            found.append(Screened(None, np.abs(directions @ scaled[index]) / scaled[index].std()))
    return scaled, found


def unusable(names: Sequence[str], found: Sequence[Screened]) -> dict[str, str]:
    """The reason for each factor that is left out. Of factors that differ only in unit, the first stays."""
    reasons = {name: screened.fault for name, screened in zip(names, found, strict=True) if screened.fault}
    sketches = np.array([screened.sketch for screened in found])
    for index, name in enumerate(names):
        if name not in reasons:
            twins = np.flatnonzero(np.abs(sketches[:index] - sketches[index]).max(axis=1) < 1e-5).tolist()
            if originals := [names[twin] for twin in twins if names[twin] not in reasons]:
                reasons[name] = f"repeats {originals[0]}"
    return reasons


def refuse_giveaway(name: str, outcome: str, correlation: float) -> InputError:
    return InputError(
        f"the factor {name!r} all but gives away {outcome} (correlation {correlation:.3f}). "
        "Leave it out with --ignore or, if it really is known in advance, list it in --allow"
    )
