"""The error that users can act on."""

from os import PathLike


class InputError(ValueError):
    """A file, setting or folder that cannot be used. The command line prints it and exits with 2."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + cause)
