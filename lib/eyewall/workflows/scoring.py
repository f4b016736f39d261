"""Scoring forecasts into a result folder: the one path for `run` and `verify`."""

from dataclasses import dataclass

import pandas as pd

from eyewall.folder import ResultFolder
from eyewall.tables import write_parquet
from eyewall.verification.scores import CUTS, break_down, mark_shared, score

_SHOWN = {
    "metric": {"track_km": ("Track error, km", 1), "wind_mae": ("Wind error, m/s", 2)},
    "nautical": {"track_nmi": ("Track error, n mi", 1), "wind_mae_kt": ("Wind error, kt", 2)},
}


@dataclass(frozen=True)
class Scored:
    errors: pd.DataFrame
    scores: pd.DataFrame
    breakdowns: pd.DataFrame


def store_scores(errors: pd.DataFrame, baseline: str, source: str, seed: int, folder: ResultFolder) -> Scored:
    """`source` says what the forecasts started from: best tracks flatter them."""
    errors = mark_shared(errors)
    scores = score(errors, baseline, seed).assign(input=source)
    breakdowns = break_down(errors, [*CUTS, *errors.columns.intersection(["factors"])])
    write_parquet(errors.drop(columns="fix"), folder.path("errors.parquet"))
    write_parquet(scores, folder.path("scores.parquet"), {"units": {"lead": "h", "track_km": "km", "wind_mae": "m/s"}})
    write_parquet(breakdowns, folder.path("breakdowns.parquet"))
    return Scored(errors, scores, breakdowns)


def score_tables(scores: pd.DataFrame, units: str) -> dict[str, pd.DataFrame]:
    """Models by leads, for the terminal."""
    tables = {}
    for (column, (title, digits)), count in zip(_SHOWN[units].items(), ("n_track", "n_wind"), strict=True):
        rows = scores.dropna(subset=column)
        if len(rows):
            table = rows.pivot(index="model", columns="lead", values=column).loc[rows["model"].unique()].round(digits)
            table.loc["cases"] = rows.groupby("lead")[count].max()
            tables[title] = table.rename(columns="{} h".format).reset_index()
    return tables
