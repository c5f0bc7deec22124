"""The files under `raw=` that are no input file: each is a copy, holds no recording, or stops the run."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from followlab.core.errors import InputError
from followlab.core.listing import is_hidden
from followlab.sources.files import kinds
from followlab.sources.files.archives import DAMAGED, Unpacked
from followlab.sources.reader import Reader, shortest_first
from followlab.sources.tabular.text_layout import head_lines, holds_numbers, open_bytes

READ, REPEAT, PASSED_OVER = "read", "repeat", "passed over"
MOST_REFUSALS = 10
MOST_NUMBERS_IN_SETTINGS = 50  # at the start of a JSON file; one with more holds measurements


class Fate(NamedTuple):
    """What became of a file."""

    outcome: str
    why: str
    remark: bool = False  # whether a run names it, as the user may have meant it to be read


class _Refusal(Exception):
    """What a file that may hold recordings is, and what to do about it."""


def judge_others(files: Mapping[str, Path], used: Collection[Path], reader: Reader) -> dict[str, Fate]:
    """The fate of each of `files` that is not `used`; an error if any may hold recordings of its own."""
    twins = _Twins({name: path for name, path in files.items() if path in used})
    unpacked = Unpacked(files.values())
    fates, refusals = {}, []
    for name, path in files.items():
        if path in used:
            continue
        if kind := kinds.plain_kind(name):
            fates[name] = Fate(PASSED_OVER, kind, remark=kind == kinds.UNFINISHED)
        elif path.name in reader.extras:
            fates[name] = Fate(PASSED_OVER, "comes with the data, and is no recording")
        elif not kinds.surely_a_note(name) and (twin := twins.of(name, path)):
            fates[name] = Fate(REPEAT, f"the same bytes as {twin}", remark=True)
        else:
            try:
                fates[name] = _pass_over(path, unpacked, reader)
            except _Refusal as refusal:
                refusals.append(f"{path} {refusal}, or move it out of the folder.")
    if refusals:
        more = [f"And {len(refusals) - MOST_REFUSALS:,} more."] if len(refusals) > MOST_REFUSALS else []
        first = f"This source reads files named {' or '.join(reader.patterns)}, and would miss recordings."
        raise InputError("\n".join([first, *refusals[:MOST_REFUSALS], *more]))
    return fates


def _pass_over(path: Path, unpacked: Unpacked, reader: Reader) -> Fate:
    suffix, note = kinds.suffix_of(kinds.uncompressed(path.name)), kinds.surely_a_note(path.name)
    if kinds.is_archive(path.name):
        _refuse_unless_unpacked(path, unpacked, reader)
        return Fate(PASSED_OVER, "an archive with no recording that is not also unpacked")
    if suffix in kinds.PACKED:
        raise _Refusal("is an archive or is compressed. Put what it holds in its place")
    if _takes_tables(reader):
        if suffix in kinds.OTHER_TABLES:
            if not note:
                raise _Refusal("is a workbook or a table of another format. Put it there as CSV instead")
        elif (not note and _json_of_numbers(path)) if suffix == ".json" else holds_numbers(path):
            raise _Refusal("holds a table of numbers. Rename it if it is a recording")
    if reader.misnamed and (advice := reader.misnamed(_head(path, suffix))):
        raise _Refusal(advice)
    if note:
        return Fate(PASSED_OVER, "a README, licence or column list")
    return Fate(PASSED_OVER, "no file of this format", remark=True)


def _takes_tables(reader: Reader) -> bool:
    """Such a format's recordings get saved under any name, and as any kind of table."""
    return any(pattern.endswith(tuple(kinds.TEXT_TABLES)) for pattern in reader.patterns)


def _json_of_numbers(path: Path) -> bool:
    return len(re.findall(r"[:\[,]\s*-?\d", "".join(_head(path, ".json")))) > MOST_NUMBERS_IN_SETTINGS


def _head(path: Path, suffix: str) -> list[str]:
    try:
        if suffix not in kinds.PARQUET:
            return head_lines(path)
        with path.open("rb") as file:
            return [" ".join(pq.read_schema(file).names)]
    except (pa.ArrowException, OSError) as error:
        raise _Refusal("is cut off or damaged. Mend it") from error


def _refuse_unless_unpacked(path: Path, unpacked: Unpacked, reader: Reader) -> None:
    try:
        missing = unpacked.first_missing(path, partial(_may_hold_recordings, reader=reader))
    except DAMAGED as error:
        raise _Refusal("is a cut or damaged archive. Download it again") from error
    if missing:
        raise _Refusal(f"is an archive, and its {missing} is not in the folder. Unpack it")


def _may_hold_recordings(name: str, reader: Reader) -> bool:
    if any(map(is_hidden, PurePosixPath(name).parts)) or kinds.surely_a_note(name):
        return False
    packed = kinds.suffix_of(kinds.uncompressed(name)) in kinds.PACKED
    return reader.takes(Path(name)) or packed or (_takes_tables(reader) and not kinds.plain_kind(name))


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
    try:
        with open_bytes(path) as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        raise InputError(f"{path}: the file is cut off or damaged ({error}).") from None
