"""Print settings.md from the settings' own fields."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from eyewall.cli.commands import COMMANDS
from eyewall.settings.base import is_section

INTRODUCTION = """# Settings

A key without a dot is also an option: `test_from` is `--test-from`. The others go in a table of the TOML file, or on
the command line as `--set xgboost.rounds=200`. `out` is `out/COMMAND` by default. `make docs` generates this page.
"""
HEADER = "| Key | Default | Meaning | Commands |\n| --- | --- | --- | --- |\n"


def fields(kind: Any, prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in kind.model_fields.items():
        if is_section(field.annotation):
            yield from fields(field.annotation, f"{prefix}{name}.")
        elif name != "out":
            default = [] if field.is_required() or field.default in (None, {}) else field.default
            shown = ", ".join(map(str, default if isinstance(default, list | tuple) else [default]))
            yield prefix + name, shown.lower() if isinstance(default, bool) else shown, field.description


def page() -> str:
    commands, tables = defaultdict(list), defaultdict(lambda: HEADER)
    for command in COMMANDS:
        for field in fields(command.settings()):
            commands[field].append(command.name)
    for (key, default, meaning), names in commands.items():
        title, users = key.split(".")[0] if "." in key else "Options", ", ".join(names)
        tables[title] += f"| `{key}` | {default} | {meaning} | {'all' if len(names) == len(COMMANDS) else users} |\n"
    return "\n".join([INTRODUCTION, *(f"## {title}\n\n{table}" for title, table in tables.items())])


if __name__ == "__main__":
    print(page(), end="")
