"""`eyewall compare`: every selector against its rivals and against controls."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.folder import ResultFolder, result_folder
from eyewall.models.boosted import BoostedHistory
from eyewall.models.contest import NO_FACTORS, Contest, judge
from eyewall.models.correction import HISTORY_MODEL
from eyewall.models.environment import error_selector
from eyewall.models.protocols import forecast_contest, paper_contest
from eyewall.models.samples import QUANTITIES
from eyewall.progress import Progress
from eyewall.report.comparison import comparison_page, error_tables
from eyewall.selection.stability import stability
from eyewall.selection.stages import Selector
from eyewall.settings.compare import CompareSettings
from eyewall.summary import Summary
from eyewall.tables import Tracks, write_parquet
from eyewall.verification.cases import has_history, is_synoptic
from eyewall.workflows.environment import read_environment
from eyewall.workflows.study import prepare_study, split_tracks
from eyewall.workflows.tracks import store_tracks

_PAPER_NOTE = (
    "The paper's protocol selects on the rows that it then scores, and has each storm on both sides. Its errors are"
    " those of telling where a storm is now, and say nothing about forecasts."
)


def compare(settings: CompareSettings, progress: Progress | None = None) -> Summary:
    with result_folder("compare", settings) as folder:
        tracks = store_tracks(settings, folder)
        notes, results = list(tracks.notes), []
        key = settings.result_key()
        with open_pool(settings.master, progress) as pool:
            for target, contest, selector in _contests(tracks, settings, pool, folder, notes):
                with folder.stage(f"comparing for {target}"):
                    work = partial(_compare, target, contest, selector, settings)
                    results.append(folder.stages.tables(target, key, work))
        tables = {name: pd.concat([result[name] for result in results], ignore_index=True) for name in results[0]}
        tables["comparison"].insert(2, "target", tables["comparison"].pop("target"))
        for name, table in tables.items():
            write_parquet(table, folder.path(f"{name}.parquet"))
        notes += folder.resume_notes()
        page = comparison_page(tables, settings, folder)
        page.write(settings, notes)
    return Summary(settings.out, notes, error_tables(tables["comparison"]), page.answer)


def _contests(
    tracks: Tracks, settings: CompareSettings, pool: Pool, folder: ResultFolder, notes: list[str]
) -> Iterator[tuple[str, Contest, Selector]]:
    if settings.protocol == "paper":
        history = History(tracks.fixes)
        environment = read_environment(history, settings, (), pool, folder).checked(settings.ignore, settings.allow)
        notes += [*environment.notes, _PAPER_NOTE]
        yield "position", *paper_contest(history, environment.factors, settings, pool)
        return
    history, split = split_tracks(tracks, settings)
    study = prepare_study(history, split, [settings.selection_lead], settings, pool, folder)
    assert study.environment
    notes += study.notes
    known, factors, model = study.known, study.environment.factors, BoostedHistory(settings)
    test = study.samples.take(split.test & is_synoptic(history.fixes) & has_history(history))
    model.refit(known, pool)
    test = test.guided(HISTORY_MODEL, model.predict(test, pool))
    for quantity in QUANTITIES:
        contest = forecast_contest(known, test, quantity, history, factors, settings)
        yield quantity, contest, error_selector(known, factors, quantity, settings, pool)


def _compare(target: str, contest: Contest, selector: Selector, settings: CompareSettings) -> dict[str, pd.DataFrame]:
    methods = dict.fromkeys([settings.method, *settings.methods])
    rankings = {method: selector.select(method, settings.count).ranking for method in methods}
    sets = {method: ranking["factor"].tolist() for method, ranking in rankings.items()}
    usable = [selector.sample.names[factor] for factor in selector.sample.usable]
    shuffled = np.random.default_rng(settings.seed).permutation(usable).tolist()
    sets |= {"all": usable, "random": shuffled[: settings.count]}
    if settings.protocol == "forecast":
        sets[NO_FACTORS] = []
    comparison = judge(contest, sets, settings.method, selector.pool)
    tables = {
        "comparison": comparison.assign(fitted_to_test=settings.protocol == "paper"),
        "selection": pd.concat([ranking.assign(method=method) for method, ranking in rankings.items()]),
    }
    if settings.resamples:
        tables["stability"] = stability(selector, settings.method, sets[settings.method], settings.resamples)
    return {name: table.assign(target=target) for name, table in tables.items()}
