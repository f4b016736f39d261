"""Sections on which factors were selected, and why the others were not."""

import pandas as pd

from eyewall.report.page import Page, Section
from eyewall.report.style import BLUE, bar_height, bars

_MOST_BARS = 40


def add_ranking(section: Section, ranking: pd.DataFrame, name: str, title: str) -> None:
    shown = ranking.head(_MOST_BARS)
    if len(shown):
        with section.plot(name, "In the order picked, with the score at that step.", bar_height(len(shown))) as axes:
            bars(axes, shown["factor"], shown["score"], color=BLUE)
            axes.set(title=title, xlabel="score")
            axes.locator_params(axis="x", nbins=4)
    section.table(f"{title}, as a table", ranking[["rank", "factor", "score"]], shown=False)


def add_dropped(section: Section, dropped: pd.DataFrame) -> None:
    counts = dropped.groupby([*dropped.columns.intersection(["target"]), "stage"], sort=False).size()
    section.table("Factors that each stage dropped", counts.reset_index(name="dropped"))
    section.table("Why each factor was dropped", dropped, shown=False)


def add_run_selection(page: Page, ranking: pd.DataFrame, dropped: pd.DataFrame, method: str) -> None:
    section = page.section(
        "Selected factors",
        f"{method} chose them for what they tell about the history-only model's errors on storms that it had not seen.",
    )
    for target, own in ranking.groupby("target", sort=False):
        add_ranking(section, own, f"factors-{target}", f"For the {target}")
    add_dropped(section, dropped)


def add_stability(page: Page, stability: pd.DataFrame, resamples: int, suffix: str = "") -> None:
    section = page.section(
        "Stability" + suffix,
        f"The selection was repeated on {resamples} random halves of the data. A stand-in is a near-duplicate that was"
        " picked in a factor's place: together they say how sure it is that the information matters.",
    )
    shown = stability[stability["selected"]].head(_MOST_BARS)
    with section.plot(
        "stability" + suffix.replace(" ", "-"), "Dark: the factor itself. Light: a stand-in.", bar_height(len(shown))
    ) as axes:
        bars(axes, shown["factor"], 100 * shown["with_stand_ins"], color=BLUE, alpha=0.3)
        bars(axes, shown["factor"], 100 * shown["frequency"], color=BLUE)
        axes.set(title="Resamples in which it is picked, %", xlim=(0, 100))
    section.table(
        "Every factor that was ever picked", stability.assign(stand_ins=stability["stand_ins"].map(", ".join)).round(2)
    )
