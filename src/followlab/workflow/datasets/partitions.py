"""Tables in pieces, which are read lazily and shared between versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow.parquet as pq

from followlab.core.checksum import file_digest
from followlab.core.outputs import PARTITIONS
from followlab.workflow.cache.hashes import stamp
from followlab.workflow.datasets.files import publish, staging
from followlab.workflow.datasets.formats import Json, Parquet

LITTLE_ROWS = 1_000_000  # a pass over fewer takes less time than starting workers


@dataclass(frozen=True)
class Partition:
    """One Parquet file, named after its content."""

    path: Path
    rows: int
    size: int

    @property
    def content_id(self) -> str:
        return self.path.name

    @property
    def intact(self) -> bool:
        return stamp(self.path)[0] == self.size

    def load(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The table, or those of `columns` that it has."""
        with self.path.open("rb") as stream, pq.ParquetFile(stream) as file:
            return file.read(None if columns is None else list(columns)).to_pandas()

    def entry(self) -> dict[str, Any]:
        return {"file": self.path.name, "rows": self.rows, "size": self.size}

    @classmethod
    def from_entry(cls, folder: Path, entry: dict[str, Any]) -> Self:
        return cls(folder / entry["file"], entry["rows"], entry["size"])

    @classmethod
    def write(cls, table: pd.DataFrame, folder: Path) -> Self:
        with staging(folder) as staged:
            Parquet().write(table, staged)
            partition = cls(folder / f"{file_digest(staged)}.parquet", len(table), staged.stat().st_size)
            publish(staged, partition.path)
        return partition


class Partitions(dict[str, Partition]):
    """The partitions of one table, by name."""

    @property
    def little(self) -> bool:
        return sum(partition.rows for partition in self.values()) < LITTLE_ROWS

    def concat(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """All partitions as one table; categorical columns stay so."""
        tables = [partition.load(columns) for partition in self.values()]
        tables = [table for table in tables if len(table)] or tables[:1] or [pd.DataFrame(columns=columns)]
        categorical = {name for table in tables for name in table.select_dtypes("category")}
        return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(categorical, "category"))


class Partitioned(Json):
    """A manifest of partitions, which lie in a folder beside the dataset. A table is saved as one."""

    def write(self, data: Any, path: Path, root: Path | None = None) -> dict[str, Any]:
        assert root is not None
        folder, entries = root.with_name(PARTITIONS).resolve(), {}
        for name, part in data.items():
            if isinstance(part, Partition) and str(part.path.parent.resolve()) != str(folder):
                part = part.load()
            entries[name] = (part if isinstance(part, Partition) else Partition.write(part, folder)).entry()
        super().write(entries, path)
        return {"partitioned": True}

    def read(self, path: Path, about: dict[str, Any]) -> Partitions:
        folder = path.parents[1].with_name(PARTITIONS).resolve()
        entries = super().read(path, about)
        return Partitions({name: Partition.from_entry(folder, entry) for name, entry in entries.items()})

    def intact(self, path: Path) -> bool:
        return not path.exists() or all(partition.intact for partition in self.read(path, {}).values())
