"""Finds the stored versions that no kept run needs."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from followlab.storage.datasets import PARTITIONS, Partitioned
from followlab.storage.files import UNFINISHED, files_in, read_record, scratch
from followlab.storage.partitions import results_in
from followlab.storage.records import Records, RunRecord
from followlab.storage.versions import ABOUT, VERSION, versions_in

CONTENT_NAME = "[0-9a-f]" * 64 + ".*"


def unneeded(names: list[Records], keep: int, pinned: Collection[str] = ()) -> list[Path]:
    """What may go if each name keeps its last `keep` complete runs, and the runs with the `pinned` ids.

    The newest version of every dataset stays, and so does whatever any run was given as raw data.
    """
    needed: set[Path] = set()
    raw: set[Path] = set()
    for records in names:
        runs = [records.run(run_id) for run_id in records.run_ids()]
        raw |= {Path(run.raw_path) for run in runs}
        kept = [run for run in runs if run.status == "complete"][-keep:]
        kept += [run for run in runs if run.id in pinned]
        needed |= _needed_by(kept, records)
    stored = [path for records in names for path in _stored(records)]
    versions = [path for path in stored if VERSION.fullmatch(path.name)]
    needed |= {root / versions_in(root)[0] for root in {version.parent for version in versions}}
    needed |= {file for version in needed & set(versions) for file in _partitions_of(version)}

    # A folder of raw data that holds all the outputs does not make them raw data.
    raw = {path for path in raw if not any(records.out.is_relative_to(path) for records in names)}
    around_raw = {folder for path in raw for folder in (path, *path.parents)}
    needed = {path.resolve() for path in needed}
    return [
        path
        for path in stored
        if (real := path.resolve()) not in needed and real not in around_raw and raw.isdisjoint(real.parents)
    ]


def delete(path: Path) -> None:
    """A version is hidden first, so that an interruption leaves no half of it."""
    with scratch(path.parent) as hidden:
        path.replace(hidden)


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (files_in(path).values() if path.is_dir() else [path]))


def _needed_by(runs: list[RunRecord], records: Records) -> set[Path]:
    needed = {
        records.out / entry["path"] / entry["version"] for run in runs for entry in run.datasets.values()
    }
    tasks = {task for run in runs for node in run.nodes.values() for task in node.tasks}
    tasks |= {task for receipt in records.last_receipts() for task in receipt.tasks}
    for receipt in (records.partitions / f"{task}.json" for task in tasks):
        if receipt.exists():
            needed |= {receipt, *(part.path for result in results_in(receipt) for part in result.values())}
    return needed


def _stored(records: Records) -> Iterator[Path]:
    """Only what followlab itself wrote: versions, partitions, and what an interrupted run left."""
    for top in [*records.out.glob(f"0[2-8]_*/{records.name}"), records.folder]:
        for folder, inner, files in os.walk(top):
            for name in sorted(inner + files):
                path = Path(folder, name)
                if (
                    name.startswith(UNFINISHED)
                    or (VERSION.fullmatch(name) and (path / ABOUT).exists())
                    or (path.parent.name == PARTITIONS and path.match(CONTENT_NAME))
                ):
                    yield path
            inner[:] = sorted(n for n in inner if not n.startswith(UNFINISHED) and not VERSION.fullmatch(n))


def _partitions_of(version: Path) -> list[Path]:
    if not read_record(version / ABOUT).get("partitioned"):
        return []
    dataset = Partitioned(version.parent.as_posix())
    return [partition.path for partition in dataset.read(dataset.path(version.name), {}).values()]
