"""A parallel map that redoes only the items whose inputs changed."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from followlab.core.errors import InputError
from followlab.core.paths import delete_file
from followlab.parallel.tasks import parallel_map
from followlab.workflow.cache.fingerprint import Fingerprint
from followlab.workflow.cache.hashes import Hashes, digest_of, stamp
from followlab.workflow.datasets.files import read_record, write_record
from followlab.workflow.datasets.partitions import Partition, Partitions


@dataclass
class TaskCache:
    """Where the node at work keeps its partitions, and what it has used there."""

    folder: Path
    hashes: Hashes = field(default_factory=Hashes)
    code: str = ""
    reuse: bool = False
    tasks: list[str] = field(default_factory=list)
    made: list[Path] = field(default_factory=list)
    files: dict[Path, str] = field(default_factory=dict)

    def forget_new_tasks(self) -> None:
        for entry in self.made:
            delete_file(entry)


current: ContextVar[TaskCache | None] = ContextVar("task_cache", default=None)


def map_partitions(
    function: Callable[[Any], Any], items: Mapping[str, Any], label: str = "", *, little: bool = False
) -> dict[str, Partitions]:
    """Apply `function` to every item in parallel, and gather its tables by their names.

    `function` returns a dict of tables, or yields several. Workers write these themselves. An item's
    tables are reused if the code, the function's bound arguments and the item (files by content) match.
    """
    cache = current.get() or _temporary_cache()
    shared = digest_of([cache.code, Fingerprint(cache.hashes)(function)])
    entries, waiting = {}, []
    for name, item in items.items():
        describe = Fingerprint(cache.hashes)
        key = digest_of([shared, name, describe(item)])
        entries[name] = entry = cache.folder / f"{key}.json"
        cache.tasks.append(key)
        cache.files |= describe.files
        if not (cache.reuse and _is_done(entry)):
            cache.made.append(entry)
            waiting.append((item, entry, {path: stamp(path) for path in describe.files}))
    parallel_map(partial(_make, function), waiting, label, little=little)

    tables: dict[str, Partitions] = {}
    for name, entry in entries.items():
        for number, result in enumerate(results_in(entry), 1):
            for table, partition in result.items():
                tables.setdefault(table, Partitions())[f"{name}#{number}" if number > 1 else name] = partition
    return tables


def results_in(entry: Path) -> list[dict[str, Partition]]:
    results = read_record(entry)["results"]
    return [{name: Partition.from_entry(entry.parent, part) for name, part in r.items()} for r in results]


def _is_done(entry: Path) -> bool:
    return entry.exists() and all(part.intact for result in results_in(entry) for part in result.values())


def _make(function: Callable[[Any], Any], task: tuple[Any, Path, dict[Path, list[Any]]]) -> None:
    item, entry, stamps = task
    made = function(item)
    results = []
    for result in [made] if isinstance(made, Mapping) else made:
        results.append({name: Partition.write(table, entry.parent).entry() for name, table in result.items()})
        del result  # before the next is made
    for path, before in stamps.items():
        # Not the change time, which may differ between the machines that share a file.
        if stamp(path, fresh=True)[:2] != before[:2]:
            raise InputError(f"{path} changed while it was being read. Run again once it is complete.")
    write_record(entry, {"results": results})


def _temporary_cache() -> TaskCache:
    folder = tempfile.mkdtemp(prefix="followlab-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return TaskCache(Path(folder))
