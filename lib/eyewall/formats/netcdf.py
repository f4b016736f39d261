"""Opening a NetCDF file that may be damaged."""

from pathlib import Path

import netCDF4
import numpy as np


def open_netcdf(path: Path) -> netCDF4.Dataset:
    """The library reads zeros past the end of a NetCDF-3 file, as many as its header asks for, so that is checked."""
    with path.open("rb") as file:
        signature = file.read(4)
    try:
        if signature in (b"CDF\x01", b"CDF\x02"):
            from scipy.io import netcdf_file  # slow to import, and IBTrACS files never need it

            netcdf_file(path, mmap=True).close()
        elif signature == b"CDF\x05":
            _read_last_values(path)
    except ValueError, LookupError, TypeError, OverflowError, MemoryError, RuntimeError, PermissionError:
        raise ValueError("it does not hold what its header says") from None
    return netCDF4.Dataset(path)


def _read_last_values(path: Path) -> None:
    """For the variant that SciPy lacks. In memory the library stops at the end, but needs 4 kB after a long header."""
    with netCDF4.Dataset(path.name, memory=np.memmap(path, np.uint8, "r").data) as dataset:
        dataset.set_auto_maskandscale(False)
        for variable in dataset.variables.values():
            if variable.size:
                variable[(-1,) * variable.ndim]
