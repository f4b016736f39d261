"""Progress and results in the terminal. Users' text is printed as text, never as markup."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box, progress
from rich.console import Console
from rich.table import Table

from eyewall.progress import Progress
from eyewall.summary import Summary, table_text

_LOG_SECONDS = 10


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200  # a log has no edge, and a cut number is a wrong number
    return console


class TerminalProgress(Progress):
    """Bars with the time left on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self.console = _console(stderr=True)

    @contextmanager
    def track(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        if not label:
            yield lambda steps: None
        elif self.console.is_terminal:
            columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
            counts = progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), progress.TextColumn("left")
            with progress.Progress(*columns, *counts, console=self.console, transient=True) as bars:
                task = bars.add_task(label, total=total)
                yield lambda steps: bars.advance(task, steps)
        else:
            yield self._logger(label, total)

    def _logger(self, label: str, total: int) -> Callable[[int], None]:
        start = logged = time.monotonic()
        done = 0

        def advance(steps: int) -> None:
            nonlocal done, logged
            done += steps
            now = time.monotonic()
            if 0 < done < total and now - logged >= _LOG_SECONDS:
                logged = now
                self.console.print(f"{label}: {done}/{total}, about {(now - start) * (total / done - 1):.0f} s left")

        return advance


def show(summary: Summary) -> None:
    console = _console()
    for note in summary.notes:
        console.print(_printable(note))
    for title, frame in summary.tables.items():
        table, columns = Table(box=box.SIMPLE_HEAD, show_edge=False), table_text(frame)
        for column in columns:
            table.add_column(_printable(column.name), justify="right" if column.is_numeric else "left", overflow="fold")
        for row in zip(*(column.cells for column in columns), strict=True):
            table.add_row(*map(_printable, row))
        console.print("\n" + _printable(title), style="bold")
        console.print(table, soft_wrap=False)
    for sentence in summary.answer:
        console.print("\n" + _printable(sentence))
    console.print(f"\nResults are in {_printable(str(summary.out))}")


def complain(message: str) -> None:
    _console(stderr=True).print(f"eyewall: {_printable(message)}")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
