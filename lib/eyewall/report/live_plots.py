"""A live forecast's map with its cone, and its wind with its interval."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from eyewall.formats.geojson import cones, paths
from eyewall.report.maps import Map
from eyewall.report.page import Section
from eyewall.report.style import INK, colours, shorten
from eyewall.verification.wording import Measure


def plot_map(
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


def plot_wind(section: Section, name: str, start: Any, forecasts: pd.DataFrame, model: str, speed: Measure) -> None:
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
