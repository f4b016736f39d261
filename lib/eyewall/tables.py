"""The tables that commands exchange, and how they are stored.

In memory, times are `datetime64[us]` in UTC without a zone, and a missing number is NaN.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 1
KNOT_MS = 1852 / 3600
FIX_KEY = ["storm_id", "time"]
TRACK_COLUMNS = ["storm_id", "name", "basin", "season", "time", "lat", "lon", "wind", "pressure", "status"]
UNCERTAINTY_COLUMNS = ["cone_km", "wind_low", "wind_high", "ri_probability"]
TROPICAL_STATUSES = frozenset({"TD", "TS", "STS", "TY", "STY", "SUPERTY", "ST", "HU", "TC", "SD", "SS"})
UNITS = {"lat": "degrees_north", "lon": "degrees_east", "wind": "m/s", "pressure": "hPa", "lead": "h"}
_METADATA_KEY = b"eyewall"


@dataclass(frozen=True)
class Tracks:
    """Fixes in `TRACK_COLUMNS`, sorted by storm and time, with what must travel beside them."""

    fixes: pd.DataFrame
    wind_averaging_minutes: int | None
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def metadata(self) -> dict[str, Any]:
        """For any table that holds these winds, or forecasts of them."""
        return {"wind_averaging_minutes": self.wind_averaging_minutes}


def combinations(axes: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each cell of an array with these named axes, in the order of `ravel`."""
    return pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)


def write_parquet(table: pd.DataFrame, path: Path, metadata: Mapping[str, Any] | None = None, utc: bool = True) -> None:
    """Store a table with its format version and units. `utc=False` leaves times without a zone."""
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    described = {
        "format_version": FORMAT_VERSION,
        "units": {name: unit for name, unit in UNITS.items() if name in table},
        **(metadata or {}),
    }
    schema = pa.schema(
        [column.with_type(_stored_type(column.type, utc)) for column in arrow.schema],
        metadata={_METADATA_KEY: json.dumps(described)},
    )
    pq.write_table(arrow.cast(schema), path, compression="zstd")


def _stored_type(kind: pa.DataType, utc: bool) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", "UTC" if utc else None)  # Spark cannot read nanoseconds
    return pa.string() if kind in (pa.null(), pa.large_string()) or pa.types.is_dictionary(kind) else kind


def read_parquet(path: Path, columns: list[str] | None = None, threads: bool = True) -> pd.DataFrame:
    """pandas would hand Arrow's threads a Python file, which can abort the process as it exits (apache/arrow#34314)."""
    return pq.read_table(path, columns=columns, use_threads=threads).to_pandas(use_threads=threads)


def parquet_metadata(path: Path) -> dict[str, Any]:
    """What `write_parquet` stored beside the table; empty for a file from elsewhere."""
    return json.loads((pq.ParquetDataset(path).schema.metadata or {}).get(_METADATA_KEY, "{}"))
