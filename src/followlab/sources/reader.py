"""What a format's reader provides, and how its files are found under `raw=`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from followlab.core.errors import InputError
from followlab.sources.settings import SourceSettings

if TYPE_CHECKING:
    from followlab.tracks.schema import Recording


@dataclass(frozen=True)
class Unit:
    """One piece of parallel work: a file, and the files that must be read with it."""

    name: str  # the path below `raw=`, less its extension
    path: Path
    companions: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Reader:
    """A source format."""

    patterns: tuple[str, ...]  # lower-case globs for the end of a unit's path
    read: Callable[[Unit, SourceSettings], Iterable["Recording"]]
    how_to_get: str  # ends the message about a missing file
    companions: Callable[[Path], Iterable[Path]] | None = None


def find_units(raw: Path, reader: Reader) -> list[Unit]:
    """The units in a folder and its sub-folders. A file that the user names is taken whatever its name."""
    if raw.is_file():
        root, paths = raw.parent, [raw]
    elif raw.is_dir():
        root = raw
        paths = [path for path in sorted(raw.rglob("*")) if _matches(path, raw, reader.patterns)]
    else:
        raise InputError(f"{raw} does not exist. {reader.how_to_get}")
    if not paths:
        raise InputError(f"{raw} holds no file named {' or '.join(reader.patterns)}. {reader.how_to_get}")

    units: dict[str, Unit] = {}
    for path in paths:
        name = _unit_name(path.relative_to(root))
        if name in units:
            raise InputError(
                f"{units[name].path} and {path} look like two copies of one recording, which would count "
                "every driver twice. Remove or rename one, or name a single file with raw=."
            )
        units[name] = Unit(name, path, tuple(reader.companions(path)) if reader.companions else ())
    return list(units.values())


def _matches(path: Path, root: Path, patterns: tuple[str, ...]) -> bool:
    hidden = any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)
    name = path.absolute().as_posix().lower().removesuffix(".gz")
    depths = [(pattern, pattern.count("/") + 1) for pattern in patterns]
    named = any(fnmatchcase("/".join(name.split("/")[-depth:]), pattern) for pattern, depth in depths)
    return named and not hidden and path.is_file()


def _unit_name(path: Path) -> str:
    if path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    # A shard's number follows its extension (`.tfrecord-00001-of-01000`) and must stay.
    return (path.with_suffix("") if path.suffix[1:].isalpha() else path).as_posix()
