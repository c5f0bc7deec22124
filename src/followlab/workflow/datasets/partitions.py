"""Tables in pieces, read lazily, and a map that redoes only the pieces whose inputs changed."""

from __future__ import annotations

import atexit
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from followlab.core.checksum import file_digest
from followlab.core.errors import InputError
from followlab.parallel.tasks import parallel_map
from followlab.workflow.cache.fingerprint import Fingerprint
from followlab.workflow.cache.hashes import Hashes, digest_of, stamp
from followlab.workflow.datasets.files import read_record, scratch, write_record
from followlab.workflow.datasets.parquet import read_parquet, write_parquet

if TYPE_CHECKING:
    import pandas as pd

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
        return read_parquet(self.path, columns)

    def entry(self) -> dict[str, Any]:
        return {"file": self.path.name, "rows": self.rows, "size": self.size}

    @classmethod
    def from_entry(cls, folder: Path, entry: dict[str, Any]) -> Partition:
        return cls(folder / entry["file"], entry["rows"], entry["size"])

    @classmethod
    def write(cls, table: pd.DataFrame, folder: Path) -> Partition:
        with scratch(folder) as unfinished:
            write_parquet(table, unfinished)
            path = unfinished.replace(folder / f"{file_digest(unfinished)}.parquet")
        return cls(path, len(table), path.stat().st_size)


class Partitions(dict[str, Partition]):
    """The partitions of one table, by name."""

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame]) -> Partitions:
        folder = _current_store().folder
        return cls({name: Partition.write(table, folder) for name, table in tables.items()})

    @property
    def little(self) -> bool:
        return sum(partition.rows for partition in self.values()) < LITTLE_ROWS

    def concat(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """All partitions as one table; categorical columns stay so."""
        import pandas as pd

        tables = [partition.load(columns) for partition in self.values()]
        tables = [table for table in tables if len(table)] or tables[:1] or [pd.DataFrame(columns=columns)]
        categorical = {name for table in tables for name in table.select_dtypes("category")}
        return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(categorical, "category"))


@dataclass
class PartitionStore:
    """Where the node at work keeps its partitions, and what it has used there."""

    folder: Path
    hashes: Hashes = field(default_factory=Hashes)
    code: str = ""
    reuse: bool = False
    tasks: list[str] = field(default_factory=list)
    made: list[Path] = field(default_factory=list)
    files: dict[Path, str] = field(default_factory=dict)

    def forget_new_tasks(self) -> None:
        for receipt in self.made:
            receipt.unlink(missing_ok=True)


store: ContextVar[PartitionStore | None] = ContextVar("store", default=None)


def map_partitions(
    function: Callable[[Any], Any], items: Mapping[str, Any], label: str = "", *, little: bool = False
) -> dict[str, Partitions]:
    """Apply `function` to every item in parallel, and gather its tables by their names.

    `function` returns a dict of tables, or yields several. Workers write these themselves. An item's
    tables are reused if the code, the function's bound arguments and the item (files by content) match.
    """
    place = _current_store()
    shared = digest_of([place.code, Fingerprint(place.hashes)(function)])
    receipts, waiting = {}, []
    for name, item in items.items():
        describe = Fingerprint(place.hashes)
        key = digest_of([shared, name, describe(item)])
        receipts[name] = receipt = place.folder / f"{key}.json"
        place.tasks.append(key)
        place.files |= describe.files
        if not (place.reuse and _is_done(receipt)):
            place.made.append(receipt)
            waiting.append((item, receipt, {path: stamp(path) for path in describe.files}))
    parallel_map(partial(_make, function), waiting, label, little=little)

    tables: dict[str, Partitions] = {}
    for name, receipt in receipts.items():
        results = results_in(receipt)
        for number, result in enumerate(results, 1):
            for table, partition in result.items():
                tables.setdefault(table, Partitions())[f"{name}#{number}" if number > 1 else name] = partition
    return tables


def results_in(receipt: Path) -> list[dict[str, Partition]]:
    results = read_record(receipt)["results"]
    return [{name: Partition.from_entry(receipt.parent, entry) for name, entry in r.items()} for r in results]


def _is_done(receipt: Path) -> bool:
    return receipt.exists() and all(part.intact for result in results_in(receipt) for part in result.values())


def _make(function: Callable[[Any], Any], task: tuple[Any, Path, dict[Path, list[int]]]) -> None:
    item, receipt, stamps = task
    made = function(item)
    results = []
    for result in [made] if isinstance(made, Mapping) else made:
        results.append(
            {name: Partition.write(table, receipt.parent).entry() for name, table in result.items()}
        )
        del result  # before the next is made
    for path, before in stamps.items():
        # Only size and modification time: the change time of a shared file may differ between machines.
        if stamp(path)[:2] != before[:2]:
            raise InputError(f"{path} changed while it was being read. Run again once it is complete.")
    write_record(receipt, {"results": results})


def _current_store() -> PartitionStore:
    if (place := store.get()) is None:
        folder = tempfile.mkdtemp(prefix="followlab-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return PartitionStore(Path(folder))
    return place
