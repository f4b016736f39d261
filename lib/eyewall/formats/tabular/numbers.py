"""Numbers and missing values as people and spreadsheets write them."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_TEXT = pa.scalar(None, pa.string())
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "<na>", "\\n", "missing", "?", ".", "/"}
    | {"-", "--", "---", "–", "—", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "缺测", "无"}
)
_NUMBER = r"(?i)^-?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
# A comma before exactly three digits may be either mark, so these are the spellings that settle it.
_DECIMAL = (
    r"[-+−]?((0|\d{{4,}}|\d{{1,3}}({other}\d{{3}})+){mark}\d+|\d*{mark}(\d\d?|\d{{4,}}|\d+(?=[eE])))([eE][-+]?\d+)?"
)
_DECIMALS = {mark: _DECIMAL.format(mark=f"[{mark}]", other=f"[{other}]") for mark, other in (",.", ".,")}


def flags(truth: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(truth.fill_null(False) if truth.null_count else truth)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of these cells use, if any of them shows it."""
    distinct = {cell.strip() for cell in cells}
    comma, point = (sum(bool(re.fullmatch(_DECIMALS[mark], cell)) for cell in distinct) for mark in ",.")
    return None if comma == point == 0 else "," if comma > point else "."


def tidy(text: pa.Array, keep: Iterable[str] = ()) -> pa.Array:
    """Trimmed text, with null for each spelling of a missing value but those to `keep`."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(MISSING - set(keep))), NO_TEXT, text)


def parse_numbers(text: pa.Array, decimal: str | None) -> tuple[pa.Array, np.ndarray]:
    """The numbers in a column, and which of its cells hold something else. `decimal` is the file's mark, if known."""
    if decimal != "," and (plain := plain_numbers(text)) is not None:
        return plain, np.zeros(len(text), bool)
    text = pc.replace_substring(pc.utf8_ltrim(tidy(pc.utf8_normalize(text, "NFKC")), "'+"), "−", "-")
    mark = decimal_mark(text[:500].drop_null().to_pylist()) or decimal
    groups = {",": ".", ".": ",", None: ""}[mark] + " '’"
    grouped = pc.match_substring_regex(text, rf"^-?[1-9]\d{{0,2}}([{groups}]\d{{3}})+([{mark or '.'}]\d*)?$")
    if flags(grouped).any():
        text = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{groups}]", ""), text)
    if mark == ",":
        text = pc.replace_substring(text, ",", ".")
    is_number = pc.match_substring_regex(text, _NUMBER)
    return plain_numbers(pc.if_else(is_number, text, NO_TEXT)), flags(pc.invert(is_number))


def plain_numbers(text: pa.Array) -> pa.Array | None:
    for kind in (pa.int64(), pa.float64()):
        try:
            pc.cast(text[:64], kind)  # a cast that fails still walks the whole column, slowly
            return pc.cast(text, kind)
        except pa.ArrowInvalid:
            continue
    return None
