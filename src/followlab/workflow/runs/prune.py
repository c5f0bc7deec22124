"""Finds the stored versions that no kept run needs, and deletes what followlab wrote of them."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from followlab.core.outputs import ABOUT, HASHES, LOCK, RUNS, VERSION, is_partition, is_version
from followlab.core.paths import delete_file, files_in, is_remote, matching
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.cache.tasks import results_in
from followlab.workflow.datasets.contents import recorded_digest, written_in
from followlab.workflow.datasets.files import is_unfinished, read_record
from followlab.workflow.datasets.partitions import Partitioned
from followlab.workflow.datasets.versioned import versions_in
from followlab.workflow.runs.records import Records, RunRecord

_RECORD = re.compile(
    rf"{RUNS}/[^/]+/({LOCK}(/\d+)?|{HASHES}|{VERSION.pattern}\.json|nodes/[^/]+/(last|[0-9a-f]{{64}})\.json)"
)


def unneeded(names: list[Records], keep: int, pinned: Collection[str] = ()) -> dict[Path, list[Path]]:
    """What may go if each name keeps its last `keep` complete runs, and the runs with the `pinned` ids.

    Each version, partition or left-over comes with the files that followlab wrote there. The newest version
    of every dataset stays, and so does one that was edited, and whatever any run was given as raw data.
    """
    needed: set[Path] = set()
    raw: set[PurePosixPath] = set()
    datasets: set[Path] = set()
    for records in names:
        runs = [records.run(run_id) for run_id in records.run_ids()]
        raw |= {_plain(run.raw_path) for run in runs}
        datasets |= {records.out / entry["path"] for run in runs for entry in run.datasets.values()}
        kept = [run for run in runs if run.status == "complete"][-keep:]
        kept += [run for run in runs if run.id in pinned]
        needed |= _needed_by(kept, records)
        # What `load` gives; a killed run may have left a newer version that no record names.
        last_used = {name: entry for run in runs for name, entry in run.datasets.items()}
        needed |= {records.out / entry["path"] / entry["version"] for entry in last_used.values()}
    tops = [top for r in names for top in [*matching(r.out, f"0[2-8]_*/{r.name}"), r.folder]]
    stored = [path for top in tops for path in _stored(top)]
    versions = set(filter(is_version, stored))
    needed |= {root / versions_in(root)[0] for root in {version.parent for version in versions}}
    needed |= {version for version in versions if version.parent not in datasets}  # a user's copies
    needed |= set(filter(_was_edited, versions - needed))
    needed |= {file for version in needed & versions for file in _partitions_of(version)}

    # A folder of raw data that holds all the outputs does not make them raw data.
    raw = {path for path in raw if not any(_plain(records.out).is_relative_to(path) for records in names)}
    around_raw = {folder for path in raw for folder in (path, *path.parents)}
    spared = {_plain(path.resolve()) for path in needed} | around_raw
    found = {
        path: _own_files(path)
        for path in stored
        if (real := _plain(path.resolve())) not in spared and raw.isdisjoint(real.parents)
    }
    return {path: files for path, files in found.items() if files or not files_in(path)}


def delete(path: Path, files: list[Path]) -> None:
    """Delete `files`, and those folders at or below `path` that followlab made and that are then empty."""
    # Without its about.json a folder is no version, so an interruption leaves no half of one.
    for file in sorted(files, key=lambda file: file.name != ABOUT):
        delete_file(file)
    if is_remote(path):  # it has no empty folders, and there `rmdir` would delete a full one
        return
    folders = {path, path / path.parent.name}
    folders |= {folder for file in files for folder in file.parents if folder.is_relative_to(path)}
    if is_unfinished(path):
        folders |= set(path.rglob("*/"))
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _needed_by(runs: list[RunRecord], records: Records) -> set[Path]:
    needed = {
        records.out / entry["path"] / entry["version"] for run in runs for entry in run.datasets.values()
    }
    tasks = {task for run in runs for node in run.nodes.values() for task in node.tasks}
    tasks |= {task for entry in records.cache.all_last() for task in entry.tasks}
    for entry in (records.partitions / f"{task}.json" for task in tasks):
        if entry.exists():
            needed |= {entry, *(part.path for result in results_in(entry) for part in result.values())}
    return needed


def _stored(top: Path) -> Iterator[Path]:
    """The versions, the partitions, and what an interrupted run left."""
    for path in sorted(top.iterdir()) if top.is_dir() else ():
        if path.is_symlink():
            continue
        uploaded_in_part = is_remote(path) and VERSION.fullmatch(path.name)
        if is_unfinished(path) or is_partition(path) or uploaded_in_part or is_version(path):
            yield path
        else:
            yield from _stored(path)


def _plain(path: object) -> PurePosixPath:
    """A path or URL that compares by its text alone."""
    return PurePosixPath(str(path).replace(os.sep, "/"))


def _was_edited(version: Path) -> bool:
    """An output that the user has worked on is theirs; so is one that cannot be told from their files."""
    files = written_in(version)
    return files is None or recorded_digest(version) not in (None, Hashes().together(files))


def _own_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if path.parent.parent.name == RUNS and is_unfinished(path):  # the whole store of a repeated run
        records = [file for name, file in files_in(path).items() if _RECORD.fullmatch(name)]
        return records + [file for inner in _stored(path) for file in _own_files(inner)]
    return [*(written_in(path) or {}).values(), *filter(is_unfinished, path.iterdir())]


def _partitions_of(version: Path) -> list[Path]:
    manifest = version / version.parent.name
    if not (read_record(version / ABOUT).get("partitioned") and manifest.exists()):
        return []
    return [partition.path for partition in Partitioned().read(manifest, {}).values()]
