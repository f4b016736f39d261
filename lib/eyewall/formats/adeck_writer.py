"""Adding forecasts to an ATCF a-deck."""

import fcntl
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.wind import averaging_factor
from eyewall.tables import KNOT_MS

AIDS = {
    "persistence": "EWPS",
    "cliper": "EWCL",
    "xgboost-history": "EWXH",
    "xgboost": "EWXG",
    "ga-svr": "EWSV",
    "attention": "EWAT",
    "consensus": "EWCN",
}
_BASINS = {"NA": "AL", "NI": "IO", "SI": "SH", "SP": "SH", "SA": "SL"}
_LINE = re.compile(rb"\s*[A-Za-z]{2}\s*,\s*\d\d?\s*,\s*\d{10}\s*,[^,]*,(?!\s*BEST)")


def check_adeck(path: Path) -> list[bytes]:
    """The lines that the file has so far. Any other kind of file is refused, not added to."""
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True) if path.exists() else []
    for number, line in enumerate(lines, 1):
        if line.strip() and not _LINE.match(line):
            raise InputError("is not a line of a plain-text a-deck, so --adeck will not add to this file", path, number)
    return lines


def add_to_adeck(path: Path, forecasts: pd.DataFrame, starts: pd.DataFrame, wind_minutes: int | None) -> int:
    """Write each forecast, in place of any earlier one by the same aid in the same cycle. Return the lines written.

    `starts` are the fixes from which they were issued, which become hour 0.
    """
    new = [line.encode() for line in _lines(forecasts, starts, averaging_factor(wind_minutes or 1, 1))]
    replaced, path = set(map(_forecast_key, new)), path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    partial = path.with_name(f".{path.name}.partial")
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # several storms' cycles may write at once
        old = check_adeck(path)
        ending = b"\r\n" if old and old[0].endswith(b"\r\n") else b"\n"
        lines = [line.rstrip(b"\r\n") for line in old if _forecast_key(line) not in replaced]
        partial.write_bytes(b"".join(line + ending for line in lines + new))
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        os.close(folder)
    return len(new)


def _forecast_key(line: bytes) -> tuple[bytes, ...]:
    fields = [field.strip().upper().lstrip(b"0") for field in line.split(b",")]
    return *fields[:3], *fields[4:5]


def _lines(forecasts: pd.DataFrame, starts: pd.DataFrame, wind_factor: float) -> Iterator[str]:
    key = ["model", "storm_id", "time"]
    hour_zero = (
        forecasts[key].drop_duplicates().merge(starts[["storm_id", "time", "lat", "lon", "wind"]]).assign(lead=0)
    )
    table = pd.concat([hour_zero, forecasts]).sort_values(["storm_id", "time", "model", "lead"], kind="stable")
    labels = _labels(starts)
    for row in table.itertuples():
        lat, lon = _tenths(row.lat, "NS"), _tenths(row.lon, "EW")
        knots = round(np.nan_to_num(row.wind) * wind_factor / KNOT_MS)
        start = f"{labels[row.storm_id]}, {row.time:%Y%m%d%H}, 03, {AIDS[row.model]}, {row.lead:3}"
        yield f"{start}, {lat:>4}, {lon:>5}, {knots:3},    0, XX,   0,    ,    0,    0,    0,    0,"


def _labels(starts: pd.DataFrame) -> dict[str, str]:
    """Each storm's basin and number. Storms that share a cycle never share them."""
    storms = starts.groupby("storm_id").agg(basin=("basin", "first"), first=("time", "min"), last=("time", "max"))
    labels, held_until = {}, dict[str, pd.Timestamp]()
    for storm, basin, first, last in storms.sort_values("first", kind="stable").itertuples():
        free = (label for label in _candidates(storm, basin) if label not in held_until or held_until[label] < first)
        if (label := next(free, None)) is None:
            raise InputError(f"an a-deck has no free number for {storm}; give the storms ATCF ids such as WP072024")
        labels[storm], held_until[label] = label, last
    return labels


def _candidates(storm_id: str, basin: str) -> Iterator[str]:
    """Its own number or else, the same in every cycle, one from 50 to 89, which no real storm has."""
    basin = _BASINS.get(basin, basin)
    if own := re.fullmatch(r"([A-Z]{2})(\d\d)\d{4}|(?:CMA\d{4}|JMA\d+)(\d\d)", storm_id):
        yield f"{own[1] or basin}, {own[2] or own[3]}"
    yield from (f"{basin}, {50 + (zlib.crc32(storm_id.encode()) + step) % 40}" for step in range(40))


def _tenths(degrees: float, letters: str) -> str:
    """ATCF writes a missing position as zero."""
    return f"{round(abs(np.nan_to_num(degrees)) * 10)}{letters[bool(degrees < 0)]}"
