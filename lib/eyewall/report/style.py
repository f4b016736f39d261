"""How every plot looks."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

# Okabe and Ito's colours, which readers with a colour-vision deficiency can tell apart.
BLUE, RED, GREEN, AMBER, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY = "#17212b", "#8a949e"
_OURS = {"consensus": RED, "xgboost": BLUE, "xgboost-history": SKY, "attention": GREEN, "ga-svr": PINK}
_OURS |= {"cliper": "#52606d", "persistence": "#b4bcc4"}
_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, AMBER, PINK, SKY, INK]),
    "grid.color": "#e6eaee",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.7,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # a dollar sign in a user's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "eyewall",
}


@contextmanager
def drawing(paths: Sequence[Path], height: float) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser sets the text, in its own fonts
        figure = Figure((5.2, height), layout="constrained")
        yield figure.add_subplot()
        for path in paths:
            if path.suffix == ".pdf":  # outlines: publishers refuse Type 3 fonts, and embedding others takes seconds
                for text in figure.findobj(Text):
                    text.set_path_effects([Normal()])
            figure.savefig(path, dpi=200, metadata={"Date" if path.suffix == ".svg" else "CreationDate": None})
            figure.set_layout_engine("none")


def colours(names: Iterable[str]) -> dict[str, str]:
    """Our own models have the same colour in every plot."""
    others = cycle([AMBER, BLUE, GREEN, RED, PINK, SKY, INK, GREY])
    return {name: _OURS.get(name) or next(others) for name in names}


def shorten(label: str, most: int = 34) -> str:
    label = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return label if len(label) <= most else label[: most - 1] + "…"


def bars(axes: Axes, labels: Iterable[str], values: Any, **options: Any) -> None:
    """Horizontal bars, the first on top."""
    axes.barh(range(len(values)), values, tick_label=[shorten(label) for label in labels], **options)
    axes.set_ylim(len(values) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)
    axes.tick_params(axis="y", length=0, labelsize=8.5)


def bar_height(count: int) -> float:
    """Of a plot that holds this many bars."""
    return 0.9 + 0.17 * max(count, 4)
