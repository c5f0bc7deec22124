"""Where the table lies in a delimited text file: its separator, header and first data line."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from followlab.core.errors import InputError
from followlab.core.paths import is_remote
from followlab.sources.files.kinds import COMPRESSION

WHITESPACE = " "  # stands for any run of spaces and tabs
SEPARATORS = (",", ";", "\t", "|", WHITESPACE)
HEAD_BYTES = 1 << 17
HEAD_LINES = 100
_NUMBER = re.compile(r"\s*[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Layout:
    """A text table's shape. `names` has one entry per cell of a data row."""

    path: Path
    separator: str
    names: list[str]
    skipped_lines: int
    preamble: list[list[str]]

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each data row with its line number. Slow, so only used to say where a fault lies."""
        with io.TextIOWrapper(open_bytes(self.path), "utf-8-sig", errors="replace") as text:
            lines = (line for number, line in enumerate(text) if number >= self.skipped_lines)
            if self.separator == WHITESPACE:
                yield from enumerate(map(str.split, lines), self.skipped_lines + 1)
                return
            reader = csv.reader(lines, delimiter=self.separator)
            for cells in reader:
                yield self.skipped_lines + reader.line_num, cells

    def place(self, row: int) -> str:
        """The line of the `row`th full row, counted from 0."""
        lines = (line for line, cells in self.records() if len(cells) == len(self.names))
        return next((f"line {line}" for index, line in enumerate(lines) if index == row), f"row {row + 1}")

    def holds_a_row(self, cell: str) -> bool:
        """Whether an open quote has drawn a further row into this cell."""
        return any(line.count(self.separator) >= len(self.names) - 1 for line in cell.splitlines()[1:])

    def check_widths(self) -> None:
        """Refuse the first row that has too few or too many cells, or that has run into the next."""
        for line, cells in self.records():
            if cells and self.holds_a_row(cells[-1]):
                start = line - cells[-1].rstrip("\n").count("\n")
                raise InputError(f"{self.path}, line {start}: a quote opens here and is not closed.")
            if len(cells) != len(self.names) and not is_blank(cells):
                raise InputError(
                    f"{self.path}, line {line}: {len(cells)} cells where the table has {len(self.names)}, "
                    f"starting {cells[0][:40]!r}. The file is cut off, or this line is no part of the table."
                )


def open_bytes(path: Path) -> pa.NativeFile:
    """The file's bytes, decompressed if its suffix says so."""
    file = path.open("rb") if is_remote(path) else pa.OSFile(os.fsencode(path))
    return pa.input_stream(file, compression=COMPRESSION.get(path.suffix.lower()))


def head_lines(path: Path) -> list[str]:
    """The lines among which a header may be."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES).decode("utf-8-sig", errors="replace")
    return re.split(r"\r\n|\r|\n", head)[:HEAD_LINES]


def holds_numbers(path: Path, expected: Collection[str] = ()) -> bool:
    """Whether a file may be a table of measurements, and so is no mere note.

    It may if half its lines hold three numbers, if numbers lie under half the `expected` column names, or if
    it cannot be read.
    """
    keys = set(map(column_key, expected))
    try:
        # Without its zero bytes, UTF-16 shows its digits too.
        lines = [line for raw in head_lines(path) if (line := raw.replace("\0", "").strip())]
        tables = [[_split(line, separator) for line in lines] for separator in SEPARATORS]
    except (OSError, csv.Error):
        return True
    firsts = ({column_key(cells[0]) for cells in rows if cells} for rows in tables)
    if any(len(keys & listed) > max(1, len(keys) / 2) for listed in firsts):
        return False  # a list of the columns, whose numbers describe them
    for rows in tables:
        numbers = [sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) for cells in rows]
        if rows and sum(count >= 3 for count in numbers) >= len(rows) / 2:
            return True
        for header, below, count in zip(rows, rows[1:], numbers[1:], strict=False):
            named = len(keys.intersection(map(column_key, header)))
            if count and len(header) == len(below) > 1 and named >= len(keys) / 2 > 0:
                return True
    return False


def column_key(name: str) -> str:
    """What two spellings of one column name share: `Vehicle ID` and `vehicle_id` have one key."""
    return re.sub(r"[\s_\"]+", "", name.casefold())


def is_blank(cells: Sequence[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def missing_columns(path: Path, missing: Collection[str], found: Sequence[str]) -> InputError:
    """The error for a table that lacks columns."""
    listed = ", ".join(name.strip()[:40] for name in found[:40] if name.strip())
    return InputError(f"{path}: no column named {', '.join(missing)}. Its columns are: {listed}.")


def find_layout(
    path: Path, required: Collection[str], headerless: Mapping[int, Sequence[str]] | None = None
) -> Layout:
    """Find the header: the first line that holds every required name, under any separator.

    `headerless` gives the names of files without a header, by their number of columns.
    """
    lines = head_lines(path)
    if is_blank(lines):
        raise InputError(f"{path}: the file is empty.")
    closest: tuple[list[str], list[str]] = (list(required), [])
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            cells = _split(line, separator)
            keys = set(map(column_key, cells))
            missing = [name for name in required if column_key(name) not in keys]
            if not missing and _is_header(cells, len(required)):
                return _layout(path, separator, cells, lines, number + 1)
            names = (headerless or {}).get(len(_without_padding(cells)))
            if names and not closest[1] and re.fullmatch(r"[-+\d\s.,;|eE\"]+", line):
                return _layout(path, separator, list(names), lines, number)
            if len(missing) < len(closest[0]):
                closest = (missing, cells)
    if closest[1]:
        raise missing_columns(path, *closest)
    start = "\n".join(lines)[:60]
    widths = f", nor a row of {' or '.join(map(str, headerless))} numbers" if headerless else ""
    raise InputError(
        f"{path}: none of the first {HEAD_LINES} lines is a header with {', '.join(required)}{widths}. "
        f"The file must be a table in UTF-8 text; it starts {start!r}."
    )


def _is_header(cells: list[str], names_matched: int) -> bool:
    """One or two names can also occur in a title, such as `Time: 08:00` or `Time series of day 2`."""
    return len(cells) > 1 and (names_matched > 2 or not any(cell.strip()[:1].isdigit() for cell in cells))


def _split(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        return line.split()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _without_padding(cells: list[str]) -> list[str]:
    filled = [index for index, cell in enumerate(cells) if cell.strip()]
    return cells[: filled[-1] + 1] if filled else []


def _layout(path: Path, separator: str, header: list[str], lines: list[str], skipped: int) -> Layout:
    rows = [_split(line, separator) for line in lines]
    first = next((cells for cells in rows[skipped:] if not is_blank(cells)), None)
    if first is None:
        raise InputError(f"{path}: the table has a header but no rows.")
    # Exports may end the header with a separator and not the rows, or the other way round.
    names = _without_padding(header)
    if len(first) >= len(names) and (len(first) <= len(header) or is_blank(first[len(names) :])):
        header = names + [""] * (len(first) - len(names))
    return Layout(path, separator, header, skipped, rows[:skipped])
