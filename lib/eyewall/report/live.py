"""The page of `eyewall forecast`: each storm's map, cone, wind and what drives them."""

from typing import Any

import numpy as np
import pandas as pd

from eyewall.folder import ResultFolder
from eyewall.geodesy import bearing_degrees, distance_km
from eyewall.report.cases import storm_label
from eyewall.report.live_plots import plot_map, plot_wind
from eyewall.report.page import Page
from eyewall.settings.forecast import ForecastSettings
from eyewall.verification.wording import MEASURES, Measure, headline_lead

_MOST_STORMS = 12
_COMPASS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]


def forecast_page(
    forecasts: pd.DataFrame,
    tables: dict[str, pd.DataFrame],
    fixes: pd.DataFrame,
    starts: pd.DataFrame,
    model: str,
    settings: ForecastSettings,
    folder: ResultFolder,
) -> tuple[Page, dict[str, pd.DataFrame]]:
    """The page on the latest storms' last forecasts, and their tables for the terminal."""
    latest = starts.sort_values("time", ascending=False, kind="stable").drop_duplicates("storm_id")
    latest = latest.head(2 if settings.all_times else _MOST_STORMS)
    page = Page(f"Forecast from {latest['time'].max():%Y-%m-%d %H:%M} UTC", [], folder, ("svg",))
    shown: dict[str, pd.DataFrame] = {}
    distance, speed = MEASURES[settings.units]
    for number, start in enumerate(latest.itertuples(), 1):
        own = {
            name: table[(table["storm_id"] == start.storm_id) & (table["time"] == start.time)]
            for name, table in {"forecasts": forecasts, **tables}.items()
        }
        past = fixes[(fixes["storm_id"] == start.storm_id) & (fixes["time"] <= start.time)]
        label, leading = storm_label(past), own["forecasts"][own["forecasts"]["model"] == model]
        page.answer.append(_outlook(label, start, leading, distance, speed))
        section = page.section(
            label, _inputs_sentence(own["inputs"].iloc[0]), *_driver_sentences(own["drivers"], distance, speed)
        )
        plot_map(section, f"track-{number}", past, own["forecasts"], model, settings.places)
        if leading["wind"].notna().any():
            plot_wind(section, f"wind-{number}", start, own["forecasts"], model, speed)
        found = {f"{label}: {model} from {start.time:%Y-%m-%d %H:%M} UTC": _forecast_table(leading, distance, speed)}
        if "places" in own:
            reach = f"{settings.within_km * distance.per_stored_unit:.0f} {distance.unit}"
            found[f"{label}: chance that the centre passes within {reach}"] = _places_table(own["places"])
        for title, table in found.items():
            section.table(title, table)
        shown |= found
    if len(latest) < len(starts):
        page.answer.append(f"The files hold all {len(starts):,} forecasts of {starts['storm_id'].nunique():,} storms.")
    return page, shown


def _outlook(label: str, start: Any, forecast: pd.DataFrame, distance: Measure, speed: Measure) -> str:
    row = forecast[forecast["lead"] == headline_lead(forecast["lead"])].iloc[0]
    ends = start.lat, start.lon, row["lat"], row["lon"]
    moved = f"{distance_km(*ends) * distance.per_stored_unit:.0f} {distance.unit} {_compass(bearing_degrees(*ends))}"
    sentence = f"{label} moves {moved} in {row['lead']} h"
    if pd.notna(row["wind"]):
        now, then = (wind * speed.per_stored_unit for wind in (start.wind, row["wind"]))
        sentence += f", and its wind goes from {now:.0f} to {then:.0f} {speed.unit}"
    if pd.notna(row["ri_probability"]):
        chance = f"{row['ri_probability']:.0%}" if row["ri_probability"] >= 0.01 else "under 1%"
        sentence += f". The chance of rapid intensification is {chance}"
    return sentence + "."


def _compass(bearing: Any) -> str:
    return _COMPASS[round(float(bearing) / 45) % 8]


def _inputs_sentence(inputs: pd.Series) -> str:
    parts = [f"{inputs['history_hours']:.0f} h of {inputs['input'].replace(' ', '-')} history"]
    parts += ["no wind"] * (not inputs["has_wind"]) + ["no pressure"] * (not inputs["has_pressure"])
    parts += [f"a fix {inputs['fix_age_hours']:.0f} h old"] * bool(inputs["fix_age_hours"])
    factors = f"{inputs['factors']} of {inputs['factors_wanted']} environmental factors"
    factors += f", {inputs['factor_age_hours']:.0f} h old"
    return f"Inputs: {', '.join(parts)}, and {factors if inputs['factors'] else 'no environmental factors'}."


def _driver_sentences(drivers: pd.DataFrame, distance: Measure, speed: Measure) -> list[str]:
    sentences = []
    for quantity, own in drivers.groupby("quantity"):
        pushes = [
            f"{row.factor} ({row.wind_ms * speed.per_stored_unit:+.1f} {speed.unit})"
            if quantity == "wind"
            else f"{row.factor} ({np.hypot(row.east_km, row.north_km) * distance.per_stored_unit:.0f} {distance.unit}"
            f" {_compass(np.degrees(np.arctan2(row.east_km, row.north_km)))})"
            for row in own.itertuples()
        ]
        sentences.append(
            f"Beside a typical storm, the {own['lead'].iloc[0]} h {quantity} is pushed most by {', '.join(pushes)}."
        )
    return sentences


def _forecast_table(forecast: pd.DataFrame, distance: Measure, speed: Measure) -> pd.DataFrame:
    winds = (forecast[["wind", "wind_low", "wind_high"]] * speed.per_stored_unit).round()
    return (
        forecast[["lead", "lat", "lon"]]
        .round(1)
        .rename(columns={"lead": "lead, h"})
        .assign(
            **{f"cone, {distance.unit}": (forecast["cone_km"] * distance.per_stored_unit).round()},
            **{f"wind, {speed.unit}": winds["wind"], "low": winds["wind_low"], "high": winds["wind_high"]},
        )
    )


def _places_table(places: pd.DataFrame) -> pd.DataFrame:
    last = places[places["lead"] == places["lead"].max()]
    hours = {f"{name}, h": last[f"{name}_hours"].round() for name in ("earliest", "likely", "latest")}
    return last[["place"]].assign(
        **{f"% within {last['lead'].iloc[0]} h": (100 * last["probability"]).round()}, **hours
    )
