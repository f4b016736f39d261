"""Command-line options, made from the fields of a command's settings."""

import argparse
import tomllib
from pathlib import Path
from typing import Any, NoReturn, get_origin

from pydantic.fields import FieldInfo

from eyewall.cli.commands import Command
from eyewall.errors import InputError
from eyewall.settings.base import CommandSettings, is_section, load_settings, unknown


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def parse_settings(command: Command, arguments: list[str]) -> CommandSettings:
    kind = command.settings()
    parser = _Parser(
        f"eyewall {command.name}", description=command.help, argument_default=argparse.SUPPRESS, allow_abbrev=False
    )
    fields = {name: field for name, field in kind.model_fields.items() if not is_section(field.annotation)}
    for name in command.positional:
        field = fields.pop(name)
        parser.add_argument(name, nargs="*" if _is_list(field) else "?", metavar=name.upper(), help=_help(field))
    flags = {name: "--" + name.replace("_", "-") for name in fields}
    for name in sorted(fields, key=lambda name: name in CommandSettings.model_fields):
        parser.add_argument(flags[name], help=_help(fields[name]), **_arity(fields[name]))
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE.toml",
        help="settings, or a preset such as papers/ga-svm; options override them",
    )
    parser.add_argument("--set", action="append", metavar="KEY=VALUE", help="any setting, named as in the TOML file")
    namespace, rest = parser.parse_known_intermixed_args(arguments)
    if rest:
        known = [*flags.values(), "--config", "--set"]
        parser.error(unknown("option", rest[0], known) if rest[0].startswith("-") else f"unexpected {rest[0]!r}")
    options = {name: value for name, value in vars(namespace).items() if value not in ([], argparse.SUPPRESS)}
    config, assignments = options.pop("config", None), options.pop("set", [])
    return load_settings(kind, config, dict(map(_assignment, assignments)) | options)


def _is_list(field: FieldInfo) -> bool:
    return get_origin(field.annotation) in (list, dict)


def _arity(field: FieldInfo) -> dict[str, Any]:
    if field.annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {"nargs": "+", "action": "extend"} if _is_list(field) else {}


def _help(field: FieldInfo) -> str:
    text = field.description or ""
    if not field.is_required() and field.default not in (None, [], {}) and field.default is not False:
        text += f" (default: {','.join(map(str, field.default)) if _is_list(field) else field.default})"
    return text.replace("%", "%%")


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, not {text!r}")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:  # a bare word is a string
        return key.strip(), value
