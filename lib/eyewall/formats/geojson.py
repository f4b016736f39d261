"""Forecast tracks and cones as GeoJSON (RFC 7946), cut at the date line as the standard asks."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import translate

from eyewall.geodesy import EARTH_RADIUS_KM

_BEARINGS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_POINT_COLUMNS = ["lead", "wind", "wind_low", "wind_high", "cone_km", "ri_probability"]


def cone(lat: np.ndarray, lon: np.ndarray, radius_km: np.ndarray) -> shapely.Geometry:
    """The area that the circles along a track sweep, in longitudes that run on from the first without a jump."""
    known = ~np.isnan(radius_km)
    phi, arc = np.radians(lat[known, None]), radius_km[known, None] / EARTH_RADIUS_KM
    rim = np.arcsin(np.sin(phi) * np.cos(arc) + np.cos(phi) * np.sin(arc) * np.cos(_BEARINGS))
    turn = np.arctan2(np.sin(_BEARINGS) * np.sin(arc) * np.cos(phi), np.cos(arc) - np.sin(phi) * np.sin(rim))
    circles = np.stack([np.unwrap(lon, period=360)[known, None] + np.degrees(turn), np.degrees(rim)], axis=2)
    return shapely.union_all(
        shapely.convex_hull(shapely.linestrings(np.concatenate([circles[:-1], circles[1:]], axis=1)))
    )


def from_start(forecast: pd.DataFrame, start: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A forecast's latitudes, longitudes and cone radii, with the fix that it was issued from in front."""
    lat, lon, radius = np.vstack([[start.lat, start.lon, 0], forecast[["lat", "lon", "cone_km"]].to_numpy(float)]).T
    return lat, lon, radius


def write_geojson(path: Path, forecasts: pd.DataFrame, starts: pd.DataFrame, coned_model: str) -> None:
    """A track for each forecast; for one model also the cone, and a point for each lead."""
    features = list(_features(forecasts.dropna(subset="lat"), starts, coned_model))
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False), "utf-8")


def _features(forecasts: pd.DataFrame, starts: pd.DataFrame, coned_model: str) -> Iterator[dict[str, Any]]:
    origins = {(start.storm_id, start.time): (start.lat, start.lon) for start in starts.itertuples()}
    values = forecasts[["lat", "lon", "cone_km", *_POINT_COLUMNS]].to_numpy(float)
    for (model, storm, time), rows in forecasts.groupby(["model", "storm_id", "time"], sort=False).indices.items():
        lat, lon, radius = np.vstack([[*origins[storm, time], 0], values[rows, :3]]).T
        about = {"model": model, "storm_id": storm, "time": f"{pd.Timestamp(time):%Y-%m-%dT%H:%M:%SZ}"}
        yield _feature(shapely.linestrings(np.unwrap(lon, period=360), lat), kind="track", **about)
        if model == coned_model:
            if (area := cone(lat, lon, radius)).area:
                yield _feature(area, kind="cone", **about)
            for row in values[rows].tolist():
                known = {name: value for name, value in zip(_POINT_COLUMNS, row[3:], strict=True) if value == value}
                yield _feature(shapely.Point(row[1], row[0]), kind="position", **about, **known | {"lead": int(row[3])})


def _feature(geometry: shapely.Geometry, **properties: Any) -> dict[str, Any]:
    west, _, east, _ = geometry.bounds
    if west < -180 or east > 180:
        pieces = [
            translate(shapely.clip_by_rect(geometry, turn - 180, -90, turn + 180, 90), -turn) for turn in (-360, 0, 360)
        ]
        parts = [part for part in shapely.get_parts(pieces) if not part.is_empty]
        geometry = (shapely.multipolygons if geometry.area else shapely.multilinestrings)(parts)
    geometry = shapely.orient_polygons(shapely.transform(geometry, lambda points: points.round(4)))
    return {"type": "Feature", "geometry": json.loads(shapely.to_geojson(geometry)), "properties": properties}
