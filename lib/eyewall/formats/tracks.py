"""Reading tracks, whatever their format."""

import pandas as pd

from eyewall.formats.cma import read_cma
from eyewall.formats.paths import expand_paths
from eyewall.settings.tracks import TrackInput
from eyewall.tables import FIX_KEY, Tracks


def read_tracks(settings: TrackInput) -> Tracks:
    files = expand_paths(settings.tracks)
    fixes = pd.concat([read_cma(file, settings.encoding) for file in files])
    return Tracks(fixes.sort_values(FIX_KEY, kind="stable", ignore_index=True), 2, files)
