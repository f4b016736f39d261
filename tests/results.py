"""Comparing what two commands left in their folders."""

import pandas as pd

from eyewall.tables import read_parquet


def assert_same_results(found, expected):
    """Every table is equal to the last bit, and neither folder has a file that the other lacks."""
    names, wanted = (
        {path.relative_to(out) for path in out.rglob("*") if ".eyewall" not in path.parts} for out in (found, expected)
    )
    assert names == wanted
    tables = [name for name in names if name.suffix == ".parquet"]
    assert tables
    for name in tables:
        ours, theirs = (read_parquet(out / name) for out in (found, expected))
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True, obj=str(name))


def contents(out):
    """The bytes of every result in a folder."""
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file() and ".eyewall" not in path.parts}
