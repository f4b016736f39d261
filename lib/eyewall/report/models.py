"""Sections on what a run's models learned. Each takes the run's tables by file name, and shows those that are there."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from eyewall.report.page import Page
from eyewall.report.skill import plot_gain
from eyewall.report.style import INK, colours
from eyewall.verification.wording import by_lead

Tables = Mapping[str, pd.DataFrame]


def add_factor_gain(page: Page, gain: pd.DataFrame) -> None:
    section = page.section("What the factors add", "xgboost against xgboost-history, on the cases that have factors.")
    for quantity in ("track", "wind"):
        plot_gain(section, f"factor-gain-{quantity}", gain, quantity, "history alone", colours(gain["model"]))


def add_models(page: Page, tables: Tables) -> None:
    for name, add in _SECTIONS.items():
        if len(tables.get(name, ())):
            add(page, tables)


def _add_search(page: Page, tables: Tables) -> None:
    section = page.section("GA-SVR search", "A genetic algorithm chose C, gamma and epsilon for each lead.")
    with section.plot("svr-search", "The best candidate so far, against the first generation's best.") as axes:
        _convergence(axes, tables["svr_fitness"])
    section.table("Best settings, for scaled inputs and target", tables["svr_settings"].round(4))


def _convergence(axes: Axes, fitness: pd.DataFrame) -> None:
    for lead, own in fitness.groupby("lead"):
        best = own.groupby("generation")["best"].min()
        axes.plot(best.index, 100 * best / best.iloc[0], drawstyle="steps-post", label=f"{lead} h")
    axes.set(title="Error by generation, %", xlabel="generation")
    axes.legend(ncols=2)


def _add_attention(page: Page, tables: Tables) -> None:
    section = page.section(
        "Attention",
        "Mean weights over the test forecasts; the Parquet tables have them for each forecast. They show where the"
        " encoder and decoder looked. Factors also reach the forecast directly, so a low weight may still matter.",
    )
    views = {
        "feature_attention": ("series", "Weight of each series, %", "Each step's weights sum to 100."),
        "temporal_attention": ("lead", "Weight of each step, % (rows: lead, h)", "Each lead's weights sum to 100."),
    }
    for name, (rows, title, caption) in views.items():
        means = 100 * tables[name].pivot_table("weight", rows, "hours_ago", sort=False)
        with section.plot(name.replace("_", "-"), caption) as axes:
            axes.pcolormesh(means, cmap="Blues", vmin=0, vmax=1.6 * means.to_numpy().max(), edgecolor="white")
            for row, values in enumerate(means.to_numpy()):
                for column, value in enumerate(values):
                    axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", color=INK)
            for axis, labels in ((axes.xaxis, means.columns), (axes.yaxis, means.index)):
                axis.set_ticks([at + 0.5 for at in range(len(labels))], [str(x).replace("_", " ") for x in labels])
            axes.set(title=title, xlabel="hours before the forecast", ylim=(len(means), 0))
            axes.grid(False)


def _add_consensus(page: Page, tables: Tables) -> None:
    section = page.section("Consensus", "Each member's weight in percent, from the validation seasons.")
    weights = tables["consensus_weights"]
    for (quantity, factors), own in weights.groupby(["quantity", "factors"]):
        suffix = f", {factors} factors" if weights["factors"].nunique() > 1 else ""
        section.table(quantity.capitalize() + suffix, by_lead(own, "weight", 100, 0))


def _add_svr_study(page: Page, tables: Tables) -> None:
    section = page.section(
        "The GA-SVM paper's experiment", "The paper's mean errors are 3.01, 4.46 and 6.57 m/s at 12, 24 and 48 h."
    )
    with section.plot("svr-study-search", "Fitness is the training error, as in the paper.") as axes:
        _convergence(axes, tables["svr_study_fitness"])
    for lead, own in tables["svr_study_forecasts"].groupby("lead"):
        with section.plot(f"svr-study-{lead}h", "The 200 samples after the training ones.") as axes:
            axes.plot(own["observed"].to_numpy(), color=INK, label="observed")
            for model in ("ga-svr", "least squares"):
                axes.plot(own[model].to_numpy(), linewidth=1, label=model)
            axes.set(title=f"Wind after {lead} h, m/s", xlabel="sample")
            axes.legend()
    section.table("Mean absolute error, m/s", tables["svr_study"].round(3))


def _add_attention_study(page: Page, tables: Tables) -> None:
    section = page.section(
        "The attention paper's study", "The paper's errors are 172, 245 and 404 km at 24, 48 and 72 h."
    )
    study = tables["attention_study"]
    study = study.assign(model=study["model"].where(~study["curvature"], study["model"] + ", with curvature"))
    section.table("Track error, km", by_lead(study, "track_km"))
    section.table("RMSE, degrees", by_lead(study, "rmse_degrees", digits=3))


_SECTIONS = {
    "svr_fitness": _add_search,
    "feature_attention": _add_attention,
    "consensus_weights": _add_consensus,
    "svr_study": _add_svr_study,
    "attention_study": _add_attention_study,
}
