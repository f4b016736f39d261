"""A buoy's outlook and test period, in sentences and sections."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from eyewall.models.buoy.ensemble import STACK
from eyewall.models.buoy.saved import BuoyModel
from eyewall.models.buoy.series import Series
from eyewall.report.page import Page, Section
from eyewall.report.style import AMBER, BLUE, GREEN, GREY, INK, RED, shorten

Tables = Mapping[str, pd.DataFrame]
_COLOURS = {STACK: RED, "lstm": GREEN, "mk-svr": BLUE, "ridge": INK, "yesterday": AMBER, "persistence": GREY}
_ZOOM_STEPS, _MOST_LEADS = 120, 3


def answer(model: BuoyModel, tables: Tables) -> list[str]:
    ours = _spread_leads(tables["scores"].query("model == @STACK").dropna(subset="skill"))
    gains = [
        f"{abs(row.skill):.0%} {'above' if row.skill < 0 else 'below'} at {row.lead} h" for row in ours.itertuples()
    ]
    sentences = [f"In the test period, the RMSE against that of persistence is {', '.join(gains)}."] if gains else []
    if drivers := model.ensemble.drivers:
        sentences.append(
            f"Of {len(tables['recurrence'])} variables, {len(drivers)} are used, led by {', '.join(drivers[:3])}."
        )
    return [*sentences, outlook_sentence(model, tables["forecasts"])]


def outlook(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The stack's last forecasts, by the time for which they hold."""
    last = forecasts[(forecasts["model"] == STACK) & (forecasts["time"] == forecasts["time"].max())]
    shown = last.assign(valid=last["time"] + pd.to_timedelta(last["lead"], "h"))
    return _rounded(shown.filter(["lead", "valid", "value", "low", "high", "bloom_chance"]))


def outlook_sentence(model: BuoyModel, forecasts: pd.DataFrame) -> str:
    row = outlook(forecasts).iloc[-1]
    chance = (
        ""
        if model.bloom_level is None
        else f", with a {row['bloom_chance']:.1%} chance of passing {model.bloom_level:g}"
    )
    return (
        f"{row['lead']} h after its last reading, at {row['valid']:%Y-%m-%d %H:%M}, {model.ensemble.target} is "
        f"forecast at {row['value']:g} ({100 * model.interval:g}% interval {row['low']:g} to {row['high']:g}){chance}."
    )


def score_table(scores: pd.DataFrame) -> pd.DataFrame:
    return _rounded(scores).round(dict.fromkeys(["correlation", "skill", "coverage"], 3))


def add_outlook(page: Page, model: BuoyModel, series: Series, forecasts: pd.DataFrame) -> None:
    section = page.section(
        "Outlook", "From the last reading. A value is the mean over the step that starts at its time."
    )
    ahead, recent = outlook(forecasts), series.target[-_ZOOM_STEPS:]
    with section.plot(
        "outlook", f"The last readings, and forecasts with their {100 * model.interval:g}% interval."
    ) as axes:
        axes.plot(recent.index, recent, color=INK, lw=1.3, label="observed")
        axes.vlines(ahead["valid"], ahead["low"], ahead["high"], color=RED, alpha=0.4, lw=3)
        axes.plot(ahead["valid"], ahead["value"], "o", color=RED, label=STACK)
        if model.bloom_level is not None:
            axes.axhline(model.bloom_level, color=GREEN, ls="--", lw=1, label="bloom level")
        _label_series(axes, shorten(model.ensemble.target))
    section.table("The stack's forecast and its interval", ahead)


def add_test(page: Page, model: BuoyModel, series: Series, tables: Tables) -> None:
    section = page.section("Test period", "Nothing was fitted on this period, and no forecast uses a later reading.")
    with section.plot("skill", "How far each model's RMSE is below that of persistence.") as axes:
        for name, own in tables["scores"].groupby("model", sort=False):
            axes.plot(
                own["lead"], 100 * own["skill"], "o-", color=_COLOURS[name], label=name, zorder=2 + (name == STACK)
            )
        axes.set(title="Skill, %", xlabel="lead, h", xticks=own["lead"][:: len(own) // 12 + 1])
        axes.set_ylim(bottom=max(axes.get_ylim()[0], -40))
        axes.legend(ncols=3)
    section.table("Scores", score_table(tables["scores"]))
    section.table("Fitted weights of the SVR's kernels", tables["kernels"].round(3), shown=False)
    for lead in _spread_leads(tables["kernels"])["lead"]:
        own = tables["forecasts"].query("model == @STACK and lead == @lead").set_index("time")
        own = own.reindex(series.times[series.times >= own.index[0]]).shift(freq=timedelta(hours=lead))
        _add_lead(page.section(f"{lead} h ahead"), own, lead, model)


def _add_lead(section: Section, own: pd.DataFrame, lead: int, model: BuoyModel) -> None:
    name, verified = shorten(model.ensemble.target), own.dropna(subset="observed")
    first = max(own.index.get_loc(verified["observed"].idxmax()) - _ZOOM_STEPS // 2, 0)
    zoom = own.iloc[first : first + _ZOOM_STEPS]
    with section.plot(f"series-{lead}h", "The whole test period. The next plot enlarges the shaded part.") as axes:
        axes.axvspan(zoom.index[0], zoom.index[-1], color=BLUE, alpha=0.12, lw=0)
        _draw_series(axes, own, name, 0.7)
    with section.plot(
        f"zoom-{lead}h", f"Around the highest value, with the {100 * model.interval:g}% interval."
    ) as axes:
        axes.fill_between(zoom.index, zoom["low"], zoom["high"], color=RED, alpha=0.18, lw=0)
        _draw_series(axes, zoom, name, 1.3)
    with section.plot(f"distribution-{lead}h", "The share of values at or below each level.") as axes:
        axes.ecdf(verified["observed"], color=INK, label="observed")
        axes.ecdf(verified["value"], color=RED, label=STACK)
        axes.set(title="Cumulative distribution", xlabel=name)
        axes.legend(loc="lower right")


def _draw_series(axes: Axes, own: pd.DataFrame, name: str, width: float) -> None:
    axes.plot(own.index, own["observed"], color=INK, lw=width, label="observed")
    axes.plot(own.index, own["value"], color=RED, lw=width, label=STACK)
    _label_series(axes, name)


def _label_series(axes: Axes, name: str) -> None:
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.set_title(name)
    axes.set_ymargin(0.15)  # room for the legend
    axes.legend(ncols=3, loc="upper left")


def _spread_leads(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[np.linspace(0, len(table) - 1, min(len(table), _MOST_LEADS)).astype(int)]


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """To four significant digits, since the target's unit may be of any size."""
    return table.assign(
        **{name: table[name].map(lambda value: float(f"{value:.4g}")) for name in table.select_dtypes(float)}
    )
