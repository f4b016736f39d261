"""Forecast tracks and cones as GeoJSON (RFC 7946), cut at the date line as the standard asks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import translate

from eyewall.geodesy import EARTH_RADIUS_KM
from eyewall.tables import FIX_KEY

_BEARINGS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_KEY = ["model", *FIX_KEY]
_POINT_COLUMNS = ["lead", "wind", "wind_low", "wind_high", "cone_km", "ri_probability"]
_FORECASTS_AT_ONCE = 5000


def paths(forecasts: pd.DataFrame, starts: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Each forecast's model, storm and time; and latitude, longitude and cone radius by forecast and lead.

    A path begins at the fix that it was issued from, and its longitudes run on from there without a jump.
    """
    wide = forecasts.dropna(subset="lat").pivot(index=_KEY, columns="lead", values=["lat", "lon", "cone_km"])
    keys = wide.index.to_frame(index=False)
    first = keys.merge(starts, "left", FIX_KEY).assign(cone_km=0)
    lat, lon, radius = (np.column_stack([first[name], wide[name]]) for name in ("lat", "lon", "cone_km"))
    return keys, np.array([lat, np.unwrap(lon, period=360), radius], float)


def cones(lat: np.ndarray, lon: np.ndarray, radius_km: np.ndarray) -> np.ndarray:
    """For each path, the area that its circles sweep. A lead with no radius adds nothing."""
    known = np.maximum.accumulate(np.where(np.isnan(radius_km), 0, np.arange(lat.shape[1])), axis=1)
    lat, lon, radius_km = (np.take_along_axis(values, known, 1)[..., None] for values in (lat, lon, radius_km))
    phi, arc = np.radians(lat), radius_km / EARTH_RADIUS_KM
    rim = np.arcsin(np.sin(phi) * np.cos(arc) + np.cos(phi) * np.sin(arc) * np.cos(_BEARINGS))
    turn = np.arctan2(np.sin(_BEARINGS) * np.sin(arc) * np.cos(phi), np.cos(arc) - np.sin(phi) * np.sin(rim))
    circles = np.stack([lon + np.degrees(turn), np.degrees(rim)], axis=-1)
    stretches = shapely.convex_hull(shapely.linestrings(np.concatenate([circles[:, :-1], circles[:, 1:]], axis=2)))
    return stretches[:, 0] if stretches.shape[1] == 1 else shapely.union_all(stretches, axis=1)


def write_geojson(path: Path, forecasts: pd.DataFrame, starts: pd.DataFrame, coned_model: str) -> None:
    """A track for each forecast; for one model also the cone, and a point for each lead."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for number, feature in enumerate(_features(forecasts, starts, coned_model)):
            file.write(f",\n{feature}" if number else feature)
        file.write("]}\n")


def _features(forecasts: pd.DataFrame, starts: pd.DataFrame, coned_model: str) -> Iterator[str]:
    keys, values = paths(forecasts, starts)
    for start in range(0, len(keys), _FORECASTS_AT_ONCE):
        rows = slice(start, start + _FORECASTS_AT_ONCE)
        about, (lat, lon, _) = keys[rows], values[:, rows]
        yield from _texts("track", shapely.linestrings(np.stack([lon, lat], axis=-1)), about)
        coned = (about["model"] == coned_model).to_numpy()
        areas = cones(*values[:, rows][:, coned])
        has_area = shapely.area(areas) > 0
        yield from _texts("cone", areas[has_area], about[coned][has_area])
    points = forecasts[forecasts["model"] == coned_model].dropna(subset="lat")
    yield from _texts("position", shapely.points(points[["lon", "lat"]]), points[_KEY + _POINT_COLUMNS])


def _texts(kind: str, shapes: np.ndarray, properties: pd.DataFrame) -> Iterator[str]:
    west, _, east, _ = shapely.bounds(shapes).T
    for row in np.flatnonzero((west < -180) | (east > 180)):
        shapes[row] = _cut_at_date_line(shapes[row])
    geometries = shapely.to_geojson(shapely.orient_polygons(shapely.transform(shapes, lambda points: points.round(4))))
    times = np.datetime_as_string(properties["time"].to_numpy(), "s", "UTC")
    records = properties.assign(kind=kind, time=times).to_json(orient="records", lines=True).split("\n")
    for geometry, record in zip(geometries, records, strict=False):
        yield f'{{"type":"Feature","geometry":{geometry},"properties":{record}}}'


def _cut_at_date_line(shape: shapely.Geometry) -> shapely.Geometry:
    pieces = [translate(shapely.clip_by_rect(shape, turn - 180, -90, turn + 180, 90), -turn) for turn in (-360, 0, 360)]
    parts = [part for part in shapely.get_parts(pieces) if not part.is_empty]
    return (shapely.multipolygons if shape.area else shapely.multilinestrings)(parts)
