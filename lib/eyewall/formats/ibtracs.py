"""IBTrACS, in CSV or NetCDF: one agency's own fixes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eyewall.errors import InputError
from eyewall.formats.storms.basins import basin_of, season_of
from eyewall.formats.storms.reading import NotTracksError, Reading, Storm, checked_fixes, plural, proper_name
from eyewall.formats.storms.statuses import map_text, statuses
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.numbers import flags
from eyewall.formats.tabular.times import read_times
from eyewall.settings.tracks import AGENCIES, TrackInput
from eyewall.tables import KNOT_MS

MAX_NETCDF_SLOTS = 20_000_000
_MINUTES = dict.fromkeys(AGENCIES, 10) | {"USA": 1, "CMA": 2, "NEWDELHI": 3}
_STATUS_COLUMNS = ["status", "grade", "cat", "type"]
_FLAGS_WITH_KMA = 15  # v04r01 put KMA among the flags, which moved those after it


def is_ibtracs(table: Table) -> bool:
    names = set(_names(table))
    return {"sid", "iso_time"} <= names and any(f"{agency.lower()}_lat" in names for agency in AGENCIES)


def read_ibtracs(table: Table, settings: TrackInput) -> Reading:
    table = replace(table, cells=table.cells.rename_columns(_names(table)))
    agency, prefix = settings.agency, settings.agency.lower() + "_"
    if len(set(table.names)) < len(table.names):
        raise InputError("has two columns of the same name", table.path)
    giving = [name for name in AGENCIES if {f"{name.lower()}_lat", f"{name.lower()}_lon"} <= set(table.names)]
    if agency not in giving or not _is_placed(table, agency).any():
        others = ", ".join(name for name in giving if _is_placed(table, name).any()) or "no agency"
        raise InputError(f"has no positions from {agency}, only from {others}; choose with --agency", table.path)
    wanted = ["sid", "name", "basin", "season", "iso_time", "track_type", "iflag"]
    table = replace(table, cells=table.cells.select([n for n in table.names if n in wanted or n.startswith(prefix)]))
    absent, flag = ~_is_placed(table, agency), _flag(table, agency)
    spur = flags(pc.match_substring(_text(table, "track_type"), "spur", ignore_case=True)) & ~absent
    interpolated = (flag == "P") & ~absent & ~spur
    kept = ~(absent | spur | interpolated)
    counts = f"{plural(len(table.text('sid').unique()), 'storm')}, {plural(len(table), 'row')}"
    note = (
        f"{table.path.name} is IBTrACS: {counts}."
        f" Left out {absent.sum():,} without a position from {agency}, {interpolated.sum():,} interpolated"
        f" and {spur.sum():,} of spurs."
    )
    storms, fixes = _tracks(table.take(kept), settings, has_own_intensity=flag[kept] != "I")
    return Reading(storms, fixes, [note, *table.notes])


def _tracks(table: Table, settings: TrackInput, has_own_intensity: np.ndarray) -> tuple[list[Storm], dict]:
    if not len(table):
        raise InputError(f"has only spurs and interpolated rows from {settings.agency}", table.path)
    agency, prefix = settings.agency, settings.agency.lower() + "_"
    table.refuse(flags(table.text("sid").is_null()), "sid", "is not a storm's id")
    storm, ids = pd.factorize(map_text(table.text("sid")))
    time = read_times(table, {"time": "iso_time"}, settings.date_order).utc()
    lat, lon = table.numbers(prefix + "lat"), table.numbers(prefix + "lon")
    # An interpolated intensity is made from the next fix, which is the future.
    wind, pressure = (np.where(has_own_intensity, _numbers(table, prefix + name), np.nan) for name in ("wind", "pres"))
    status = statuses(pc.coalesce(*(_text(table, prefix + name) for name in _STATUS_COLUMNS)), agency)

    def refuse(wrong: np.ndarray, cause: str) -> None:
        table.refuse(wrong, "sid", f"has a row where {cause}")

    fixes = checked_fixes(refuse, storm, time, lat, lon, wind * KNOT_MS, pressure, status)
    names, basins = map_text(_text(table, "name"), proper_name), map_text(_text(table, "basin"))
    seasons, storms = _numbers(table, "season"), []
    for storm_id, row in zip(ids, pd.Series(time).groupby(storm).idxmin(), strict=True):
        basin = basin_of(basins[row], lat[row], lon[row])
        season = season_of(time[row].item(), basin, seasons[row])
        storms.append(Storm(storm_id, names[row], basin, season, table.path, agency, _MINUTES[agency]))
    return storms, fixes


def _names(table: Table) -> list[str]:
    return [name.lower().replace(" ", "_") for name in table.names]


def _is_placed(table: Table, agency: str) -> np.ndarray:
    return ~np.isnan(table.numbers(f"{agency.lower()}_lat") + table.numbers(f"{agency.lower()}_lon"))


def _flag(table: Table, agency: str) -> np.ndarray:
    """The agency's letter of IFLAG: P where the position is interpolated, I where the intensity is."""
    without_kma = AGENCIES.index(agency) - (AGENCIES.index(agency) > AGENCIES.index("KMA"))
    return map_text(
        _text(table, "iflag"),
        lambda text: text[AGENCIES.index(agency) if len(text) >= _FLAGS_WITH_KMA else without_kma :][:1],
    )


def _text(table: Table, name: str) -> pa.Array:
    return table.text(name) if name in table.names else pa.nulls(len(table), pa.string())


def _numbers(table: Table, name: str) -> np.ndarray:
    return table.numbers(name) if name in table.names else np.full(len(table), np.nan)


def load_netcdf(path: Path, agency: str) -> Table:
    """The NetCDF file's arrays of storm by time as the rows of the CSV."""
    from eyewall.formats.netcdf import open_netcdf

    wanted = ["sid", "name", "season", "basin", "iso_time", "track_type", "iflag"]
    wanted += [f"{agency.lower()}_{name}" for name in ["wind", "pres", *_STATUS_COLUMNS]]
    wanted += [f"{name.lower()}_{axis}" for name in AGENCIES for axis in ("lat", "lon")]
    try:
        with open_netcdf(path) as file:
            if not {"sid", "iso_time"} <= file.variables.keys():
                raise NotTracksError("is NetCDF, but not IBTrACS: it has no sid and iso_time", path)
            if np.prod(file["iso_time"].shape[:2]) > MAX_NETCDF_SLOTS:
                raise InputError(f"has more than the limit of {MAX_NETCDF_SLOTS:,} storms times time steps", path)
            file.set_auto_chartostring(False)
            file.set_auto_mask(False)
            used = np.nonzero(_strings(file["iso_time"][:]).astype(bool))
            columns = {}
            for name in filter(file.variables.__contains__, wanted):
                values = file[name][:]
                if values.dtype.kind in "SOU":
                    values = _strings(values)
                    columns[name] = pa.array(values[used[: values.ndim]]).cast(pa.string())
                else:
                    values = values[used[: values.ndim]]
                    columns[name] = pa.array(values, mask=values == getattr(file[name], "_FillValue", -9999))
            return Table(pa.table(columns), path)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, IndexError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"is not readable NetCDF; it may be cut short ({cause})", path) from None


def _strings(letters: np.ndarray) -> np.ndarray:
    if letters.dtype != "S1":
        return letters.astype("S")
    return np.ascontiguousarray(letters).view(f"S{letters.shape[-1]}")[..., 0]
