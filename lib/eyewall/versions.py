"""The versions on which results depend."""

import sys
from contextlib import suppress
from functools import cache
from importlib import metadata

_LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "pyspark", "scikit-learn", "scipy", "tensorflow", "xgboost")


@cache
def library_versions() -> dict[str, str]:
    found = {"python": "{}.{}".format(*sys.version_info)}
    for library in _LIBRARIES:
        for name in (library, f"{library}-cpu"):
            with suppress(metadata.PackageNotFoundError):
                found[library] = metadata.version(name)
    return found
