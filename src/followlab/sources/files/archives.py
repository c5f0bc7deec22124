"""Whether an archive's files also lie unpacked, as when a download is left beside what it held."""

import lzma
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import IO

from followlab.sources.files.kinds import suffix_of

DAMAGED = (zipfile.BadZipFile, tarfile.TarError, EOFError, OSError, zlib.error, lzma.LZMAError)
_BLOCK_BYTES = 1 << 20


class Unpacked:
    """The files of a folder, known by their size and checksum."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._by_size: dict[int, list[Path]] = defaultdict(list)
        for file in files:
            self._by_size[file.stat().st_size].append(file)
        self._checksums = cache(lambda size: {_crc32(file.open("rb")) for file in self._by_size[size]})

    def first_missing(self, archive: Path, matters: Callable[[str], bool]) -> str | None:
        """A member that matters and is not among the files. May raise any of `DAMAGED`."""
        for name, size, checksum in _members(archive, matters):
            if checksum not in self._checksums(size):
                return name
        return None


def _members(path: Path, matters: Callable[[str], bool]) -> Iterator[tuple[str, int, int]]:
    if suffix_of(path.name) == ".zip":
        with path.open("rb") as file, zipfile.ZipFile(file) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir() and matters(entry.filename):
                    yield entry.filename, entry.file_size, entry.CRC
        return
    with path.open("rb") as file, tarfile.open(fileobj=file) as tar:
        for member in tar:
            if member.isfile() and matters(member.name) and (content := tar.extractfile(member)):
                yield member.name, member.size, _crc32(content)


def _crc32(file: IO[bytes]) -> int:
    checksum = 0
    with file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum
