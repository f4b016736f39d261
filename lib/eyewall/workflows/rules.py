"""`eyewall rules`: mine rules for intensity change and score them."""

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.folder import ResultFolder, result_folder
from eyewall.models.rules.book import Rulebook
from eyewall.models.rules.candidates import Candidates, Minimums
from eyewall.models.rules.saved import FILE, IntensityRules
from eyewall.models.rules.tables import confusion_table, item_table, rule_table, score_row
from eyewall.progress import Progress
from eyewall.report.rules import rules_page
from eyewall.settings.rules import RulesSettings
from eyewall.summary import Summary
from eyewall.tables import write_parquet
from eyewall.workflows.rule_records import Reading, read_records
from eyewall.workflows.rule_study import RuleStudy, prepare_rules

MODEL = "ga-msapriori"
_SHOWN_ROWS = 10


def rules(settings: RulesSettings, progress: Progress | None = None) -> Summary:
    with result_folder("rules", settings) as folder:
        with folder.stage("windows"):
            records = read_records(settings.tables, Reading(settings.encoding, settings.wind, settings.wind_unit))
            folder.record_inputs(records.files)
            study = prepare_rules(records, settings)
        with folder.stage("mining"):
            candidates = study.candidates(settings)
        with open_pool(settings.master, progress) as pool, folder.stage("search"):
            minimums, history = _search(candidates, settings, pool, folder)
        with folder.stage("scoring"):
            model = IntensityRules(study.outcome, candidates.book(minimums))
            items = item_table(model.book, study.outcome, candidates.training, minimums.supports)
            predictions = model.predictions(study.parts["test"])
            baselines = {f"uniform {100 * s:g}%": candidates.book(candidates.uniform(s)) for s in settings.uniform}
            tables = {
                "rules": rule_table(model.book, study.outcome, items, candidates.training, study.cases("test")),
                "items": items,
                "predictions": predictions,
                "accuracy": _accuracy({MODEL: model.book, **baselines}, study, settings.fit_to_test),
                "confusion": confusion_table(study.outcome, predictions),
                "fitness": history,
            }
        for name, table in tables.items():
            write_parquet(table, folder.path(f"{name}.parquet"), {"fitted_to_test": settings.fit_to_test})
        model.save(folder.path(FILE))
        note = (
            f"{len(model.book.rules):,} rules hold at {minimums.confidence:.0%} confidence and are not redundant. "
            f"Where none matches, the prediction is {study.outcome.names[model.book.fallback]}."
        )
        folder.facts |= {
            "seasons": study.seasons,
            "wind_averaging_minutes": records.minutes,
            "notes": [*study.notes, note],
        }
        notes, page = [*records.notes, *study.notes, note], rules_page(tables, folder)
        page.write(settings, notes)
    return Summary(settings.out, notes, _shown(tables), page.answer)


def _search(
    candidates: Candidates, settings: RulesSettings, pool: Pool, folder: ResultFolder
) -> tuple[Minimums, pd.DataFrame]:
    """Search at both kinds of rates, to compare them. `evolution.adaptive` says whose result is used."""
    searches = {}
    checkpoints = folder.stages.checkpoints("rules", settings.result_key())
    for rates in ("adaptive", "fixed"):
        evolution = settings.evolution.model_copy(update={"adaptive": rates == "adaptive"})
        searches[rates] = candidates.search(
            evolution, settings.seed, pool, f"Searching at {rates} rates", checkpoints / f"{rates}.npz"
        )
    history = pd.concat([search.history().assign(rates=rates) for rates, search in searches.items()])
    return candidates.minimums(searches["adaptive" if settings.evolution.adaptive else "fixed"].best), history


def _accuracy(books: dict[str, Rulebook], study: RuleStudy, fitted_to_test: bool) -> pd.DataFrame:
    rows, outcome = [], study.outcome
    for part in ["test"] if fitted_to_test else ["validation", "test"]:
        windows = study.parts[part]
        values = windows.features(study.items.predictors, study.items.trends)
        observed = outcome.classify(windows.change(outcome.lead))
        for name, book in books.items():
            predicted, fired = book.apply(values)
            scores = score_row(outcome, observed, predicted, fired >= 0)
            rows.append({"model": name, "part": part, "rules": len(book.rules), **scores})
        scores = score_row(outcome, observed, outcome.continued(windows.last_change), np.ones(len(observed), bool))
        rows.append({"model": "last trend", "part": part, "rules": 0, **scores})
    tuned = list(books) if outcome.event else [MODEL]
    return pd.DataFrame(rows).assign(fitted_to_test=lambda table: fitted_to_test & table["model"].isin(tuned))


def _shown(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    busiest = tables["rules"].nlargest(_SHOWN_ROWS, "test_fired").sort_values("rank")
    scores = tables["accuracy"].query("part == 'test'").drop(columns=["part", "fitted_to_test"])
    if "peirce_skill" in scores:  # accuracy says little of a rare event
        scores = scores.drop(columns=scores.filter(regex="accuracy|coverage").columns)
    busiest = busiest[["rank", "text", "outcome", "confidence", "test_confidence"]]
    return {"Rules that fired most in the test seasons": busiest.round(3), "Test seasons": scores.round(3)}
