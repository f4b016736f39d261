"""What models learn from and forecast from."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from eyewall.geodesy import displace, wrap_longitude

# A change is (km east, km poleward, m/s). Selection and tuning treat the two quantities apart.
TRACK, WIND = slice(0, 2), slice(2, 3)
QUANTITIES = {"track": TRACK, "wind": WIND}


@dataclass(frozen=True)
class Samples:
    """One row per fix. Changes, observed or forecast, are arrays of fixes by leads by (east, poleward, wind)."""

    fixes: pd.DataFrame
    leads: tuple[int, ...]
    history: pd.DataFrame  # factors from tracks alone
    change: np.ndarray  # observed; NaN where unknown or withheld
    environment: dict[str, pd.DataFrame] = field(default_factory=dict)  # the selected factors, per quantity
    guidance: dict[str, np.ndarray] = field(default_factory=dict)  # from models that never trained on these storms
    real_time: bool = False  # the fixes are real-time analyses, or made to look like them
    as_if_live: Samples | None = None  # the same rows with the errors of real-time analyses

    def __len__(self) -> int:
        return len(self.fixes)

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions, or where this mask is true."""
        return replace(
            self,
            fixes=self.fixes.iloc[rows],
            history=self.history.iloc[rows],
            change=self.change[rows],
            environment={quantity: factors.iloc[rows] for quantity, factors in self.environment.items()},
            guidance={model: change[rows] for model, change in self.guidance.items()},
            as_if_live=self.as_if_live and self.as_if_live.take(rows),
        )

    def withholding(self, outcomes: np.ndarray) -> Self:
        """Without the outcomes where this mask, which broadcasts to `change`, is true."""
        live = self.as_if_live and self.as_if_live.withholding(outcomes)
        return replace(self, change=np.where(outcomes, np.nan, self.change), as_if_live=live)

    def guided(self, model: str, change: np.ndarray) -> Self:
        return replace(self, guidance=self.guidance | {model: change})

    @property
    def mirror(self) -> np.ndarray:
        """Multiply changes by this to turn poleward into north, or back."""
        sign = self.history["hemisphere"].to_numpy(float)
        return np.column_stack([np.ones_like(sign), sign, np.ones_like(sign)])[:, None]

    def folds(self, count: int) -> np.ndarray:
        """A fold for each row. Seasons stay whole, or storms where there are too few seasons."""
        seasons = self.fixes["season"]
        return pd.factorize(seasons if seasons.nunique() >= 2 * count else self.fixes["storm_id"], sort=True)[0] % count

    def forecast_table(self, model: str, change: np.ndarray, more: dict[str, np.ndarray] | None = None) -> pd.DataFrame:
        """The rows of `forecasts.parquet` for a forecast change, with more columns given as fixes by leads."""
        start = self.fixes.iloc[np.repeat(np.arange(len(self)), len(self.leads))].reset_index(drop=True)
        east, north, wind = (change * self.mirror).reshape(-1, 3).T
        lat, lon = displace(start["lat"].to_numpy(), start["lon"].to_numpy(), east, north)
        table = start[["storm_id", "time"]].assign(lead=np.tile(self.leads, len(self)), lat=lat, lon=lon)
        table["wind"] = np.maximum(start["wind"] + wind, 0)
        table.insert(0, "model", model)
        # Rounding, to a metre or so, hides the last bits, which depend on what other rows were forecast alongside.
        table = table.round({"lat": 5, "wind": 4}).assign(lon=wrap_longitude(lon.round(5)))
        table = table.assign(**{name: values.ravel().round(4) for name, values in (more or {}).items()})
        return table.dropna(subset=["lat", "wind"], how="all")


def mean_error(misses: np.ndarray) -> np.ndarray:
    """The mean length of the misses along the last axis, over the rows that have one; NaN if none has."""
    lengths = np.linalg.norm(misses, axis=-1)
    with np.errstate(invalid="ignore"):
        return np.nansum(lengths, axis=0) / np.count_nonzero(~np.isnan(lengths), axis=0)
