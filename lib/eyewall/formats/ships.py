"""SHIPS developmental data (lsdiag files): each record's predictors at t = 0."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from eyewall.formats.lines import Lines, parse_field, read_lines
from eyewall.formats.storms.reading import plural, tidy_longitude
from eyewall.formats.table import is_text
from eyewall.formats.tabular.dates import from_digits
from eyewall.formats.tabular.numbers import NO_TEXT, flags
from eyewall.formats.text import read_head

_SIGN = re.compile(r"\s\d{6} +\d\d? .* HEAD\b")
_HEAD = re.compile(
    r"(?P<date>\d{6}) +(?P<hour>\d\d?) +-?\d+ +(?P<lat>-?\d+\.?\d*) *(?P<lon>-?\d+\.?\d*) +-?\d+"
    r" +(?P<id>[A-Z]{2}\d{6}) ",
    re.ASCII,
)
_NOW = 10, 15  # the third of the five-character fields, after -12 and -6 h
_NOT_PREDICTORS = re.compile(r"TIME|LAST|LAT|LON|HIST|PSLV|MTPW|IR..|PC(00|M\d)")
_DIVISORS = {
    1000: re.compile(r"PW19"),
    100: re.compile(r"VVAV|VMFX|VVAC"),
    10: re.compile(
        r"[CRDN]SST|[DN]STA|X[DN]ST|[XN]TMX|[XN]TFR|[ON]AGE|U200|[UV]20C|E000|E(POS|NEG|PSS|NSS)|[TGV]\d{3}|TLAT|TLON"
        r"|TW[AX]C|PEN[CV]|SH(DC|GC|RD|RS|RG)|HE0[57]|PW\d\d"
    ),
}
_WEST_POSITIVE = ("AL", "EP", "CP", "SL")


def is_ships(path: Path, encoding: str) -> bool:
    return is_text(path) and bool(_SIGN.search(read_head(path, encoding)[:2000]))


def read_ships(path: Path, encoding: str) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Each record's storm_id, time, lat and lon; its predictors by tag, no longer scaled to integers; and notes."""
    lines = read_lines([path], encoding, may_be_cut=True)
    is_head = lines.matching(r"\sHEAD\b")
    lines.refuse(np.cumsum(is_head) == 0, "a record should start with its HEAD line")
    heads, rows, record = lines.take(is_head), lines.take(~is_head), (np.cumsum(is_head) - 1)[~is_head]
    keys = _keys(heads)
    rest = pc.ascii_ltrim(rows.text, " -*0123456789")
    tags = pc.utf8_rtrim_whitespace(pc.utf8_slice_codeunits(rest, 0, 4)).dictionary_encode()
    names, tag = np.array(tags.dictionary.to_pylist(), str), tags.indices.to_numpy()
    # The last line of a file that was cut has lost its tag, or a part of it.
    is_whole = flags(pc.match_substring_regex(rest, r"^([A-Z][A-Z0-9]{3}|LAT|LON|DTL)(\s|$)"))
    is_whole[:-1] |= flags(pc.match_substring_regex(rest, r"^[A-Z][A-Z0-9]+(\s|$)"))[:-1]
    rows.refuse(~is_whole & (rows.number < lines.number[-1]), "the line has no tag after its numbers")
    is_predictor = np.array([not _NOT_PREDICTORS.fullmatch(name) for name in names], bool)[tag] & is_whole
    is_time = (names == "TIME")[tag]
    column = pc.binary_length(rows.text).to_numpy() - pc.binary_length(rest).to_numpy()
    expected = np.zeros(len(heads), int)
    expected[record[is_time]] = column[is_time]
    rows.refuse(is_predictor & (column != expected[record]), "the line is not aligned with its record's TIME line")
    now = pc.ascii_trim_whitespace(pc.utf8_slice_codeunits(rows.text, *_NOW))
    rows.refuse(is_time & ~flags(pc.equal(now, "0")), "the third field of TIME should be hour 0")
    now = pc.if_else(pc.match_substring_regex(now, r"^(9999|\**)$"), NO_TEXT, now).filter(is_predictor)
    used, place = np.unique(tag[is_predictor], return_inverse=True)
    rows.refuse(np.full(len(rows), len(used) > 1000), "has more than the limit of 1,000 tags")
    values = np.full((len(heads), len(used)), np.nan)
    values[record[is_predictor], place] = parse_field(now, "value", rows.take(is_predictor).refuse, required=False)
    divisors = [next((by for by, tags in _DIVISORS.items() if tags.fullmatch(name)), 1) for name in names[used]]
    notes = [f"{path}: {plural(len(heads), 'SHIPS record')}, read at t = 0."]
    for cut in np.setdiff1d(np.arange(len(heads)), record[(names == "LAST")[tag]])[:5]:
        which = f"{keys['storm_id'][cut]} at {keys['time'][cut]:%Y-%m-%d %H} UTC"
        notes.append(str(heads.error(cut, f"the record of {which} is cut off before LAST; what it lacks is null.")))
    if len(rows) and not is_whole[-1]:
        notes.append(str(rows.error(-1, "the file is cut off in this line, which was left out.")))
    return keys, pd.DataFrame(values / divisors, columns=names[used].tolist()), notes


def _keys(heads: Lines) -> pd.DataFrame:
    found = [_HEAD.search(text[:200]) for text in heads.text.to_pylist()]
    heads.refuse(
        np.array([match is None for match in found]), "expected date, hour, wind, position, pressure and ATCF id"
    )
    fields = pd.DataFrame([match.groupdict() for match in found if match])
    date, hour, lat, lon = (fields[name].astype(float).to_numpy() for name in ("date", "hour", "lat", "lon"))
    basin, season = fields["id"].str[:2], fields["id"].str[4:].astype(int).to_numpy()
    century = np.round((season - date // 10**4) / 100)
    time = from_digits(century * 10**8 + date * 100 + hour)
    heads.refuse(np.isnat(time), "there is no such date and time")
    heads.refuse((np.abs(lat) > 90) | (np.abs(lon) > 360), "the position is not on the globe")
    lat = np.where(basin == "SH", -np.abs(lat), lat)
    lon = tidy_longitude(np.where(basin.isin(_WEST_POSITIVE), -lon, lon))
    return pd.DataFrame({"storm_id": fields["id"], "time": time, "lat": lat, "lon": lon})
