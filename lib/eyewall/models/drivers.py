"""What pushed a forecast most: how it changes when one factor, or one family of them, is made typical."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.forecaster import Forecaster
from eyewall.models.samples import Samples
from eyewall.tables import FIX_KEY

_FAMILIES = {
    "recent motion": "^motion_",
    "turning": "^(acceleration|curvature)_",
    "position": "^(abs_lat|lon_|curved_abs_lat)",
    "time of year": "^year_",
    "present strength": "^(wind|pressure)_now",
    "recent change in strength": "^(wind|pressure)_(change|acceleration|below)",
    "age": "^storm_age",
    "land": "land_",
    "earlier storms here": "^climate_",
}
_ROWS_AT_ONCE = 20_000
_KEPT = 3


def drivers(
    forecaster: Forecaster, model: str, guided: Samples, typical: Mapping[str, list[float]], pool: Pool
) -> pd.DataFrame:
    """For each forecast near 24 h, the three largest pushes on the track (km east and north) and on the wind (m/s).

    Factors interact, so the pushes do not add up to the forecast.
    """
    selected = {name for table in guided.environment.values() for name in table.dropna(axis=1, how="all")}
    groups = {family: list(guided.history.filter(regex=pattern)) for family, pattern in _FAMILIES.items()}
    groups |= {name: [name] for name in sorted(selected)}
    lead, step = np.abs(np.array(guided.leads) - 24).argmin(), max(_ROWS_AT_ONCE // len(groups), 1)
    pushes = []
    for start in range(0, len(guided), step):
        part = guided.take(np.arange(start, min(start + step, len(guided))))
        copies = part.take(np.repeat(np.arange(len(part)), len(groups)))
        changed = replace(
            copies,
            history=_made_typical(copies.history, groups, typical),
            environment={
                quantity: _made_typical(table, groups, typical) for quantity, table in copies.environment.items()
            },
        )
        without = forecaster.guide(changed, pool, through=model).guidance[model]
        pushes.append(((copies.guidance[model] - without) * copies.mirror)[:, lead])
    table = guided.fixes[FIX_KEY].merge(pd.DataFrame({"factor": list(groups)}), "cross")
    table[["east_km", "north_km", "wind_ms"]] = np.concatenate(pushes).round(3)
    sizes = {"track": np.hypot(table["east_km"], table["north_km"]), "wind": table["wind_ms"].abs()}
    ranked = [
        table.assign(
            quantity=quantity,
            rank=size.where(size > 0).groupby(table.index // len(groups)).rank("first", ascending=False),
        )
        for quantity, size in sizes.items()
    ]
    top = pd.concat(ranked).query(f"rank <= {_KEPT}").astype({"rank": int}).assign(model=model, lead=guided.leads[lead])
    return top.sort_values([*FIX_KEY, "quantity", "rank"], ignore_index=True)


def _made_typical(
    table: pd.DataFrame, groups: Mapping[str, list[str]], typical: Mapping[str, list[float]]
) -> pd.DataFrame:
    """Row r has the columns of group r % len(groups) at their training means, where it has a value."""
    hit = np.tile([table.columns.isin(names) for names in groups.values()], (len(table) // len(groups), 1))
    values = table.to_numpy()
    means = np.array([typical[name][0] for name in table], values.dtype)
    return pd.DataFrame(np.where(hit & ~np.isnan(values), means, values), table.index, table.columns)
