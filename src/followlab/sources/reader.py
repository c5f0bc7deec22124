"""What a format's reader provides, and which of the files under `raw=` are its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath

from followlab.core.errors import InputError
from followlab.core.listing import Listing, list_files
from followlab.core.wording import listed
from followlab.sources.files.kinds import PACKED, plain_kind, suffix_of, uncompressed
from followlab.sources.settings import SourceSettings
from followlab.tracks.schema import Recording


@dataclass(frozen=True)
class InputFile:
    """One piece of parallel work: a file, and the files that must be read with it."""

    name: str  # the path below `raw=`, less its extension unless another file has that name
    path: Path
    companions: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Reader:
    """A source format."""

    patterns: tuple[str, ...]  # lower-case globs for the end of an input file's path
    read: Callable[[InputFile, SourceSettings], Iterable[Recording]]
    how_to_get: str  # ends the message about a missing file
    companions: Callable[[Path], Iterable[Path]] | None = None
    folder_companions: Callable[[Path], list[Path]] | None = None  # those that a folder's input files share
    extras: tuple[str, ...] = ()  # names of files that come with the data and hold no recording
    # From the first lines of a file that it does not take: how that holds recordings, and what to do; or "".
    misnamed: Callable[[list[str]], str] | None = None
    leader_caveat: str = ""  # what to know when following an AV is compared with following a human

    def takes(self, path: Path) -> bool:
        """Whether a file's name is that of an input file."""
        parts = uncompressed(path.absolute().as_posix().lower()).split("/")
        # An open end, as in `*.tfrecord*`, also fits a shard's checksum or its unfinished download.
        other_kind = plain_kind(path.name) or suffix_of(parts[-1]) in PACKED
        return any(
            fnmatchcase("/".join(parts[-pattern.count("/") - 1 :]), pattern)
            for pattern in self.patterns
            if not (other_kind and pattern.endswith("*"))
        )


def find_input_files(raw: Path, reader: Reader, listing: Listing | None = None) -> list[InputFile]:
    """The input files in a folder and below it. A file that the user names is taken whatever its name."""
    if not raw.exists():
        raise InputError(f"{raw} does not exist. {reader.how_to_get}")
    files = (listing or list_files(raw)).files
    taken = {name: path for name, path in files.items() if raw.is_file() or reader.takes(path)}
    if not taken:
        held = f", only {listed(files)}" if files else ""
        unpack = " Unpack archives first." if PACKED & set(map(suffix_of, files)) else ""
        raise InputError(
            f"{raw} holds no file named {' or '.join(reader.patterns)}{held}.{unpack} {reader.how_to_get}"
        )
    for name in taken:
        if (shown := name.encode(errors="replace").decode()) != name:
            raise InputError(
                f"The name of {shown} in {raw} is not UTF-8, so it cannot name a scene. Rename it."
            )
    shared = cache(reader.folder_companions or (lambda folder: []))

    def companions(path: Path) -> tuple[Path, ...]:
        own = reader.companions(path) if reader.companions else ()
        return (*own, *(other for other in shared(path.parent) if other != path))

    names = _short_names(taken)
    return [InputFile(names[name], path, companions(path)) for name, path in taken.items()]


def shortest_first(name: str) -> tuple[int, str]:
    """The order in which copies give way, so that adding `x (1)` or `backup/x` renames nothing of `x`."""
    return len(name), name


def _short_names(files: Iterable[str]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for file in sorted(files, key=shortest_first):
        path = PurePosixPath(uncompressed(file))
        # A shard's number follows its extension (`.tfrecord-00001-of-01000`) and must stay.
        name = (path.with_suffix("") if path.suffix[1:].isalpha() else path).as_posix()
        owners[file if name in owners else name] = file
    return {file: name for name, file in owners.items()}
