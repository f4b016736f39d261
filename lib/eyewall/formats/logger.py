"""The readings of a buoy or sonde, as loggers leave them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from eyewall.errors import InputError
from eyewall.formats.paths import expand_paths
from eyewall.formats.table import load_table
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import has_role, named_column, split_name
from eyewall.formats.tabular.numbers import flags, parse_numbers
from eyewall.formats.tabular.times import TIME_ROLES, read_times
from eyewall.formats.toa5 import is_toa5, read_toa5
from eyewall.settings.buoy import Cleaning

_CODES = [sign * code for code in (999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 99999, 999999) for sign in (1, -1)]
_CODES += [-99, -99.9, -99.99]
_OVERFLOW = 1e30
_MEANS = ("mean", "avg")


@dataclass(frozen=True)
class Readings:
    """Numbers by time, in order and with each time once. Where the files give offsets, times are at `utc_minutes`."""

    values: pd.DataFrame
    left_out: dict[str, str]
    utc_minutes: int | None
    files: list[Path]
    notes: list[str]

    def column(self, wanted: str | None) -> str:
        """The column that a user names, or else the only one of chlorophyll. Of several statistics, the mean."""
        names, path = [*self.values, *self.left_out], self.files[0]
        if wanted is None:
            found = [name for name in names if "chl" in name.casefold() or "叶绿素" in name]
        else:
            stem = wanted.casefold().strip()
            found = [name for name in names if name.casefold().startswith((stem + " ", stem + "_"))]
            if not found or any(split_name(name)[0] == split_name(wanted)[0] for name in names):
                found = [named_column(wanted, names, path)]
        if len(found) > 1:
            found = [name for name in found if name.casefold().endswith(_MEANS)] or found
        if len(found) != 1:
            raise InputError(f"give --target one of the columns: {', '.join(found or self.values)}", path)
        if found[0] in self.left_out:
            raise InputError(f"column {found[0]!r} is {self.left_out[found[0]]}", path)
        return found[0]


def read_logger(
    paths: Iterable[Path], encoding: str = "utf-8-sig", cleaning: Cleaning | None = None, utc_minutes: int | None = None
) -> Readings:
    """Times stay in the file's zone. Offsets that change, as in summer, become the earliest row's, or `utc_minutes`."""
    files, cleaning = expand_paths(paths), cleaning or Cleaning()
    tables = [t for f in files for t in (read_toa5(f, encoding) if is_toa5(f, encoding) else [load_table(f, encoding)])]
    left_out: dict[str, str] = {}
    notes, frames, offsets = [], [], []
    for table in tables:
        times = read_times(table, {"time": cleaning.time} if cleaning.time else None, cleaning.date_order)
        names = [name for name in table.names if name not in times.columns]
        numbers, faults, remarks = _numbers(table, names, cleaning.missing)
        frames.append(numbers.set_axis(pd.DatetimeIndex(times.clock)))
        _refuse_several_series(table, times.clock - np.where(np.isnat(times.offset), 0, times.offset), names)
        offsets.append(times.offset)
        left_out |= faults
        notes += table.notes + remarks
    values, utc_minutes = _in_one_zone(pd.concat(frames), np.concatenate(offsets), utc_minutes)
    if utc_minutes is not None:
        notes.append(f"Times are at UTC{utc_minutes / 60:+g}.")
    values, order_notes = _in_order(values, cleaning, files[0])
    values, value_notes = _without_codes(values, cleaning)
    left_out = {name: reason for name, reason in left_out.items() if name not in values}
    return Readings(values, left_out, utc_minutes, files, notes + order_notes + value_notes)


def _numbers(table: Table, names: list[str], codes: Sequence[str]) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The numeric columns, why the others are left out, and notes on text that stands in for a reading."""
    columns, faults, notes = {}, {}, []
    for name, column in table.frame(names).items():
        if any(has_role(name, role) for role in TIME_ROLES) or column.dtype.kind in "Mm":
            faults[name] = "a time"
        elif column.dtype.kind in "biuf":
            is_single = pa.types.is_float32(table.cells[name].type)
            columns[name] = table.numbers(name) if is_single else column.to_numpy(float)
        elif table.cells[name].type != pa.string():
            faults[name] = "not numeric"
        else:
            text = table.text(name)
            numbers, wrong = parse_numbers(text, table.decimal)
            wrong = wrong & ~column.isin(codes).to_numpy()
            if wrong.sum() > flags(numbers.is_valid()).sum():
                faults[name] = "not numeric"
                continue
            columns[name] = np.asarray(numbers.cast(pa.float64(), safe=False))
            if wrong.any():
                first = str(text[int(wrong.argmax())])[:40]
                notes.append(
                    f"{table.path}: {wrong.sum():,} cell(s) of text in {name!r}, such as {first!r}, count as missing."
                )
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table))), faults, notes


def _refuse_several_series(table: Table, times: np.ndarray, names: list[str]) -> None:
    """Keeping the first row of each time would mix the stations or depths that a file lists in turn."""
    repeats = pd.Index(times).duplicated() & ~np.isnat(times)
    if repeats.mean() > 0.2:
        for name, column in table.frame(names).astype(str).items():
            labels = column.nunique()
            if (
                1 < labels <= 2 * len(times) / (~repeats).sum()
                and pd.MultiIndex.from_arrays([times, column]).duplicated().mean() < 0.02
            ):
                cause = f"holds {labels} series, told apart by column {name!r}; save each in a file of its own"
                raise InputError(cause, table.path)


def _in_one_zone(values: pd.DataFrame, offsets: np.ndarray, minutes: int | None) -> tuple[pd.DataFrame, int | None]:
    marked = ~np.isnat(offsets) & values.index.notna()
    if not marked.any():
        return values, None
    if minutes is None:
        minutes = int(offsets[marked][values.index[marked].argmin()] // np.timedelta64(1, "m"))
    return values.set_axis(values.index + np.where(marked, np.timedelta64(minutes, "m") - offsets, 0)), minutes


def _in_order(values: pd.DataFrame, cleaning: Cleaning, path: Path) -> tuple[pd.DataFrame, list[str]]:
    untimed = values.index.isna()
    repeated = values.index.duplicated() & ~untimed
    early = values.index < (cleaning.start or pd.NaT)
    late = values.index >= (cleaning.end or pd.NaT)
    kinds = {"with no time": untimed, "that repeat an earlier row's time": repeated}
    kinds |= {"before the start": early & ~repeated, "from the end on": late & ~repeated}
    kept = values[~(untimed | repeated | early | late)].sort_index()
    notes = [f"Left out {rows.sum():,} row(s) {why}." for why, rows in kinds.items() if rows.any()]
    if kept.empty:
        raise InputError(" ".join(["holds no numeric readings.", *notes]), path)
    return kept, notes


def _without_codes(values: pd.DataFrame, cleaning: Cleaning) -> tuple[pd.DataFrame, list[str]]:
    """A usual code for a missing value is a reading only if the last reading was near it, as conductivity's may be."""
    stated = values.isin(pd.to_numeric(pd.Series(cleaning.missing), errors="coerce").dropna().tolist())
    faulty, usual = stated | (values.abs() >= _OVERFLOW), values.isin(_CODES)
    faulty |= usual & ~((values.mask(usual | faulty).ffill() / values - 1).abs() < 0.5)
    kinds = {"are codes for a missing value": faulty}
    if cleaning.decimals is not None:
        shifted = values.mask(faulty) * 10**cleaning.decimals
        kinds[f"have more than {cleaning.decimals} decimals"] = (shifted - shifted.round()).abs() > 1e-6
    notes = []
    for why, cells in kinds.items():
        if count := cells.to_numpy().sum():
            values = values.mask(cells)
            notes.append(f"Left out {count:,} value(s) that {why}.")
    return values, notes
