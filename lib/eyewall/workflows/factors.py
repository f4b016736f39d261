"""`eyewall factors`: the factors of every fix, from its track and from gridded analyses."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from eyewall.compute.launch import open_pool
from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.factors.track import describe, track_factors
from eyewall.folder import ResultFolder, result_folder
from eyewall.formats.factor_table import FactorTable
from eyewall.progress import Progress
from eyewall.settings.factors import FactorsSettings, GridInput
from eyewall.summary import Summary
from eyewall.tables import FIX_KEY, write_parquet
from eyewall.workflows.tracks import store_tracks

if TYPE_CHECKING:
    from eyewall.factors.reanalysis.extract import Extraction

PARTS_FROM_CELLS = 2_000_000  # a larger table is written by the tasks, as a folder of parts


@dataclass(frozen=True)
class GridFactors:
    """`origins` says, by storm and time, how old the fields behind a fix were and what kind they were.

    Its `age_hours` and `source` are those of the oldest atmospheric field, and `sst_age_hours` and `sst_source` those
    of the sea temperature. A mean's age counts from the end of its period. `catalogue` has name, unit and description.
    """

    table: FactorTable
    origins: pd.DataFrame
    catalogue: pd.DataFrame


def factors(settings: FactorsSettings, progress: Progress | None = None) -> Summary:
    with result_folder("factors", settings) as folder:
        tracks = store_tracks(settings, folder)
        history, target, notes = History(tracks.fixes), folder.path("factors.parquet"), tracks.notes
        with folder.stage("track factors"):
            table = track_factors(history)
        entries = [(name, *describe(name)) for name in table.columns.drop(FIX_KEY)]
        catalogue = pd.DataFrame(entries, columns=["name", "unit", "description"])
        if settings.grids:
            with open_pool(settings.master, progress) as pool, folder.stage("grids"):
                extraction = _plan(history, settings, pool, folder)
                catalogue = pd.concat([catalogue, extraction.catalogue])
                parts = target if len(table) * len(catalogue) >= PARTS_FROM_CELLS else None
                table, origins, grid_notes = extraction.run(table, parts, _units(catalogue))
            write_parquet(history.fixes[FIX_KEY].join(origins), folder.path("origins.parquet"))
            notes = notes + grid_notes
        if table is not None:
            write_parquet(table, target, _units(catalogue))
        catalogue.to_csv(folder.path("catalogue.csv"), index=False)
    total = f"{len(catalogue):,} factors for {len(history.fixes):,} fixes; catalogue.csv describes them."
    return Summary(settings.out, [*notes, total])


def grid_factors(history: History, settings: GridInput, pool: Pool, folder: ResultFolder) -> GridFactors:
    """The factors that `settings.grids` give each fix. They are kept for a command that is run again."""
    keys = history.fixes[FIX_KEY]
    with folder.stage("grids"):
        extraction = _plan(history, settings, pool, folder)

        def extract() -> dict[str, pd.DataFrame]:
            values, origins, notes = extraction.run(keys[[]])
            return {"values": values, "origins": origins, "notes": pd.DataFrame({"note": notes})}

        fixes = int(pd.util.hash_pandas_object(history.fixes).sum())
        key = [fixes, settings.model_dump(mode="json", include={"grids", "grid_age_hours", "reanalysis"})]
        values, origins, notes = folder.stages.tables("grid factors", key, extract).values()
    table = FactorTable(keys, values, settings.grids[0], notes["note"].tolist())
    return GridFactors(table, keys.join(origins), extraction.catalogue)


def _plan(history: History, settings: GridInput, pool: Pool, folder: ResultFolder) -> Extraction:
    from eyewall.factors.reanalysis.extract import Extraction

    extraction = Extraction(history, settings, pool)
    folder.record_inputs(sorted({field.path for field in extraction.archive.fields}))
    return extraction


def _units(catalogue: pd.DataFrame) -> dict[str, dict[str, str]]:
    return {"units": dict(zip(catalogue["name"], catalogue["unit"], strict=True))}
