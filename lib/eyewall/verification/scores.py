"""Scores on the cases that the models share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eyewall.tables import KNOT_MS
from eyewall.verification.bootstrap import ratio_of_sums

KM_PER_NMI = 1.852
CUTS = ("season", "storm_id", "strength", "surface")
_ERRORS = {"track": "track_km", "wind": "wind_error"}
_MEANS = {"track": "track_km", "wind": "wind_mae"}


def mark_shared(errors: pd.DataFrame) -> pd.DataFrame:
    """Add `track_shared` and `wind_shared`: every model that forecasts the quantity at that lead has the case."""
    model, (lead, leads) = errors["model"].cat.codes.to_numpy(int), pd.factorize(errors["lead"])
    case = errors["fix"].to_numpy() * len(leads) + lead
    shared = {}
    for quantity, column in _ERRORS.items():
        has = errors[column].notna().to_numpy()
        entrants = np.count_nonzero(_sums(model, lead, has, (model.max(initial=0) + 1, len(leads))), axis=0)
        shared[f"{quantity}_shared"] = has & (np.bincount(case, has)[case] == entrants[lead])
    return errors.assign(**shared)


def score(errors: pd.DataFrame, baseline: str, seed: int = 0) -> pd.DataFrame:
    """One row per model and lead, from errors that `mark_shared` has marked. Skill is 1 - error / baseline's error."""
    models, (lead, leads) = errors["model"].cat.categories, pd.factorize(errors["lead"], sort=True)
    cell, cells = errors["model"].cat.codes.to_numpy(int) * len(leads) + lead, len(models) * len(leads)
    storm, storms = pd.factorize(errors["storm_id"].cat.codes, sort=True)
    columns = _means(errors, cell, cells)
    reference = np.tile(np.arange(len(leads)), len(models)) + len(leads) * models.get_indexer([baseline])[0]
    tops, bottoms = [], []
    for quantity, column in _ERRORS.items():
        shared = errors[f"{quantity}_shared"].to_numpy()
        count = _sums(storm, cell, shared, (len(storms), cells))
        total = _sums(storm, cell, np.where(shared, errors[column].abs(), 0), (len(storms), cells))
        tops += [total, total]
        bottoms += [count, total[:, reference] * (count > 0) * (baseline in models)]
        columns[f"{quantity}_storms"] = np.count_nonzero(count, axis=0)
        columns[f"{quantity}_lost"] = np.bincount(cell, errors[column].notna() & ~shared, cells).astype(int)
    ratios = ratio_of_sums(np.hstack(tops), np.hstack(bottoms), seed)
    value, low, high, p_value = (np.where(np.isinf(x), np.nan, x).reshape(2, 2, cells) for x in vars(ratios).values())
    for at, (quantity, mean) in enumerate(_MEANS.items()):
        columns |= {f"{mean}_low": low[at, 0], f"{mean}_high": high[at, 0], f"{quantity}_skill": 1 - value[at, 1]}
        columns |= {f"{quantity}_skill_low": 1 - high[at, 1], f"{quantity}_skill_high": 1 - low[at, 1]}
        columns[f"{quantity}_p_value"] = p_value[at, 1]
    columns |= {"track_nmi": columns["track_km"] / KM_PER_NMI, "wind_mae_kt": columns["wind_mae"] / KNOT_MS}
    index = pd.MultiIndex.from_product([models.astype(str), leads], names=["model", "lead"])
    table = pd.DataFrame(columns, index).assign(baseline=baseline).reset_index()
    return table[table["n"] > 0].reset_index(drop=True)


def break_down(errors: pd.DataFrame, cuts: Sequence[str] = CUTS) -> pd.DataFrame:
    """Mean errors on the shared cases, for each `value` of each `cut`."""
    models, (lead, leads) = errors["model"].cat.categories, pd.factorize(errors["lead"], sort=True)
    cell, cells = errors["model"].cat.codes.to_numpy(int) * len(leads) + lead, len(models) * len(leads)
    tables = []
    for cut in cuts:
        group, values = pd.factorize(errors[cut], sort=True, use_na_sentinel=False)
        labels = ["unknown" if pd.isna(value) else str(value) for value in values]
        index = pd.MultiIndex.from_product([[cut], labels, models, leads], names=["cut", "value", "model", "lead"])
        table = pd.DataFrame(_means(errors, group * cells + cell, len(index), brief=True), index)
        tables.append(table[table["n"] > 0].reset_index())
    return pd.concat(tables, ignore_index=True)


def _means(errors: pd.DataFrame, cell: np.ndarray, cells: int, brief: bool = False) -> dict[str, np.ndarray]:
    track, wind = errors["track_shared"].to_numpy(), errors["wind_shared"].to_numpy()
    n_track, n_wind = np.bincount(cell[track], minlength=cells), np.bincount(cell[wind], minlength=cells)

    def mean(values: pd.Series, rows: np.ndarray, count: np.ndarray) -> np.ndarray:
        return np.bincount(cell, np.where(rows, values, 0), cells) / np.where(count, count, np.nan)

    miss = errors["wind_error"]
    columns = {"n": np.where(n_track, n_track, n_wind), "track_km": mean(errors["track_km"], track, n_track)}
    columns |= {"wind_mae": mean(miss.abs(), wind, n_wind), "wind_bias": mean(miss, wind, n_wind)}
    columns |= {"n_track": n_track, "n_wind": n_wind}
    if not brief:
        columns["wind_rmse"] = np.sqrt(mean(miss**2, wind, n_wind))
        moving = track & errors["along_km"].notna().to_numpy()
        n_moving = np.bincount(cell[moving], minlength=cells)
        for part in ("along", "cross"):
            columns[f"{part}_km"] = mean(errors[f"{part}_km"].abs(), moving, n_moving)
            columns[f"{part}_bias_km"] = mean(errors[f"{part}_km"], moving, n_moving)
    return columns


def _sums(row: np.ndarray, column: np.ndarray, values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(row * shape[1] + column, values, shape[0] * shape[1]).reshape(shape)
