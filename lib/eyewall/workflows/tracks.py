"""`eyewall tracks`: read track files into one table."""

import pandas as pd

from eyewall.folder import ResultFolder, result_folder
from eyewall.formats.tracks import read_tracks
from eyewall.progress import Progress
from eyewall.settings.tracks import TrackInput, TracksSettings
from eyewall.summary import Summary
from eyewall.tables import Tracks, write_parquet


def tracks(settings: TracksSettings, progress: Progress | None = None) -> Summary:
    with result_folder("tracks", settings) as folder:
        found = store_tracks(settings, folder)
    minutes = found.wind_averaging_minutes
    winds = f"{minutes}-minute means" if minutes else "of unknown averaging period; --wind-averaging states it"
    total = (
        f"Stored {found.fixes['storm_id'].nunique():,} tracks and {len(found.fixes):,} fixes. Winds are m/s, {winds}."
    )
    return Summary(settings.out, [*found.notes, total], {"Tracks by basin": _by_basin(found.fixes)})


def store_tracks(settings: TrackInput, folder: ResultFolder) -> Tracks:
    """Read the tracks, and keep them and their origin in the result folder."""
    with folder.stage("tracks"):
        found = read_tracks(settings)
        folder.record_inputs(found.files)
        write_parquet(found.fixes, folder.path("tracks.parquet"), found.metadata)
        folder.facts |= found.metadata | {"track_notes": found.notes}
    return found


def _by_basin(fixes: pd.DataFrame) -> pd.DataFrame:
    return fixes.groupby("basin", as_index=False).agg(
        first_season=("season", "min"),
        last_season=("season", "max"),
        tracks=("storm_id", "nunique"),
        fixes=("time", "size"),
        with_wind=("wind", "count"),
        with_pressure=("pressure", "count"),
    )
