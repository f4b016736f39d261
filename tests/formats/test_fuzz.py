"""Damaged files give a sound result or an InputError, and nothing else."""

import gzip
import io
import random
import re

import pandas as pd
import pytest

from eyewall.errors import InputError
from eyewall.formats.atcf import read_adeck
from eyewall.formats.factor_table import read_factor_table
from eyewall.formats.forecasts import read_forecasts
from tests.formats import samples

ROUNDS = 120
PIECES = [
    *'0123456789,;\t\n "-.+:/#NSEWe*',
    *["", "nan", "inf", "1e999", "9" * 25, "-999", "0", "66666", "\0", "é", "台", "٣", "²", "NA", "HEAD", "BEST"],
]


def _stored(write):
    frame = pd.read_csv(io.StringIO(samples.TABLE), parse_dates=["time"])
    buffer = io.BytesIO()
    write(frame, buffer)
    return buffer.getvalue()


SEEDS = {
    **{name: getattr(samples, name).encode() for name in ["CMA", "JMA", "HURDAT2", "BDECK", "IBTRACS", "TABLE"]},
    "european": b"date;time;lat;lon;wind_kt\n" + b"27.09.2018;6:00 PM;10,5N;130,5E;35\n" * 3,
    "parts": b"name year month day hour lat lon\nA 2018 9 27 18 10 130\nA 2018 9 28 0 11 131\n",
    "digits": b"id,time,lat,lon\n1,2018092718,10,130\n1,2018092800,11,131\n",
    "gzip": gzip.compress(samples.BDECK.encode(), mtime=0),
    "parquet": _stored(pd.DataFrame.to_parquet),
    "xlsx": _stored(pd.DataFrame.to_excel),
}


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(content) + 1), rng.choice(PIECES).encode()
        lines, words = content.split(b"\n"), list(re.finditer(rb"[\w.]+", content))
        word = rng.choice(words).span() if words else (0, 0)
        content = rng.choice(
            [
                content[:at],
                content[:at] + piece + content[at:],
                content[:at] + piece + content[at + len(piece) :],
                content[:at] + content[at + rng.randint(1, 40) :],
                content[: word[0]] + piece + content[word[1] :],
                content[: word[0]] + piece + content[word[1] :],
                b"\n".join(rng.choices(lines, k=len(lines))),
            ]
        )
    return content


def survivors(reader, content, save):
    rng, results = random.Random(0), []
    reader(save(content))
    for _ in range(ROUNDS):
        try:
            results.append(reader(save(damaged(content, rng))))
        except InputError as error:
            assert "input.txt" in str(error)
    assert len(results) < ROUNDS
    return results


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SEEDS)
def test_tracks(save, read, name):
    for found in survivors(read, SEEDS[name], save):
        fixes = found.fixes
        assert fixes[["storm_id", "basin", "season", "time"]].notna().all(axis=None)
        assert (fixes["lat"].between(-90, 90) & fixes["lon"].between(-180, 180, inclusive="left")).all()
        assert fixes["wind"].dropna().between(0, 125).all()


@pytest.mark.filterwarnings("error")
def test_adeck(save):
    for table in survivors(read_adeck, samples.ADECK.encode(), save):
        assert not table.duplicated(["model", "storm_id", "time", "lead"]).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content", [samples.SHIPS.encode(), SEEDS["TABLE"], SEEDS["parquet"]], ids=["ships", "csv", "parquet"]
)
def test_factor_tables(save, content):
    for found in survivors(read_factor_table, content, save):
        assert found.keys["time"].count() == len(found.values)


@pytest.mark.filterwarnings("error")
def test_forecast_tables(save):
    rows = "".join(f"M,A,2018-09-27 18:00,{lead},10.5,130.5,35,80.5\n" for lead in (12, 24, 36))
    content = f"model,storm_id,time,lead,lat,lon,wind (kt),cone_km\n{rows}".encode()
    for found in survivors(lambda path: read_forecasts([path], "utf-8", 1), content, save):
        assert found.table[["model", "storm_id", "time", "lead"]].notna().all(axis=None)
        assert found.table["wind"].dropna().between(0, 125).all()
