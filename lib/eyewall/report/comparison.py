"""The page of `eyewall compare`."""

import pandas as pd

from eyewall.folder import ResultFolder
from eyewall.models.contest import NO_FACTORS
from eyewall.report.page import Page, Section
from eyewall.report.selection import add_ranking, add_stability
from eyewall.report.style import BLUE, GREY, INK, RED, bar_height
from eyewall.settings.compare import CompareSettings

_CONTROLS = {"all": "all factors", "random": "random factors", NO_FACTORS: "history alone"}
_METRICS = ["mse", "rmse", "mae", "mape", "smape", "r2"]


def _error(target: str) -> tuple[str, str, int]:
    return ("wind_mae", "m/s", 3) if target == "wind" else ("track_km", "km", 1)


def error_tables(comparison: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Methods by models, for each target."""
    tables = {}
    for target, own in comparison.groupby("target", sort=False):
        column, unit, digits = _error(str(target))
        table = own.pivot_table(column, "method", "model", sort=False)
        tables[f"{str(target).capitalize()} error, {unit}"] = table.round(digits).reset_index()
    return tables


def comparison_page(tables: dict[str, pd.DataFrame], settings: CompareSettings, folder: ResultFolder) -> Page:
    comparison = tables["comparison"]
    by_target = comparison.groupby("target", sort=False)
    page = Page("Selectors compared", [_verdict(own, settings.method) for _, own in by_target], folder)
    for (title, errors), (target, own) in zip(error_tables(comparison).items(), by_target, strict=True):
        section = page.section(f"For the {target}", "Intervals are of 95%, paired, and resample whole storms.")
        for model, rows in own.groupby("model", sort=False):
            _plot_ratios(section, f"{target}-{model}", rows, settings.method)
        chosen = tables["selection"].query("target == @target and method == @settings.method")
        add_ranking(section, chosen, f"factors-{target}", f"Picked by {settings.method}")
        section.table(title, errors)
        metrics = own[["method", "model", "factors", *_METRICS]].round(4)
        section.table("The paper's ablation", metrics[own["ablation"]])
        section.table("The paper's six metrics", metrics, shown=False)
        if "stability" in tables:
            add_stability(
                page, tables["stability"].query("target == @target"), settings.resamples, f" for the {target}"
            )
    return page


def _verdict(rows: pd.DataFrame, method: str) -> str:
    target, model = rows["target"].iloc[0], rows["model"].iloc[-1] if len(rows["model"].unique()) > 2 else "xgboost"
    (column, unit, digits), rows = _error(target), rows[rows["model"] == model].set_index("method")
    own, rivals = rows.loc[method], rows.drop([method, *_CONTROLS], errors="ignore")
    sentence = f"For the {target}, {method}'s {own['factors']} factors give {own[column]:.{digits}f} {unit}"
    sentence += f" on {own['n']:,} cases with the {model} model, against "
    sentence += ", ".join(
        f"{rows.loc[name, column]:.{digits}f} for {label}" for name, label in _CONTROLS.items() if name in rows.index
    )
    worse, better = (rivals["ratio_low"] > 1).sum(), (rivals["ratio_high"] < 1).sum()
    return f"{sentence}. Of {len(rivals)} other selectors, {worse} did clearly worse and {better} clearly better."


def _plot_ratios(section: Section, name: str, rows: pd.DataFrame, method: str) -> None:
    rows = rows.sort_values("ratio")
    with section.plot(
        name, f"Mean error beside that of {method}. Further left is better.", bar_height(len(rows)) + 0.4
    ) as axes:
        shades = [RED if own == method else GREY if own in _CONTROLS else BLUE for own in rows["method"]]
        value, low, high = (100 * (rows[f"ratio{end}"] - 1) for end in ("", "_low", "_high"))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.hlines(range(len(rows)), low, high, shades)
        axes.scatter(value, range(len(rows)), 18, shades, zorder=3)
        axes.set_yticks(range(len(rows)), [_CONTROLS.get(own, own) for own in rows["method"]])
        axes.set(title=f"With {rows['model'].iloc[0]}", xlabel="difference in error, %", ylim=(len(rows) - 0.5, -0.5))
