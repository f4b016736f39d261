"""`eyewall tracks`: read track files into one table."""

from eyewall.folder import ResultFolder, result_folder
from eyewall.formats.tracks import read_tracks
from eyewall.progress import Progress
from eyewall.settings.tracks import TrackInput, TracksSettings
from eyewall.summary import Summary
from eyewall.tables import Tracks, write_parquet


def tracks(settings: TracksSettings, progress: Progress | None = None) -> Summary:
    with result_folder("tracks", settings) as folder:
        found = store_tracks(settings, folder)
    return Summary(settings.out, found.notes)


def store_tracks(settings: TrackInput, folder: ResultFolder) -> Tracks:
    """Read the tracks, and keep them and their origin in the result folder."""
    with folder.stage("tracks"):
        found = read_tracks(settings)
        folder.record_inputs(found.files)
        metadata = {"wind_averaging_minutes": found.wind_averaging_minutes}
        write_parquet(found.fixes, folder.path("tracks.parquet"), metadata)
        folder.facts |= metadata
    return found
