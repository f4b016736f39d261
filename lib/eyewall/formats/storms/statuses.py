"""The agencies' grades and words for a storm's stage, as one set of codes."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from eyewall.tables import TROPICAL_STATUSES


def _grades(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


GRADES = {
    "CMA": _grades("0=DB 1=TD 2=TS 3=STS 4=TY 5=STY 6=SUPERTY 9=EX"),
    "TOKYO": _grades("2=TD 3=TS 4=STS 5=TY 6=EX 7=TC 9=TC"),
    "HKO": _grades("LW=LO T=TY ST=STY SUPERT=SUPERTY"),
    "KMA": _grades("L=EX"),
    "NEWDELHI": _grades("L=LO D=TD DD=TD CS=TS SCS=STS VSCS=TC ESCS=TC SUCS=TC"),
    "REUNION": _grades("1=DB 2=TD 3=TS 4=TC 5=EX 6=DS 7=SS 8=IN"),
    "BOM": _grades("10=DB 20=TD 21=TS 30=TS 40=TC 50=EX 51=EX 52=EX 60=DS 70=SD 71=SS 72=SS 80=IN 81=IN 91=MD"),
    "NADI": _grades("0=TD 1=TS 2=STS 3=TC 4=TC 5=TC"),
}
_WORDS = {
    word: code
    for code, words in {
        "TD": "tropicaldepression depression 热带低压",
        "TS": "tropicalstorm 热带风暴",
        "STS": "severetropicalstorm 强热带风暴",
        "TY": "typhoon 台风",
        "STY": "severetyphoon 强台风",
        "SUPERTY": "supertyphoon 超强台风",
        "HU": "hurricane majorhurricane hr mh",
        "TC": "tropicalcyclone tropical 热带气旋",
        "SD": "subtropicaldepression",
        "SS": "subtropicalstorm subtropical",
        "EX": "extratropical extratropicalcyclone extratropicalstorm 温带气旋 变性 变性台风",
        "PT": "posttropical posttropicalcyclone",
        "LO": "low otherlow remnantlow 低压",
        "DB": "disturbance tropicaldisturbance 热带扰动 弱于热带低压",
        "WV": "wave tropicalwave",
    }.items()
    for word in words.split()
} | {code.lower(): code for code in [*TROPICAL_STATUSES, "EX", "ET", "PT", "LO", "DB", "WV", "MD", "DS", "IN"]}


def status_code(text: str, agency: str | None = None) -> str | None:
    """None for what is not known here or says nothing, such as `XX`."""
    if graded := GRADES.get(agency or "", {}).get(text.upper()):
        return graded
    for part in unicodedata.normalize("NFKC", text).lower().split("("):
        word = re.sub(r"[\W_]", "", part)
        if word in _WORDS or re.fullmatch(r"(hurricane)?(category|cat|c|h)[1-5](hurricane)?", word):
            return _WORDS.get(word, "HU")
    return None


def statuses(text: pa.Array, agency: str | None = None) -> np.ndarray:
    return map_text(text, lambda word: status_code(word, agency))


def map_text(text: pa.Array, function: Callable[[str], str | None] = str) -> np.ndarray:
    """Python strings, with None for null, from one call for each distinct text."""
    coded = text.dictionary_encode()
    mapped = np.array([*map(function, coded.dictionary.to_pylist()), None], object)
    return mapped[coded.indices.fill_null(-1).to_numpy()]
