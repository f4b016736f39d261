"""`eyewall select` on up to a million rows by 300 factors, of which five are planted.

python -m benchmarks.million_rows
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import EYEWALL, process, report

PLANTED = ["f007", "f042", "f111", "f200", "f299"]
PART_ROWS = 50_000


def write_part(path: Path, seed: int) -> None:
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        random.standard_normal((PART_ROWS, 300), np.float32), columns=[f"f{at:03}" for at in range(300)]
    )
    a, b, c, d, e = table[PLANTED].to_numpy().T
    table.assign(y=a + np.cos(2 * b) + np.abs(c) + d * e + random.normal(size=PART_ROWS)).to_parquet(
        path, use_dictionary=False
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "table.parquet")
        table.mkdir()
        for rows in (100_000, 1_000_000):
            for part in range(rows // PART_ROWS):
                write_part(table / f"{part}.parquet", part)
            for method in ("hsic-res", "hsic-clu"):
                out = Path(scratch, f"{method}-{rows}")
                taken, gb = process(
                    EYEWALL, "select", table, "--target", "y", "--method", method, "--count", 10, "--out", out
                )
                found = pd.read_parquet(out / "selection.parquet")["factor"][:5].isin(PLANTED).sum()
                report(
                    f"`select --method {method}`, 10 of {rows:,} by 300; the first five hold {found} planted",
                    taken,
                    gb=gb,
                )


if __name__ == "__main__":
    main()
