"""What all settings share, and how they are read from TOML and options."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from eyewall.errors import InputError

PRESETS = Path(__file__).parents[1] / "conf"
SUBMITTED_MASTER = "spark-submit"
_MASTER = re.compile(rf"local(\[(\*|[1-9]\d*)(,\d+)?\])?|spark://\S+:\d+|k8s://\S+|yarn|{SUBMITTED_MASTER}")


def split_commas(value: Any) -> Any:
    """Let a list be written as `a,b`, as several values, or both."""
    parts = value if isinstance(value, list | tuple) else [value]
    pieces = [piece for part in parts for piece in (part.split(",") if isinstance(part, str) else [part])]
    return [piece.strip() if isinstance(piece, str) else piece for piece in pieces if piece != ""]


def _known_encoding(name: str) -> str:
    try:
        b"".decode(codecs.lookup(name).name)
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}") from None
    return name


Names = Annotated[list[str], BeforeValidator(split_commas)]
Paths = Annotated[list[Path], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]


class Section(BaseModel):
    """A group of settings: a table in TOML, reached on the command line with `--set section.key=value`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class CommandSettings(Section):
    """A command's settings. Each field that is not a section is also an option, and its description is the help."""

    out: Path = Field(description="folder for the results")
    seed: int = Field(0, ge=0, lt=2**31, description="seed of every random choice")
    master: str | None = Field(None, description="Spark master URL; without one the work stays in this process")
    encoding: Annotated[str, AfterValidator(_known_encoding)] = Field("utf-8-sig", description="encoding of text input")

    @field_validator("master")
    @classmethod
    def _known_master(cls, master: str | None) -> str | None:
        if master is not None and not _MASTER.fullmatch(master):
            raise ValueError(f"{master!r} is not a Spark master such as local[*], spark://HOST:7077 or yarn")
        return master

    def result_key(self) -> dict[str, Any]:
        """The settings on which a result depends."""
        return self.model_dump(mode="json", exclude={"out", "master"})


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The complaint about a name that is not known, with the nearest one that is."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0)
    return f"unknown {kind} {name!r}" + (f"; the nearest known one is {by_lower[nearest[0]]!r}" if nearest else "")


def known_name(kind: str, name: str, known: Collection[str]) -> str:
    """The known name that a user means, in any letter case."""
    found = name if name in known else next((other for other in known if other.lower() == name.lower()), None)
    if found is None:
        raise InputError(unknown(kind, name, known))
    return found


def load_settings[S: CommandSettings](
    kind: type[S], config: Path | None = None, options: Mapping[str, Any] | None = None
) -> S:
    """Validate a TOML file's settings, overridden by options. Keys of options may be dotted: `selection.count`."""
    text, config = "", config and _file_or_preset(config)
    try:
        text = config.read_text(encoding="utf-8-sig") if config else ""
        values = tomllib.loads(text)
    except OSError as error:
        raise InputError(str(error.strerror), config) from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}", config) from None
    options = options or {}
    for key, value in options.items():
        *sections, leaf = key.split(".")
        table = values
        for section in sections:
            if not isinstance(table.get(section), dict):
                table[section] = {}
            table = table[section]
        table[leaf] = value
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(part for part in problem["loc"] if isinstance(part, str))
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = unknown("setting", key, setting_keys(kind))
        elif key:
            cause = f"{key}: {cause}"
        line = None if key in options else _line_of(key, text)
        raise InputError(cause, config if line else None, line) from None


def _file_or_preset(config: Path) -> Path:
    """A name that is no file may be that of a shipped preset, such as `papers/ga-svm`."""
    if config.is_file():
        return config
    presets = {path.relative_to(PRESETS).with_suffix("").as_posix(): path for path in sorted(PRESETS.rglob("*.toml"))}
    if not config.exists() and config.as_posix() not in presets:
        raise InputError(f"No such file, and no preset of this name; the presets are {', '.join(presets)}", config)
    return presets.get(config.as_posix(), config)


def is_section(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Section)


def setting_keys(kind: Any, prefix: str = "") -> list[str]:
    """Every dotted key that these settings accept."""
    keys = []
    for name, field in kind.model_fields.items():
        keys.append(prefix + name)
        if is_section(field.annotation):
            keys += setting_keys(field.annotation, f"{prefix}{name}.")
    return keys


def _line_of(key: str, text: str) -> int | None:
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*\[([\w.-]+)\]", line):
            section = header[1] + "."
        if key and key in (section[:-1], section + line.partition("=")[0].strip()):
            return number
    return None
