"""The section on a buoy's drivers, with their cross-recurrence plots."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from eyewall.report.page import Page
from eyewall.report.selection import add_dropped, add_ranking
from eyewall.report.style import BLUE, GREY, INK, bar_height, bars, shorten
from eyewall.selection.recurrence_lines import distances
from eyewall.selection.stages import Selector

_PLOT_STATES, _MOST_PLOTS, _MOST_BARS = 600, 4, 40


def add_drivers(page: Page, tables: Mapping[str, pd.DataFrame], selector: Selector, method: str) -> None:
    measures, analysis = tables["recurrence"], selector.analysis
    embedding, rank_by = analysis.embeddings[0], analysis.settings.rank_by
    section = page.section(
        "Drivers",
        f"{method} chose them before the test period. A state is {embedding.dimension} value(s), {embedding.delay} "
        "step(s) apart. Synchrony says how many times more often than usual a variable and the target meet when the "
        "variable leads by the lag, in steps: near 1, they are unrelated. A diagonal line is a stretch in which it "
        "moves as the target does at any time; any smooth variable makes long ones. Neither shows a cause.",
    )
    if len(shown := measures.head(_MOST_BARS)):
        with section.plot("ranking", "The selected variables are blue.", bar_height(len(shown))) as axes:
            bars(axes, shown["factor"], shown[rank_by], color=np.where(shown["selected"], BLUE, GREY))
            axes.set_title(rank_by.replace("_", " ").capitalize())
    if method != "crqa":
        add_ranking(section, tables["selection"], "selection", method)
    measured = measures[measures["radius"] > 0]
    for place in sorted({*range(min(len(measured), _MOST_PLOTS - 1)), len(measured) - 1} - {-1}):
        row = measured.iloc[place]
        x, y = analysis.states(analysis.series(measured.index[place]))
        caption = f"Cross-recurrence in the training period, rank {place + 1} of {len(measures)}."
        with section.plot(f"recurrence-{place + 1}", caption, 4.6) as axes:
            _draw_recurrence(axes, x, y, row["radius"])
            axes.set(title=shorten(row["factor"]), xlabel="the target's state", ylabel="the variable's state")
    section.table("Cross-recurrence with the target", measure_table(measures))
    add_dropped(section, tables["dropped"])


def measure_table(measures: pd.DataFrame) -> pd.DataFrame:
    return measures.drop(columns=["radius", "longest_diagonal"]).round(3)


def _draw_recurrence(axes: Axes, x: np.ndarray, y: np.ndarray, radius: float) -> None:
    """A long record is thinned evenly, to about one state a pixel."""
    stride, count = -(-x.shape[1] // _PLOT_STATES), x.shape[1]
    plot = distances(x[:, ::stride, None], y[:, None, ::stride]) <= radius
    colours = ListedColormap(["white", INK])
    axes.imshow(plot, colours, vmin=0, vmax=1, origin="lower", extent=(0, count, 0, count), interpolation="none")
    axes.grid(visible=False)
