"""Reading a user's table, whatever it was saved as."""

from pathlib import Path

import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.delimited import read_delimited
from eyewall.formats.tabular.parquet import read_parquet
from eyewall.formats.tabular.xlsx import read_xlsx
from eyewall.formats.text import signature

NETCDF_SIGNATURES = (b"\x89HDF", b"CDF\x01", b"CDF\x02", b"CDF\x05")
_BINARY_READERS = {b"PAR1": read_parquet, b"PK\x03\x04": read_xlsx}
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old Office file; save it as xlsx or CSV",
    b"GRIB": "GRIB, not a table",
    b"%PDF": "a PDF, not a table",
    **dict.fromkeys(NETCDF_SIGNATURES, "NetCDF or HDF5, not a table"),
}


def read_table(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """A CSV, xlsx or Parquet table, with numbers as numbers and names as the user wrote them."""
    return load_table(path, encoding).frame()


def load_table(path: Path, encoding: str = "utf-8-sig") -> Table:
    """The same table before its columns are converted, for callers that need its units or must name a line."""
    start = signature(path)
    if start in _OTHER_KINDS:
        raise InputError(f"is {_OTHER_KINDS[start]}", path)
    return _BINARY_READERS[start](path) if start in _BINARY_READERS else read_delimited(path, encoding)


def is_text(path: Path) -> bool:
    """Whether the file is of none of the binary kinds that are known here."""
    return signature(path) not in {*_BINARY_READERS, *_OTHER_KINDS}
