"""Reading HURDAT2 and ATCF b-decks, beside the other Python readers, on one core.

python -m benchmarks.readers

Ours is the whole of `read_tracks`, with its checks and its search for storms given twice. Imports are not timed.
Peers that can only download are handed the local files in place of their requests.
"""

import contextlib
import datetime
import gzip
import io
import os
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.measure import DATA, report, seconds
from eyewall.formats.table import read_table
from eyewall.formats.tracks import read_tracks
from eyewall.settings.tracks import TracksSettings

Reader = Callable[[list[Path]], int]


def ours(files: list[Path]) -> int:
    return len(read_tracks(TracksSettings(tracks=files)).fixes)


def hurdat2_peers() -> dict[str, Reader]:
    import hurdat2parser
    import hurdat2py
    from tropycal.tracks import TrackDataset

    return {
        "tropycal": lambda files: sum(len(s["time"]) for s in TrackDataset(atlantic_url=files[0]).data.values()),
        "hurdat2py": lambda files: sum(len(storm.entries) for storm in hurdat2py.Hurdat2(str(files[0]))),
        "hurdat2parser": lambda files: sum(map(len, hurdat2parser.Hurdat2(str(files[0])).tc.values())),
    }


def bdeck_peers(files: list[Path]) -> dict[str, Reader]:
    import atcf_data_parser
    from tropycal.tracks import TrackDataset

    year = datetime.date.today().year
    served = {f"bal{number:02}{year}.dat": path for number, path in enumerate(files, 1)}  # it lists this year's only
    packed = {
        str(path): SimpleNamespace(content=gzip.compress(path.read_bytes(), 0), raise_for_status=int) for path in files
    }

    def local(url: str) -> io.BytesIO:
        name = url.rpartition("/")[2]
        return io.BytesIO(served[name].read_bytes() if name else " ".join(served).encode())

    def tropycal(files: list[Path]) -> int:
        dataset = object.__new__(TrackDataset)
        dataset.data, dataset.basin, dataset.source = {"": {"year": year - 1, "time": []}}, "north_atlantic", "hurdat"
        with mock.patch("urllib.request.urlopen", local):
            dataset._TrackDataset__read_btk()
        return sum(len(storm["time"]) for storm in dataset.data.values())

    def data_parser(files: list[Path]) -> int:
        with mock.patch.multiple("requests", head=lambda url, **_: packed[url], get=lambda url, **_: packed[url]):
            return sum(len(atcf_data_parser.get_dataframe(str(path))) for path in files)

    return {
        "tropycal": tropycal,
        "atcf-data-parser": data_parser,
    }


def timed(reader: Reader, files: list[Path], repeats: int) -> tuple[float, int]:
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        rows = reader(files)
        return seconds(lambda: reader(files), repeats), rows


def compare(job: str, files: list[Path], peers: dict[str, Reader], repeats: int) -> None:
    our_seconds, fixes = timed(ours, files, 3 * repeats)
    for name, reader in peers.items():
        their_seconds, rows = timed(reader, files, repeats)
        report(f"{job}, {fixes:,} fixes", our_seconds, f"{name} ({rows:,} rows)", their_seconds)


def compare_csv(rows: int = 20_000, columns: int = 300) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, values = Path(folder, "factors.csv"), np.random.default_rng(0).normal(size=(columns, rows)).round(5)
        pyarrow.csv.write_csv(pa.table(list(values), names=[f"factor_{index}" for index in range(columns)]), path)
        our_seconds, their_seconds = (seconds(partial(read, path), 3) for read in (read_table, pd.read_csv))
    report(f"CSV of {rows:,} rows and {columns} columns", our_seconds, "pandas", their_seconds)


def main(tracks: Path) -> None:
    pa.set_cpu_count(1)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # pandas has threads of its own
    compare("Atlantic HURDAT2", sorted(tracks.glob("hurdat2/hurdat2-1851*")), hurdat2_peers(), 1)
    decks = [*sorted(tracks.glob("bdeck/bwp2018/*")), *sorted(tracks.glob("bdeck/nhc/*"))]  # tropycal reads no others
    compare(f"{len(decks)} b-decks", decks, bdeck_peers(decks), 3)
    compare_csv()


if __name__ == "__main__":
    main(DATA / "tracks")
