"""Tables as Parquet files that carry the format version."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from followlab.core.formats import check_format
from followlab.workflow.datasets.files import FORMAT_VERSION

if TYPE_CHECKING:
    import pandas as pd

VERSION_KEY = b"followlab_format_version"


def without_index(table: pd.DataFrame) -> pd.DataFrame:
    """A named index becomes columns; any other is dropped."""
    return table.reset_index(drop=all(name is None for name in table.index.names))


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = pa.Table.from_pandas(without_index(table), preserve_index=False)
    metadata = arrow.schema.metadata | {VERSION_KEY: str(FORMAT_VERSION)}
    # Measurements seldom repeat, so a dictionary of floats would only triple the time.
    repeating = [field.name for field in arrow.schema if not pa.types.is_floating(field.type)]
    pq.write_table(
        arrow.replace_schema_metadata(metadata), path, use_dictionary=repeating, write_statistics=False
    )


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        check_format((file.schema_arrow.metadata or {}).get(VERSION_KEY, b"").decode(), FORMAT_VERSION, path)
        return file.read(None if columns is None else list(columns)).to_pandas()
