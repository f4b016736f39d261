"""Real-time tracks from the CARQ lines of a-decks."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.atcf import read_adeck
from eyewall.formats.storms.basins import basin_of, season_of
from eyewall.tables import FIX_KEY, TRACK_COLUMNS


def read_cycles(paths: Sequence[Path], encoding: str) -> pd.DataFrame:
    """Track columns and `cycle`: each storm's whole past as it was known in each cycle, in 1-minute winds.

    A cycle's own lines give its last 24 h. Older fixes, and the pressures that those lines omit, come from the latest
    earlier cycle that gave them, and never from a later one.
    """
    decks = [read_adeck(path, encoding) for path in paths]
    lines = pd.concat(decks).query("model == 'CARQ' and lead <= 0").dropna(subset="lat")
    cycles = lines.loc[lines["lead"] == 0, FIX_KEY].drop_duplicates().rename(columns={"time": "cycle"})
    if cycles.empty:
        raise InputError("has no CARQ line for hour 0, which gives the storm's position in a cycle", paths[0])
    lines = lines.assign(given=lines["time"], time=lines["time"] + lines["lead"].to_numpy().astype("m8[h]"))
    known = cycles.merge(lines, on="storm_id").query("given <= cycle").sort_values("given", kind="stable")
    fixes = known.groupby(["storm_id", "cycle", "time"], as_index=False).last()
    first = lines.sort_values("time").groupby("storm_id").first()
    basins = {storm: basin_of(str(storm)[:2], row["lat"], row["lon"]) for storm, row in first.iterrows()}
    seasons = {
        storm: season_of(first.loc[storm, "time"], basin, int(str(storm)[-4:])) for storm, basin in basins.items()
    }
    fixes = fixes.assign(basin=fixes["storm_id"].map(basins), season=fixes["storm_id"].map(seasons))
    return fixes[[*TRACK_COLUMNS, "cycle"]]
