"""Tables in Parquet: a file, or a folder of parts."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from eyewall.errors import InputError
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.layout import distinct_names
from eyewall.tables import FORMAT_VERSION, parquet_metadata

MAX_CELLS = 2_000_000_000


def read_parquet(path: Path) -> Table:
    try:
        stored = _read(path)
        metadata = parquet_metadata(path) if b"eyewall" in (stored.schema.metadata or {}) else {}
        kept = [index for index, name in enumerate(stored.column_names) if not name.startswith("__index_level_")]
        columns = [_plain(stored.column(index)) for index in kept]
        cells = pa.table(columns, names=distinct_names([stored.field(index).name for index in kept]))
        cells.validate(full=True)
        version, units = int(metadata.get("format_version", 0)), dict(metadata.get("units", {}))
    except InputError:
        raise
    except (OSError, ValueError, TypeError, pa.ArrowException) as error:
        raise InputError(f"is not readable Parquet; it may be cut short ({str(error)[:120].strip()})", path) from None
    if version > FORMAT_VERSION:
        raise InputError(f"written in format {version}, and this release reads up to {FORMAT_VERSION}; upgrade", path)
    if not len(cells):
        raise InputError("the table has no rows", path)
    return Table(cells, path, units=units, metadata=metadata)


def _read(path: Path) -> pa.Table:
    if path.is_dir():
        parts = pq.ParquetDataset(path)
        _refuse_large(sum(part.count_rows() for part in parts.fragments) * len(parts.schema), path)
        if all(part.physical_schema == parts.fragments[0].physical_schema for part in parts.fragments):
            return parts.read()
        schemas = [parts.schema, *(part.physical_schema for part in parts.fragments)]
        return pq.read_table(path, schema=pa.unify_schemas(schemas, promote_options="permissive"))
    with pq.ParquetFile(path) as file:
        _refuse_large(file.metadata.num_rows * file.metadata.num_columns, path)
        return file.read()


def _refuse_large(cells: int, path: Path) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"has {cells:,} cells, more than the limit of {MAX_CELLS:,}", path)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    return column.cast(pa.string()) if column.type in (pa.large_string(), pa.string_view()) else column
