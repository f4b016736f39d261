"""Scores as sentences and short tables, for the terminal and the report alike."""

from dataclasses import dataclass

import pandas as pd

from eyewall.tables import KNOT_MS
from eyewall.verification.scores import KM_PER_NMI


@dataclass(frozen=True)
class Measure:
    """A quantity's mean error in the user's units."""

    quantity: str
    column: str
    unit: str
    per_stored_unit: float
    digits: int

    @property
    def title(self) -> str:
        return f"{self.quantity.capitalize()} error, {self.unit}"


MEASURES = {
    "metric": (Measure("track", "track_km", "km", 1, 1), Measure("wind", "wind_mae", "m/s", 1, 2)),
    "nautical": (
        Measure("track", "track_km", "n mi", 1 / KM_PER_NMI, 1),
        Measure("wind", "wind_mae", "kt", 1 / KNOT_MS, 2),
    ),
}


def headline_lead(leads: pd.Series) -> int:
    """24 h, or the lead nearest to it."""
    return min(sorted(leads.unique()), key=lambda lead: abs(lead - 24))


def headline(scores: pd.DataFrame, units: str) -> list[str]:
    """Which model is best, by how much against the baseline, on how many cases, and how sure that is."""
    sentences = []
    for measure in MEASURES[units]:
        rows, quantity = scores.dropna(subset=measure.column), measure.quantity
        if len(rows):
            rows = rows[rows["lead"] == headline_lead(rows["lead"])]
            best = rows.loc[rows[measure.column].idxmin()]
            size = f"{best[measure.column] * measure.per_stored_unit:.{measure.digits}f} {measure.unit}"
            opening = f"{quantity.capitalize()} at {best['lead']} h: {best['model']} "
            opening += f"is best, with a mean error of {size}" if len(rows) > 1 else f"has a mean error of {size}"
            sentence = f"{opening} on {best[f'n_{quantity}']:,} cases from {best[f'{quantity}_storms']:,} storms."
            if best["model"] != best["baseline"] and pd.notna(best[f"{quantity}_skill"]):
                sentence += f" That is {_gain(best, quantity, best['baseline'])}."
            elif best["model"] == best["baseline"] and len(rows) > 1:
                sentence += " Nothing beats this baseline."
            sentences.append(sentence)
    return sentences


def factor_verdict(gain: pd.DataFrame) -> list[str]:
    """The answer to "do my factors add skill?", from one model's scores against the same without factors."""
    if gain.empty:
        return ["The factors cover no test case, so what they add could not be measured."]
    row = gain[gain["lead"] == headline_lead(gain["lead"])].iloc[0]
    parts = [
        f"The {q} error is {_gain(row, q, 'from history alone')}."
        for q in ("track", "wind")
        if pd.notna(row[f"{q}_skill"])
    ]
    return [" ".join([f"Do the factors add skill? At {row['lead']} h, {row['n']:,} cases have them.", *parts])]


def _gain(row: pd.Series, quantity: str, rival: str) -> str:
    skill, low, high = (100 * row[f"{quantity}_skill{end}"] for end in ("", "_low", "_high"))
    text = f"{abs(skill):.1f}% {'lower' if skill >= 0 else 'higher'} than {rival}"
    if pd.isna(low) or pd.isna(high):
        return f"{text}, from too few storms to say how sure that is"
    verdict = "a clear gain" if low > 0 else "a clear loss" if high < 0 else "which could be chance"
    return f"{text} (95% interval of the gain: {low:.1f}% to {high:.1f}%), {verdict}"


def by_lead(
    scores: pd.DataFrame, column: str, factor: float = 1, digits: int = 1, index: str = "model"
) -> pd.DataFrame:
    """One column of a long table as rows by leads."""
    rows = scores.dropna(subset=column)
    table = rows.pivot(index=index, columns="lead", values=column).loc[rows[index].unique()] * factor
    return table.round(digits).rename(columns="{} h".format).reset_index()


def score_tables(scores: pd.DataFrame, units: str) -> dict[str, pd.DataFrame]:
    tables = {}
    for measure in MEASURES[units]:
        rows = scores.dropna(subset=measure.column)
        if len(rows):
            table = by_lead(rows, measure.column, measure.per_stored_unit, measure.digits).astype(object)
            table.loc[len(table)] = ["cases", *rows.groupby("lead")[f"n_{measure.quantity}"].max()]
            tables[measure.title] = table
    return tables
