"""Scoring forecasts into a result folder and onto a page: the one path for `run` and `verify`."""

from dataclasses import dataclass

import pandas as pd

from eyewall.errors import InputError
from eyewall.folder import ResultFolder
from eyewall.report import skill
from eyewall.report.cases import add_cases
from eyewall.report.page import Page
from eyewall.tables import UNCERTAINTY_COLUMNS, write_parquet
from eyewall.verification.calibration import calibrate
from eyewall.verification.scores import CUTS, break_down, mark_shared, score


@dataclass(frozen=True)
class Scored:
    forecasts: pd.DataFrame
    errors: pd.DataFrame
    scores: pd.DataFrame
    breakdowns: pd.DataFrame
    reliability: pd.DataFrame | None

    def show(self, page: Page, fixes: pd.DataFrame, units: str) -> None:
        skill.add_skill(page, self.scores, units)
        add_cases(page, self.errors, self.forecasts, fixes, units)
        skill.add_breakdowns(page, self.breakdowns, units)
        if self.reliability is not None:
            skill.add_calibration(page, self.scores, self.reliability)


def store_scores(
    forecasts: pd.DataFrame,
    errors: pd.DataFrame,
    baseline: str,
    sources: dict[str, str],
    seed: int,
    folder: ResultFolder,
) -> Scored:
    """`sources` says what each model's forecasts started from: best tracks flatter them."""
    errors = mark_shared(errors)
    if not (errors["track_shared"] | errors["wind_shared"]).any():
        cause = "the models share no case; choose fewer with --models" if len(errors) else _NO_CASE
        raise InputError(cause)
    scores, reliability = score(errors, baseline, seed), None
    scores["input"] = scores["model"].map(sources)
    if forecasts.filter(UNCERTAINTY_COLUMNS).notna().any(axis=None):
        calibration, reliability = calibrate(errors, forecasts)
        scores = scores.merge(calibration, "left", ["model", "lead"])
        write_parquet(reliability, folder.path("reliability.parquet"))
    breakdowns = break_down(errors, [*CUTS, *errors.columns.intersection(["factors"])])
    write_parquet(errors.drop(columns="fix"), folder.path("errors.parquet"))
    write_parquet(scores, folder.path("scores.parquet"), {"units": {"lead": "h", "track_km": "km", "wind_mae": "m/s"}})
    write_parquet(breakdowns, folder.path("breakdowns.parquet"))
    return Scored(forecasts, errors, scores, breakdowns, reliability)


_NO_CASE = (
    "no forecast can be scored: a case needs the storm in the tracks, tropical or subtropical,"
    " at a six-hourly issue time and at the valid time"
)
