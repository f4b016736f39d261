"""`report.html`: one file that works offline, with the answer first. Whatever goes in is shown as text."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import jinja2
import pandas as pd
from matplotlib.axes import Axes

from eyewall import __version__
from eyewall.folder import ResultFolder
from eyewall.report.style import drawing
from eyewall.settings.base import CommandSettings
from eyewall.summary import table_text

_MOST_ROWS = 400


@dataclass(frozen=True)
class _Plot:
    source: str
    caption: str


@dataclass(frozen=True)
class _Table:
    caption: str
    names: list[str]
    styles: list[str]
    rows: list[tuple[str, ...]]
    shown: bool


@dataclass
class Section:
    title: str
    paragraphs: list[str]
    folder: ResultFolder
    formats: tuple[str, ...]
    plots: list[_Plot] = field(default_factory=list)
    tables: list[_Table] = field(default_factory=list)

    @contextmanager
    def plot(self, name: str, caption: str, height: float = 3.3) -> Iterator[Axes]:
        """Axes to draw on. The result goes into the page and into `plots/`, so `name` must not be users' text."""
        paths = [self.folder.path(f"plots/{name}.{suffix}") for suffix in self.formats]
        with drawing(paths, height) as axes:
            yield axes
        self.plots.append(
            _Plot("data:image/svg+xml;base64," + base64.b64encode(paths[0].read_bytes()).decode(), caption)
        )

    def table(self, caption: str, table: pd.DataFrame, shown: bool = True) -> None:
        """Round the numbers first. A table that is not `shown` opens on a click."""
        if len(table) > _MOST_ROWS:
            caption += f" (the first {_MOST_ROWS} of {len(table):,})"
        if len(table):
            columns = table_text(table.head(_MOST_ROWS))
            styles = ["number" if text.is_numeric else "long" * (max(map(len, text.cells)) > 40) for text in columns]
            rows = list(zip(*(text.cells for text in columns), strict=True))
            self.tables.append(_Table(caption, [text.name for text in columns], styles, rows, shown))


@dataclass
class Page:
    """`answer` is the result in plain sentences."""

    title: str
    answer: list[str]
    folder: ResultFolder
    formats: tuple[str, ...] = ("svg", "pdf")
    sections: list[Section] = field(default_factory=list)

    def section(self, title: str, *paragraphs: str) -> Section:
        self.sections.append(Section(title, list(paragraphs), self.folder, self.formats))
        return self.sections[-1]

    def write(self, settings: CommandSettings, notes: Iterable[str]) -> None:
        """Close with what was read and how the command was set, and write the page."""
        flat = pd.DataFrame(_flatten(settings.model_dump(mode="json")), columns=["setting", "value"])
        self.section("Input and settings", *notes).table("Every setting", flat, shown=False)
        template = jinja2.Template((files(__package__) / "page.html").read_text("utf-8"), autoescape=True)
        self.folder.path("report.html").write_text(template.render(page=self, version=__version__), "utf-8")


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
