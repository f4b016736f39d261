"""Reading a user's table."""

from pathlib import Path

import pandas as pd


def read_table(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """A CSV or Parquet table, with numbers as numbers and names as the user wrote them."""
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, encoding=encoding)
