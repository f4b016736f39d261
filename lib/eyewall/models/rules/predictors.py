"""Which columns become predictors, judged on windows from before the test seasons."""

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.tabular.columns import named_column
from eyewall.models.leaks import GIVEAWAY, LEAK_LEADS
from eyewall.models.rules.items import information_cuts
from eyewall.models.rules.outcome import Outcome
from eyewall.models.rules.windows import Windows, level_and_trend
from eyewall.selection.correlation import partial_correlations
from eyewall.selection.screening import refuse_giveaway, screen, unusable
from eyewall.settings.rules import RulesSettings

# The paper's nine, each followed by its stand-in for tables that lack it.
SHIPS = [
    ["VMAX"],
    ["CD20"],
    ["U200"],
    ["REFC", "D200"],
    ["T000", "T200"],
    ["O500", "RHMD"],
    ["MSLP"],
    ["DTL"],
    ["SHRD", "SHDC"],
]
SHIPS_UNITS = {
    name: unit
    for unit, names in {
        "kt": "VMPI POT U200 SHRD SHDC",
        "m": "CD20 CD26",
        "°C": "T000 T200 RSST CSST",
        "%": "RHLO RHMD RHHI",
        "1e-7/s": "D200 Z850",
        "m/s/day": "REFC",
        "hPa/day": "O500",
        "hPa": "MSLP",
        "km": "DTL",
        "kJ/cm²": "COHC",
    }.items()
    for name in names.split()
}
_NOT_BY_DEFAULT = ["lat", "lon", "season"]
_FEWEST_ROWS = 30


def with_potential(records: pd.DataFrame) -> pd.DataFrame:
    """With POT, how far the storm is below its potential intensity, if the records give that and lack it."""
    if "POT" in records or "VMPI" not in records or "VMAX" not in records:
        return records
    return records.assign(POT=records["VMPI"].astype(float) - records["VMAX"])


def choose_predictors(training: Windows, outcome: Outcome, settings: RulesSettings) -> tuple[list[str], list[str]]:
    """Those named; or else a SHIPS table's nine and POT; or else the most informative. Also, notes on the choice."""
    columns = list(training.records.select_dtypes("number"))
    named, ignored, allowed = (
        list(dict.fromkeys(named_column(name, columns) for name in names))
        for names in (settings.predictors, settings.ignore, settings.allow)
    )
    ignored += ["POT"] * ("VMPI" in ignored)
    names = [name for name in named or columns if name not in ignored + ([] if named else _NOT_BY_DEFAULT)]
    faults = unusable(names, screen(training.records[names], training.middle, "standard", float)[1]) if names else {}
    names = [name for name in names if name not in faults]
    nine = [found for choices in SHIPS for found in [name for name in choices if name in names][:1]]
    is_ships = not named and 2 * len(nine) > len(SHIPS)
    if is_ships:
        names, faults = nine + ["POT"] * ("POT" in names), {}
    if not names:
        raise InputError("no predictor varies in the training seasons")
    _refuse_leaks(training, [name for name in names if name not in allowed], outcome)
    notes = ["Left out: " + ", ".join(f"{name} ({fault})" for name, fault in faults.items()) + "."] if faults else []
    if named or is_ships or len(names) <= settings.count:
        return names, [*notes, f"Predictors: {', '.join(names)}."]
    observed = outcome.classify(training.change(outcome.lead))
    predictors, trends = level_and_trend(names)
    features = zip(training.features(predictors, trends).T, trends, strict=True)
    gains = np.reshape([information_cuts(values, observed, trend)[1] for values, trend in features], (-1, 2))
    best = [names[place] for place in np.argsort(-gains.sum(axis=1), kind="stable")[: settings.count]]
    return best, [*notes, f"Predictors: {', '.join(best)}; the most informative of {len(names)} columns."]


def _refuse_leaks(training: Windows, names: list[str], outcome: Outcome) -> None:
    """Stop if a column is a later change in wind, or its class, once the present wind is taken from both."""
    leads = sorted({outcome.lead, *LEAK_LEADS})
    changes, wind = np.array([training.change(lead) for lead in leads]), training.wind[training.middle]
    for name in names:
        values = training.records[name].to_numpy(float)[training.middle]
        for lead, change in zip(leads, changes, strict=True):
            rows = ~np.isnan(values + change)
            if rows.sum() < _FEWEST_ROWS:
                continue
            outcomes = np.array([change[rows], outcome.classify(change[rows])])
            strength = np.abs(partial_correlations(values[None, rows], outcomes, wind[None, rows])).max()
            if strength > GIVEAWAY:
                raise refuse_giveaway(name, f"the next {lead} h of change in wind", strength)
