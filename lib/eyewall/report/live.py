"""The page of `eyewall forecast`: each storm's map, cone, wind and what drives them."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from eyewall.folder import ResultFolder
from eyewall.formats.geojson import cones, paths
from eyewall.geodesy import bearing_degrees, distance_km
from eyewall.report.maps import Map
from eyewall.report.page import Page, Section
from eyewall.report.skill import storm_label
from eyewall.report.style import INK, colours, shorten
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
        _plot_map(section, f"track-{number}", past, own["forecasts"], model, settings.places)
        if leading["wind"].notna().any():
            _plot_wind(section, f"wind-{number}", start, own["forecasts"], model, speed)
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


def _plot_map(
    section: Section,
    name: str,
    past: pd.DataFrame,
    forecasts: pd.DataFrame,
    model: str,
    places: dict[str, Any],
) -> None:
    forecasts, past = forecasts.dropna(subset="lat"), past.tail(12)
    leading = forecasts[forecasts["model"] == model]
    keys, values = paths(forecasts, past)
    tracks = dict(zip(keys["model"], values.transpose(1, 0, 2), strict=True))
    (lat, lon, _), (area,) = tracks[model], cones(*tracks[model][:, None])
    outline = shapely.get_coordinates(area)
    caption = "The centre stays inside each lead's circle two times in three. Wind and rain reach far beyond the cone."
    with section.plot(name, caption, 3.9) as axes:
        chart = Map(axes, [*lat, *past["lat"], *outline[:, 1]], [*lon, *past["lon"], *outline[:, 0]])
        shades = colours(forecasts["model"].unique())
        for part in shapely.get_parts(area) if area.area else ():
            axes.fill(*part.exterior.xy, color=shades[model], alpha=0.16, linewidth=0)
        chart.line(past["lat"], past["lon"], color=INK, label="so far")
        for other in (other for other in shades if other not in (model, "persistence")):
            chart.line(*tracks[other][:2], color=shades[other], linewidth=0.9, label=other)
        chart.line(lat, lon, "o-", color=shades[model], linewidth=2.2, label=model)
        labels = {f"{row.lead} h": (row.lat, row.lon) for row in leading.itertuples() if row.lead % 24 == 0}
        for text, (y, x) in [*labels.items(), *places.items()]:
            axes.annotate(
                shorten(text, 20), (float(chart.unwrap(x)), y), (5, 3), textcoords="offset points", fontsize=8
            )
        for y, x in places.values():
            chart.line([y], [x], "s", color=INK)
        axes.set_title("Track and cone")
        axes.legend(frameon=True, framealpha=0.75, edgecolor="none", fontsize=8)


def _plot_wind(section: Section, name: str, start: Any, forecasts: pd.DataFrame, model: str, speed: Measure) -> None:
    with section.plot(name, "The band holds the wind four times in five.", 3.9) as axes:
        for other, shade in colours(forecasts["model"].unique()).items():
            own = forecasts[forecasts["model"] == other]
            wind, low, high = (
                np.append(start.wind, own[column]) * speed.per_stored_unit
                for column in ("wind", "wind_low", "wind_high")
            )
            leads = [0, *own["lead"]]
            if other == model:
                axes.fill_between(leads, low, high, color=shade, alpha=0.16, linewidth=0)
                axes.plot(leads, wind, "o-", color=shade, linewidth=2.2, label=other)
            elif other != "persistence":
                axes.plot(leads, wind, color=shade, linewidth=0.9, label=other)
        axes.set(title=f"Maximum wind, {speed.unit}", xlabel="lead, h", ylim=(0, None), xticks=leads)
        axes.legend()
