"""Which files of a stored version followlab wrote. Users save files of their own among them."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from followlab.core.outputs import ABOUT, LAYER, RUNS
from followlab.core.paths import files_in, is_remote, local_copies
from followlab.workflow.cache.hashes import Hashes, digest_of, visible
from followlab.workflow.datasets.files import read_record, write_record

MANIFEST = ".files.json"  # beside a dataset that is a folder; hidden, so no part of the version's digest
MOST_FILES_FOR_PAIRS = 60  # trying every pair of files takes the cube of their number


def write_manifest(version: Path, names: Iterable[str]) -> None:
    write_record(version / MANIFEST, {"files": sorted(names)})


def written_in(version: Path) -> dict[str, Path] | None:
    """The files that followlab wrote and that are still there, by relative name; None if it is unknown."""
    data, present = version.parent.name, files_in(version)
    if MANIFEST in present:
        inner = read_record(version / MANIFEST)["files"]
        names = [MANIFEST, *(Path(data, name).as_posix() for name in inner)]
    elif data in present or not (version / data).is_dir():
        names = [data]
    elif not (names := _names_by_digest(version)):
        return None
    return {name: present[name] for name in sorted({ABOUT, *names}) if name in present}


def contents(version: Path) -> dict[str, Path]:
    """The files that make up a version. Where nothing tells a user's apart, all in the dataset's folder."""
    written = written_in(version)
    return visible(_candidates(version) if written is None else written)


def copy_contents(version: Path, target: Path) -> None:
    """Copy a version, without the user's files, to the local folder `target`."""
    name, files = version.parent.name, contents(version)
    target.mkdir(parents=True, exist_ok=True)
    if (version / name).is_dir() or (version / MANIFEST).exists():
        (target / name).mkdir(exist_ok=True)
        write_manifest(target, [inner.removeprefix(f"{name}/") for inner in files if inner != ABOUT])
    with local_copies(files.values()) as copies:
        for inner, file in zip(files, copies, strict=True):
            (target / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, target / inner)


def recorded_digest(version: Path) -> str | None:
    """The version's digest in the record of the run that wrote it."""
    for folder in version.parents:
        out = folder.parent.parent
        record = out / RUNS / folder.name / f"{version.name}.json"
        if LAYER.fullmatch(folder.parent.name) and record.exists():
            for entry in read_record(record)["datasets"].values():
                if (out / entry["path"] / entry["version"]).resolve() == version.resolve():
                    return entry["digest"]
    return None


def _candidates(version: Path) -> dict[str, Path]:
    inside = f"{version.parent.name}/"
    return {n: file for n, file in files_in(version).items() if n == ABOUT or n.startswith(inside)}


def _names_by_digest(version: Path) -> list[str]:
    """For a folder with no manifest: the choice among its files that has the recorded digest, if any."""
    if (recorded := recorded_digest(version)) is None:
        return []
    files, hashes = visible(_candidates(version)), Hashes()
    digests = {name: hashes.file(file) for name, file in files.items()}
    for added in _likely_additions(files):
        own = {name: digest for name, digest in digests.items() if name not in added}
        if digest_of(own) == recorded:
            return list(own)
    return []


def _likely_additions(files: dict[str, Path]) -> Iterator[set[str]]:
    """None; the files that came last, by either clock; any one or two, since a copy resets the clocks."""
    yield set()
    for clock in () if any(map(is_remote, files.values())) else ("st_ctime_ns", "st_mtime_ns"):
        newest = sorted(files, key=lambda name: -getattr(files[name].stat(), clock))
        yield from (set(newest[:count]) for count in range(1, len(files)))
    for count in (1, 2) if len(files) <= MOST_FILES_FOR_PAIRS else (1,):
        yield from map(set, combinations(files, count))
