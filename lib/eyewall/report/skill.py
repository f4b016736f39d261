"""The sections that `run` and `verify` share: skill by lead, break-downs and calibration."""

import pandas as pd

from eyewall.report.page import Page, Section
from eyewall.report.style import GREY, INK, colours, shorten
from eyewall.verification.wording import MEASURES, Measure, by_lead, headline_lead, score_tables

_INPUTS = {
    "best track": "These forecasts start from best tracks, smoothed with hindsight, so live ones will be worse.",
    "real time": "These forecasts start from real-time analyses.",
}
_CUTS = {"strength": "strength at issue", "surface": "surface when valid", "season": "season", "factors": "factors"}


def add_skill(page: Page, scores: pd.DataFrame, units: str) -> None:
    baseline, shades = scores["baseline"].iloc[0], colours(scores["model"].unique())
    section = page.section(
        "Skill by lead",
        "Models are compared on the cases that they share. Intervals are of 95% and resample whole storms.",
        *[_INPUTS[source] for source in scores["input"].unique() if source in _INPUTS],
    )
    for measure in MEASURES[units]:
        rows = scores.dropna(subset=measure.column)
        if rows.empty:
            continue
        with section.plot(f"{measure.quantity}-error", f"Mean {measure.quantity} error. Lower is better.") as axes:
            for model, own in rows.groupby("model", sort=False):
                values = own[measure.column] * measure.per_stored_unit
                axes.plot(own["lead"], values, "o-", color=shades[model], label=" " + shorten(model))
            axes.set(title=measure.title, xlabel="lead, h", ylim=(0, None), xticks=rows["lead"].unique())
            axes.legend()
        rivals = rows[~rows["model"].isin([baseline, "persistence"])].dropna(subset=f"{measure.quantity}_skill")
        if len(rivals):
            plot_gain(section, f"{measure.quantity}-skill", rivals, measure.quantity, baseline, shades)
    for title, table in score_tables(scores, units).items():
        section.table(title, table)
    track, wind = MEASURES[units]
    details = {
        "along_km": ("Along-track error", track),
        "cross_km": ("Cross-track error", track),
        "along_bias_km": ("Along-track bias (positive is too fast)", track),
        "cross_bias_km": ("Cross-track bias (positive is to the right)", track),
        "wind_bias": ("Wind bias (positive is too strong)", wind),
    }
    for column, (title, measure) in details.items():
        section.table(
            f"{title}, {measure.unit}", by_lead(scores, column, measure.per_stored_unit, measure.digits), False
        )
    for quantity in ("track", "wind"):
        if scores[f"{quantity}_lost"].any():
            caption = f"{quantity.capitalize()} cases that each model lost because another lacked them"
            section.table(caption, by_lead(scores, f"{quantity}_lost"), False)


def plot_gain(
    section: Section, name: str, scores: pd.DataFrame, quantity: str, rival: str, shades: dict[str, str]
) -> None:
    caption = f"How much lower the {quantity} error is than that of {rival}, with its interval. Higher is better."
    with section.plot(name, caption) as axes:
        for model, own in scores.groupby("model", sort=False):
            skill, low, high = (100 * own[f"{quantity}_skill{end}"] for end in ("", "_low", "_high"))
            axes.plot(own["lead"], skill, "o-", color=shades[model], label=" " + shorten(model))
            axes.fill_between(own["lead"], low, high, color=shades[model], alpha=0.1, linewidth=0)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set(
            title=f"{quantity.capitalize()} gain over {shorten(rival)}, %",
            xlabel="lead, h",
            xticks=scores["lead"].unique(),
        )
        axes.legend()


def add_breakdowns(page: Page, breakdowns: pd.DataFrame, units: str) -> None:
    lead = headline_lead(breakdowns["lead"])
    section = page.section("Where the errors are", f"At {lead} h. breakdowns.parquet has every lead, and every storm.")
    for cut, label in _CUTS.items():
        rows = breakdowns[(breakdowns["cut"] == cut) & (breakdowns["lead"] == lead)]
        for measure in MEASURES[units]:
            if rows[measure.column].notna().any():
                section.table(f"{measure.title}, by {label}", _cut_table(rows, measure), cut == "strength")


def _cut_table(rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    rows = rows.dropna(subset=measure.column)
    table = rows.pivot(index="value", columns="model", values=measure.column)
    table = (table.loc[rows["value"].unique(), rows["model"].unique()] * measure.per_stored_unit).round(measure.digits)
    table.insert(0, "cases", rows.groupby("value")[f"n_{measure.quantity}"].max(), allow_duplicates=True)
    return table.rename_axis("").reset_index()


def add_calibration(page: Page, calibration: pd.DataFrame, reliability: pd.DataFrame) -> None:
    section = page.section(
        "Cones, intervals and probabilities",
        "A cone should hold 67% of the positions, and a wind interval 80% of the winds.",
    )
    for column, title in {
        "cone_coverage": "Positions inside the cone, %",
        "wind_coverage": "Winds inside the interval, %",
    }.items():
        section.table(title, by_lead(calibration, column, 100))
    rapid = calibration.dropna(subset="ri_brier")[["model", "ri_cases", "ri_events", "ri_brier", "ri_brier_skill"]]
    names = ["model", "cases", "events", "Brier score", "skill over climatology"]
    section.table("Rapid intensification (30 kt in 24 h)", rapid.round(3).set_axis(names, axis=1))
    if len(reliability):
        with section.plot(
            "reliability", "Reliable probabilities lie on the diagonal. Bins hold 10 cases or more."
        ) as axes:
            axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
            for model, shade in colours(reliability["model"].unique()).items():
                own = reliability[(reliability["model"] == model) & (reliability["n"] >= 10)]
                axes.plot(own["probability"], own["frequency"], "o-", color=shade, label=" " + shorten(model))
            axes.set(title="Rapid intensification", xlabel="forecast probability", ylabel="observed frequency")
            axes.legend()
