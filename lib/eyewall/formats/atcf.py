"""ATCF decks: best tracks (b-decks) and forecasts (a-decks), plain or gzipped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from eyewall.errors import InputError
from eyewall.formats.lines import Fields, parse_field, read_lines
from eyewall.formats.storms.basins import basin_of, numbering_year, season_of
from eyewall.formats.storms.reading import (
    MAX_WIND_MS,
    Reading,
    Storm,
    checked_fixes,
    plausible_pressure,
    plural,
    proper_name,
    tidy_longitude,
)
from eyewall.formats.storms.statuses import map_text, statuses
from eyewall.formats.table import is_text
from eyewall.formats.tabular.dates import from_digits
from eyewall.formats.tabular.numbers import NO_TEXT, flags
from eyewall.formats.text import read_head
from eyewall.tables import KNOT_MS

_LINE = r"^[ \t]*[A-Za-z]{{2}} *, *\d\d? *, *\d{{10}} *, *\d* *, *{aid} *, *-?\d+ *, *\d+[NS]? *,"
BDECK_SIGN = re.compile(_LINE.format(aid="BEST"), re.MULTILINE)
ADECK_SIGN = re.compile(_LINE.format(aid=r"(?!BEST)\w+"), re.MULTILINE)
ADECK_KEY = ["model", "storm_id", "time", "lead"]
_NAME_FIELD = 27
_FILE_NAME = re.compile(r"[ab]([a-z]{2}\d\d)(\d{4})\b", re.IGNORECASE)
_NUMBER_WORD = re.compile(  # the field holds ten letters, so TWENTYSEVEN is cut
    r"(TWENTY|THIRTY|FORTY)-?[A-Z]*|ONE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN|ELEVEN|TWELVE|[A-Z]+TEEN"
    r"|GENESIS\d+|TRANSITION\w*"
)
_REUSED_AFTER = np.timedelta64(60, "D")


@dataclass(frozen=True)
class _Deck:
    """What both kinds of deck hold, line for line. `starts` has each storm's earliest line."""

    fields: Fields
    time: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    wind: np.ndarray
    pressure: np.ndarray
    storm: np.ndarray
    starts: np.ndarray
    ids: list[str]


def is_adeck(path: Path, encoding: str = "utf-8-sig") -> bool:
    """Whether the file starts as an a-deck does. It reads 64 KiB."""
    try:
        return is_text(path) and bool(ADECK_SIGN.search(read_head(path, encoding)))
    except InputError:
        return False


def read_adeck(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """One row for each model, storm_id, time (of issue) and lead, with lat, lon, wind (m/s), pressure, status and name.

    Winds are 1-minute means. CARQ's negative leads are the past as it was known in that cycle.
    """
    if not (is_text(path) and ADECK_SIGN.search(read_head(path, encoding))):
        raise InputError("is not an ATCF a-deck, whose lines start like `AL, 09, 2021082700, 03, OFCL, 24,`", path)
    deck = _read_deck([path], encoding)
    fields = deck.fields
    fields.lines.refuse(flags(fields.text(4).is_null()), "the aid's name is missing")
    # Some aids give no position, and some run off the globe or blow up; one of them must not cost the user the rest.
    placed = ((deck.lat != 0) | (deck.lon != 0)) & (np.abs(deck.lat) <= 90) & (np.abs(deck.lon) <= 360)
    table = {
        "model": map_text(fields.text(4)),
        "storm_id": np.array(deck.ids, object)[deck.storm],
        "time": deck.time,
        "lead": fields.numbers(5, "lead").astype(np.int64),
        "lat": np.where(placed, deck.lat, np.nan),
        "lon": np.where(placed, tidy_longitude(deck.lon), np.nan),
        "wind": np.where((deck.wind > 0) & (deck.wind <= MAX_WIND_MS), deck.wind, np.nan),
        "pressure": plausible_pressure(deck.pressure),
        "status": statuses(fields.text(10)),
        "name": map_text(fields.text(_NAME_FIELD), proper_name),
    }
    return pd.DataFrame(table).groupby(ADECK_KEY, as_index=False).first()


def read_bdecks(paths: Sequence[Path], encoding: str) -> Reading:
    deck = _read_deck(paths, encoding)
    fields, lines = deck.fields, deck.fields.lines
    lines.refuse(~flags(pc.equal(fields.text(4), "BEST")), "a best track's fifth field should be BEST")
    minutes = np.nan_to_num(fields.numbers(3, "minute", required=False))
    lines.refuse((minutes < 0) | (minutes > 59), "the fourth field should be minutes")
    time, status = deck.time + minutes.astype("m8[m]"), statuses(fields.text(10))
    fixes = checked_fixes(lines.refuse, deck.storm, time, deck.lat, deck.lon, deck.wind, deck.pressure, status)
    order = np.lexsort((time, deck.storm))
    is_new = (np.diff(deck.storm[order], prepend=-1) != 0) | (time[order] != np.roll(time[order], 1))
    kept = order[is_new & ((deck.lat != 0) | (deck.lon != 0))[order]]  # a fix has a line for each wind radius
    names = _last_names(deck.storm[order], map_text(fields.text(_NAME_FIELD), proper_name)[order])
    storms = []
    for index, (storm_id, row) in enumerate(zip(deck.ids, deck.starts, strict=True)):
        basin = basin_of(storm_id[:2], deck.lat[row], deck.lon[row])
        season = season_of(time[row].item(), basin, int(storm_id[-4:]))
        storms.append(Storm(storm_id, names.get(index), basin, season, paths[lines.file[row]], "USA", 1))
    counts = [plural(len(paths), "file"), plural(len(storms), "storm"), plural(len(lines), "line")]
    note = f"ATCF b-decks: {', '.join(counts)}, {plural(len(kept), 'fix')} with a position."
    return Reading(storms, {name: values[kept] for name, values in fixes.items()}, [note])


def _read_deck(paths: Sequence[Path], encoding: str) -> _Deck:
    lines = read_lines(paths, encoding)
    fields = Fields(lines, _NAME_FIELD + 1, commas=True)
    lines.refuse(~lines.matching(r"^\s*[A-Za-z]{2}\s*,\s*\d\d?\s*,"), "a line should start with basin and number")
    time = from_digits(fields.numbers(2, "time"))
    lines.refuse(np.isnat(time), "there is no such date and time")
    lat, lon = fields.degrees(6, "latitude", "NS") / 10, fields.degrees(7, "longitude", "EW") / 10
    wind, pressure = _optional(fields, 8, "wind") * KNOT_MS, _optional(fields, 9, "pressure")
    basins = pc.ascii_upper(fields.text(0)).dictionary_encode()
    number = fields.numbers(1, "storm's number").astype(int)
    key = (lines.file * len(basins.dictionary) + basins.indices.to_numpy()) * 100 + number
    order = np.lexsort((time, key))  # one file may join many storms and years
    is_start = (np.diff(key[order], prepend=-1) != 0) | (time[order] - np.roll(time[order], 1) > _REUSED_AFTER)
    storm, starts = np.empty(len(lines), int), order[is_start]
    storm[order] = np.cumsum(is_start) - 1
    described = zip(basins.take(starts).to_pylist(), number[starts].tolist(), time[starts].tolist(), strict=True)
    ids = [_storm_id(*start, paths[file]) for start, file in zip(described, lines.file[starts], strict=True)]
    return _Deck(fields, time, lat, lon, wind, pressure, storm, starts, ids)


def _optional(fields: Fields, index: int, what: str) -> np.ndarray:
    text = fields.text(index)
    text = pc.if_else(pc.starts_with(text, "*"), NO_TEXT, text)  # Fortran's mark for a number too wide for its field
    return parse_field(text, what, fields.lines.refuse, required=False)


def _storm_id(basin: str, number: int, start: datetime, path: Path) -> str:
    """Lines don't say which year numbers the storm. A deck's usual file name does, and otherwise its dates."""
    stem, named = f"{basin}{number:02}", _FILE_NAME.match(path.name)
    if named and named[1].upper() == stem and abs(int(named[2]) - start.year) <= 1:
        return stem + named[2]
    if basin in ("SH", "SI", "SP"):
        return f"{stem}{start.year + (start.month >= (6 if number <= 2 else 8 if 10 < number < 70 else 7))}"
    # The first storm of the quiet basins may well come in December.
    return f"{stem}{numbering_year(start, number) if basin in ('WP', 'AL', 'EP') else start.year}"


def _last_names(storm: np.ndarray, names: np.ndarray) -> dict[int, str]:
    """Each storm's last name, or its number in words if it never got one."""
    changes = (names != np.roll(names, 1)) | (np.diff(storm, prepend=-1) != 0)
    given = [(index, name) for index, name in zip(storm[changes].tolist(), names[changes], strict=True) if name]
    return dict(given) | {index: name for index, name in given if not _NUMBER_WORD.fullmatch(name)}
