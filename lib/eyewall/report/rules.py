"""The page of `eyewall rules`."""

from collections.abc import Mapping

import pandas as pd

from eyewall.folder import ResultFolder
from eyewall.report.page import Page
from eyewall.report.style import BLUE, GREY, bar_height, bars
from eyewall.verification.bootstrap import ratio_of_sums

_RULE_COLUMNS = {"rank": "rank", "text": "if", "outcome": "then", "support": "support", "confidence": "confidence"}
_RULE_COLUMNS |= {"lift": "lift", "test_matches": "test matches", "test_confidence": "right in test"}


def rules_page(tables: Mapping[str, pd.DataFrame], folder: ResultFolder) -> Page:
    scores = tables["accuracy"][tables["accuracy"]["part"] == "test"].dropna(axis=1, how="all")
    measure, label = ("peirce_skill", "Peirce skill") if "peirce_skill" in scores else ("accuracy", "accuracy")
    page = Page("Rules for intensity change", _answer(scores, tables["predictions"], measure, label), folder)
    section = page.section("Against the baselines")
    with section.plot("accuracy", "On the test seasons.", bar_height(2 * len(scores))) as axes:
        bars(axes, scores["model"], 100 * scores[measure], color=[BLUE, *[GREY] * (len(scores) - 1)])
        axes.bar_label(axes.containers[0], fmt="%.1f", padding=3)  # type: ignore[arg-type]
        axes.set_title(f"{label.capitalize()}, %")
    with section.plot("fitness", "The best chromosome so far, at adaptive and at fixed rates.") as axes:
        for rates, own in tables["fitness"].groupby("rates"):
            axes.plot(100 * own.groupby("generation")["best"].max(), drawstyle="steps-post", label=rates)
        axes.set(title="Fitness by generation, %", xlabel="generation")
        axes.legend()
    section.table(
        "Scores",
        tables["accuracy"].dropna(axis=1, how="all").round(3).rename(columns=lambda name: name.replace("_", " ")),
    )
    confusion = tables["confusion"].pivot(index="observed", columns="predicted", values="n")
    section.table("Windows by what happened and what was predicted", confusion.add_prefix("predicted ").reset_index())
    section = page.section("Rules", "The first rule that matches makes the prediction.")
    section.table("In the order tried", tables["rules"][list(_RULE_COLUMNS)].round(3).rename(columns=_RULE_COLUMNS))
    section.table(
        "Items", tables["items"][["item", "text", "support", "minimum_support", "rules"]].round(3), shown=False
    )
    return page


def _answer(scores: pd.DataFrame, predictions: pd.DataFrame, measure: str, label: str) -> list[str]:
    own, rival = scores.iloc[0], scores.iloc[1:].nlargest(1, measure).iloc[0]
    right = (predictions["observed"] == predictions["predicted"]).groupby(predictions["storm_id"]).agg(["sum", "size"])
    share = ratio_of_sums(right[["sum"]].to_numpy(float), right[["size"]].to_numpy(float))
    interval = f" (95% interval: {share.low[0]:.1%} to {min(share.high[0], 1):.1%})" if pd.notna(share.low[0]) else ""
    sentences = [
        f"{own['rules']:.0f} rules are right on {share.value[0]:.1%}{interval} of {len(predictions):,} test windows"
        f" from {len(right):,} storms.",
        f"Their {label} is {own[measure]:.1%}, and that of the best baseline, {rival['model']}, {rival[measure]:.1%}.",
    ]
    return sentences + ["The search saw the test seasons, so these figures are too good."] * bool(own["fitted_to_test"])
