"""Maps of typical and worst forecasts."""

import numpy as np
import pandas as pd

from eyewall.report.maps import Map
from eyewall.report.page import Page
from eyewall.report.style import GREY, INK, colours, shorten
from eyewall.verification.wording import MEASURES


def add_cases(page: Page, errors: pd.DataFrame, forecasts: pd.DataFrame, fixes: pd.DataFrame, units: str) -> None:
    """Maps of the best model's typical and worst forecasts, each from a different storm."""
    cases, measure = errors[errors["track_shared"]], MEASURES[units][0]
    if cases.empty:
        return
    lead = min(cases["lead"].unique(), key=lambda hours: abs(hours - 72))
    cases = cases[cases["lead"] == lead]
    means = cases.groupby("model", observed=True)["track_km"].mean().sort_values()
    own = cases[cases["model"] == means.index[0]]
    typical = own.iloc[np.argsort(np.abs(own["track_km"] - own["track_km"].median()).to_numpy())]
    picks = {"Typical": typical, "Worst": own.sort_values("track_km", ascending=False)}
    section = page.section("Typical and worst cases", f"By the {lead} h track error of {means.index[0]}.")
    for kind, ranked in picks.items():
        for number, case in enumerate(ranked.drop_duplicates("storm_id").head(2).itertuples(), 1):
            track = fixes[fixes["storm_id"] == case.storm_id]
            issued = forecasts[(forecasts["time"] == case.time) & (forecasts["lead"] <= lead)].dropna(subset="lat")
            issued = issued[(issued["storm_id"] == case.storm_id) & issued["model"].isin(means.index[:6])]
            miss = f"{case.track_km * measure.per_stored_unit:.0f} {measure.unit}"
            caption = f"{storm_label(track)}, from {case.time:%Y-%m-%d %H} UTC: {miss} off at {lead} h."
            with section.plot(f"{kind.lower()}-case-{number}", caption, 3.9) as axes:
                shown = track[
                    track["time"].between(case.time - pd.Timedelta(hours=36), case.time + pd.Timedelta(hours=lead))
                ]
                start, past = shown[shown["time"] == case.time], shown[shown["time"] <= case.time]
                chart = Map(axes, [*shown["lat"], *issued["lat"]], [*shown["lon"], *issued["lon"]])
                chart.line(past["lat"], past["lon"], color=GREY, linestyle=":")
                for model, shade in colours(means.index[:6]).items():
                    path = pd.concat(
                        [start, issued[(issued["model"] == model) & (issued["lead"] > 0)].sort_values("lead")]
                    )
                    chart.line(path["lat"], path["lon"], "o-", color=shade, label=" " + shorten(model), linewidth=1.3)
                after = shown[shown["time"] >= case.time]
                chart.line(after["lat"], after["lon"], color=INK, linewidth=2.2, label="observed")
                chart.line(start["lat"], start["lon"], "o", color=INK, markersize=6)
                axes.set_title(f"{kind}: {shorten(storm_label(track))}")
                axes.legend(frameon=True, framealpha=0.75, edgecolor="none", fontsize=8)


def storm_label(track: pd.DataFrame) -> str:
    storm, name = track["storm_id"].iloc[-1], track["name"].iloc[-1]
    return f"{name} ({storm})" if pd.notna(name) and name != storm else str(storm)
