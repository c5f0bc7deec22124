"""The files under `raw=` that are no unit: each is a copy, holds no recording, or stops the run."""

import hashlib
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from followlab.core.errors import InputError
from followlab.core.listing import is_hidden
from followlab.sources import file_kinds as kinds
from followlab.sources.reader import Reader, shortest_first
from followlab.sources.text_layout import head_lines, holds_numbers, open_bytes

READ, REPEAT, PASSED_OVER = "read", "repeat", "passed over"
MOST_REFUSALS = 10
MOST_NUMBERS_IN_SETTINGS = 50  # at the start of a JSON file; one with more holds measurements
_BLOCK_BYTES = 1 << 20
# SUMO writes floating-car data as a table too, and much else that is no recording.
_FLOATING_CAR_COLUMN = "vehicle_x"


class Fate(NamedTuple):
    """What became of a file."""

    outcome: str
    why: str


class _Refusal(Exception):
    """What a file that may hold recordings is, and what to do about it."""


def judge_others(files: Mapping[str, Path], used: Collection[Path], reader: Reader) -> dict[str, Fate]:
    """The fate of each of `files` that is not `used`; an error if any may hold recordings of its own."""
    twins = _Twins({name: path for name, path in files.items() if path in used})
    fates, refusals = {}, []
    for name, path in files.items():
        if path in used:
            continue
        if kind := kinds.plain_kind(name):
            fates[name] = Fate(PASSED_OVER, kind)
        elif twin := twins.of(name, path):
            fates[name] = Fate(REPEAT, f"the same bytes as {twin}")
        else:
            try:
                fates[name] = Fate(PASSED_OVER, _why_harmless(path, files.values(), reader))
            except _Refusal as refusal:
                refusals.append(f"{path} {refusal}, or move it out of the folder.")
    if refusals:
        more = [f"And {len(refusals) - MOST_REFUSALS:,} more."] if len(refusals) > MOST_REFUSALS else []
        first = f"This source reads files named {' or '.join(reader.patterns)}, and would miss recordings."
        raise InputError("\n".join([first, *refusals[:MOST_REFUSALS], *more]))
    return fates


def _why_harmless(path: Path, files: Collection[Path], reader: Reader) -> str:
    suffix = kinds.suffix_of(kinds.uncompressed(path.name))
    if kinds.suffix_of(path.name) == ".zip":
        _refuse_unless_unpacked(path, files, reader)
        return "an archive with no recording that is not also unpacked"
    if suffix in kinds.PACKED:
        raise _Refusal("is an archive or is compressed. Put what it holds in its place")
    if _takes_tables(reader) and suffix in kinds.OTHER_TABLES:
        if not kinds.surely_a_note(path.name):
            raise _Refusal("is a workbook or a table of another format. Put it there as CSV instead")
    elif _takes_tables(reader) and (holds_numbers(path) or (suffix == ".json" and _json_of_numbers(path))):
        raise _Refusal("holds a table of numbers. Rename it if it is a recording")
    elif "*.xml" in reader.patterns and _FLOATING_CAR_COLUMN in _header(path, suffix):
        raise _Refusal("holds floating-car data as a table. Let SUMO write it as XML instead")
    return "no file of this format"


def _takes_tables(reader: Reader) -> bool:
    """Such a format's recordings get saved under any name, and as any kind of table."""
    return any(pattern.endswith(tuple(kinds.TEXT_TABLES)) for pattern in reader.patterns)


def _json_of_numbers(path: Path) -> bool:
    return len(re.findall(r"[:\[,]\s*-?\d", "".join(head_lines(path)))) > MOST_NUMBERS_IN_SETTINGS


def _header(path: Path, suffix: str) -> str:
    try:
        return " ".join(pq.read_schema(path).names if suffix in kinds.PARQUET else head_lines(path)[:1])
    except (pa.ArrowException, OSError) as error:
        raise _Refusal("is cut off or damaged. Mend it") from error


def _refuse_unless_unpacked(path: Path, files: Collection[Path], reader: Reader) -> None:
    """A download is often left beside what was unpacked from it."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
    except zipfile.BadZipFile as error:
        raise _Refusal("is a cut or damaged archive. Download it again") from error
    by_size = defaultdict(list)
    for file in files:
        by_size[file.stat().st_size].append(file)
    checksum = cache(_crc32)
    for member in members:
        name = member.filename
        if _may_hold_recordings(name, reader) and member.CRC not in map(checksum, by_size[member.file_size]):
            raise _Refusal(f"is an archive, and its {name} is not in the folder. Unpack it")


def _may_hold_recordings(name: str, reader: Reader) -> bool:
    if any(map(is_hidden, PurePosixPath(name).parts)) or kinds.surely_a_note(name):
        return False
    packed = kinds.suffix_of(kinds.uncompressed(name)) in kinds.PACKED
    return reader.takes(Path(name)) or packed or (_takes_tables(reader) and not kinds.plain_kind(name))


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            checksum = zlib.crc32(block, checksum)
    return checksum


class _Twins:
    """Finds the used file of which another is a copy, such as `01_tracks (1).csv`."""

    def __init__(self, used: Mapping[str, Path]) -> None:
        self._used, self._digest = used, cache(_content_digest)
        self._alike: dict[int | str, list[str]] = defaultdict(list)
        for name in sorted(used, key=shortest_first):
            for key in (used[name].stat().st_size, kinds.uncompressed(name)):
                self._alike[key].append(name)

    def of(self, name: str, path: Path) -> str | None:
        alike = self._alike[path.stat().st_size] + self._alike[kinds.uncompressed(name)]
        return next((other for other in alike if self._digest(self._used[other]) == self._digest(path)), None)


def _content_digest(path: Path) -> bytes:
    digest = hashlib.sha256()
    try:
        with open_bytes(path) as stream:
            for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: the file is cut off or damaged ({error}).") from None
    return digest.digest()
