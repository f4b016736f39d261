"""`eyewall select`: which columns of a table explain its targets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.folder import ResultFolder, result_folder
from eyewall.formats.paths import expand_paths
from eyewall.formats.table import read_table
from eyewall.formats.tabular.columns import has_role, named_column
from eyewall.progress import Progress
from eyewall.report.page import Page
from eyewall.report.selection import add_dropped, add_ranking, add_stability
from eyewall.selection.correlation import correlations
from eyewall.selection.sample import Sample, sample_parquet, sample_table
from eyewall.selection.screening import as_targets, refuse_giveaway
from eyewall.selection.stability import stability
from eyewall.selection.stages import Selector
from eyewall.settings.select import SelectSettings
from eyewall.summary import Summary
from eyewall.tables import read_parquet, write_parquet

STAGED_CELLS = 20_000_000  # a larger Parquet table is read by the tasks, and never held whole
_GIVEAWAY = 0.9995
_GIVEAWAY_ROWS = (30, 20_000)


def select(settings: SelectSettings, progress: Progress | None = None) -> Summary:
    with result_folder("select", settings) as folder, open_pool(settings.master, progress) as pool:
        with folder.stage("reading"):
            sample, notes = _read_sample(settings, pool, folder)
        _refuse_giveaways(sample, settings)
        selector = Selector(sample, settings.selection, pool, settings.seed)
        with folder.stage("selection"):
            tables = folder.stages.tables("selection", settings.result_key(), lambda: _select(selector, settings))
        for name, table in tables.items():
            write_parquet(table, folder.path(f"{name}.parquet"))
        ranking, dropped = tables["selection"], tables["dropped"]
        folder.facts["estimator"] = estimator = ranking["estimator"].iloc[0]
        notes += [*_stage_notes(dropped), f"Estimator: {estimator}.", *folder.resume_notes()]
        answer = [
            f"{settings.method} selected {len(ranking)} of {len(sample.names):,} factors"
            f" for {', '.join(settings.target)}, on {len(sample.positions):,} rows."
            f" It picked first {', '.join(ranking['factor'][:5])}."
        ]
        if "stability" in tables:
            steady = tables["stability"].query("selected and with_stand_ins >= 0.8")
            answer.append(f"{len(steady)} of them, or a near-duplicate, came back in at least 80% of the resamples.")
        _report(answer, tables, settings, folder).write(settings, notes)
    return Summary(settings.out, notes, {"Selected factors": ranking[["rank", "factor", "score"]]}, answer)


def _select(selector: Selector, settings: SelectSettings) -> dict[str, pd.DataFrame]:
    selection = selector.select(settings.method, settings.count)
    tables = {"selection": selection.ranking.assign(estimator=selection.estimator), "dropped": selection.dropped}
    if settings.resamples:
        tables["stability"] = stability(
            selector, settings.method, list(selection.ranking["factor"]), settings.resamples
        )
    return tables


def _read_sample(settings: SelectSettings, pool: Pool, folder: ResultFolder) -> tuple[Sample, list[str]]:
    path, *more = [settings.table] if settings.table.is_dir() else expand_paths([settings.table])
    if more:
        raise InputError(f"matches {len(more) + 1} files; give one table, or a folder of Parquet parts", settings.table)
    folder.record_inputs([path])
    large = _large_parquet_columns(path)
    table = None if large else read_table(path, settings.encoding)
    names = large if table is None else [str(name) for name in table]
    targets, ignored = (
        [named_column(name, names, path) for name in given] for given in (settings.target, settings.ignore)
    )
    group = named_column(settings.group, names, path) if settings.group else _storm_column(names, targets)
    factors = [name for name in names if name not in {*targets, *ignored, group}]
    keys = read_parquet(path, [*{*targets, group or targets[0]}]) if table is None else table
    groups = keys[group].to_numpy() if group else None
    arguments = as_targets(keys[targets], path), groups, settings.selection.scaling, settings.seed
    if table is None:
        sample = sample_parquet(path, factors, *arguments, folder.scratch, pool)
    else:
        sample = sample_table(table[factors], *arguments)
    if not len(sample.usable):
        reasons = "".join(f"; {name} is {reason}" for name, reason in [*sample.left_out.items()][:5])
        raise InputError(f"no column can be a factor{reasons}", path)
    lacking = len(keys) - len(sample.positions)
    notes = [f"Left out {lacking:,} rows that lack a target."] * bool(lacking)
    return sample, notes + [f"Rows are held out by whole groups of {group}."] * bool(group)


def _storm_column(names: list[str], targets: list[str]) -> str | None:
    return next((name for name in names if has_role(name, "storm_id") and name not in targets), None)


def _large_parquet_columns(path: Path) -> list[str]:
    try:
        parts = pyarrow.dataset.dataset(path, format="parquet")
        names = [name for name in parts.schema.names if not name.startswith("__index_level_")]
        return names if parts.count_rows() * len(names) > STAGED_CELLS else []
    except pa.ArrowException, OSError:  # not Parquet, or damaged: `read_table` says which
        return []


def _refuse_giveaways(sample: Sample, settings: SelectSettings) -> None:
    fewest, most = _GIVEAWAY_ROWS
    allowed = {named_column(name, sample.names, settings.table) for name in settings.allow}
    suspects = [factor for factor in sample.usable if sample.names[factor] not in allowed]
    if suspects and len(sample.positions) >= fewest:
        strength = np.abs(correlations(sample.factors[suspects, :most], sample.targets[:, :most])).max(axis=1)
        if strength.max() > _GIVEAWAY:
            raise refuse_giveaway(sample.names[suspects[strength.argmax()]], "a target", strength.max())


def _stage_notes(dropped: pd.DataFrame) -> list[str]:
    notes = []
    for stage, own in dropped.groupby("stage", sort=False):
        most = 12 if stage == "screening" else 2
        examples = "; ".join(f"{row.factor}: {row.reason}" for row in own.head(most).itertuples())
        notes.append(f"{stage} dropped {len(own)} ({examples}{'; dropped.parquet has the rest' * (len(own) > most)}).")
    return notes


def _report(answer: list[str], tables: dict[str, pd.DataFrame], settings: SelectSettings, folder: ResultFolder) -> Page:
    page = Page(f"Factors in {settings.table.name}", answer, folder)
    section = page.section("Selected factors")
    add_ranking(section, tables["selection"], "selection", f"Picked by {settings.method}")
    add_dropped(section, tables["dropped"])
    if "stability" in tables:
        add_stability(page, tables["stability"], settings.resamples)
    return page
