"""The one reader of tables, as delimited text or Parquet, that every tabular source uses."""

import csv
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from followlab.core.errors import InputError
from followlab.sources.files.kinds import PARQUET, named_like_a_note
from followlab.sources.tabular.cells import BadCell, Converter, decimal_mark, labels, names
from followlab.sources.tabular.text_cells import text_cells
from followlab.sources.tabular.text_layout import (
    Layout,
    column_key,
    find_layout,
    holds_numbers,
    missing_columns,
)

Columns = Mapping[str, tuple[str, Converter]]  # our name -> the file's name, and how to read its cells


class TableFile:
    """A table on disk. Names match in any letter case; faults are reported with their place."""

    def __init__(
        self,
        path: Path,
        required: Collection[str],
        headerless: Mapping[int, Sequence[str]] | None = None,
        decimal: str | None = None,
    ) -> None:
        self.path = path
        self._decimal = decimal
        self._layout: Layout | None = None
        with self._reading():
            if path.suffix.lower() in PARQUET:
                self.names: list[str] = pq.read_schema(path).names
            else:
                self._layout = find_layout(path, required, headerless)
                self.names = self._layout.names
        self.require(required)

    def require(self, required: Collection[str]) -> None:
        """Refuse the file unless it has these columns."""
        if missing := [name for name in required if name not in self]:
            raise missing_columns(self.path, missing, self.names)

    def __contains__(self, name: str) -> bool:
        return column_key(name) in map(column_key, self.names)

    @property
    def preamble(self) -> list[list[str]]:
        """The cells of the lines down to the header."""
        return self._layout.preamble if self._layout else []

    def read(self, columns: Columns) -> pd.DataFrame:
        """Those of `columns` that the file has, under our names: floats, or categories for labels."""
        return pa.Table.from_batches(list(self.batches(columns))).to_pandas(split_blocks=True)

    def batches(self, columns: Columns) -> Iterator[pa.RecordBatch]:
        """As `read`, a few megabytes at a time. Blank rows are left out."""
        positions = {name: self._position(title) for name, (title, _) in columns.items() if title in self}
        wanted = sorted(set(positions.values()))
        mark, rows_before, rows_kept = self._decimal, 0, 0
        with self._reading():
            for arrays in self._cells(wanted):
                cells = {name: arrays[wanted.index(position)] for name, position in positions.items()}
                mark = mark or decimal_mark(
                    [cells[name] for name in cells if columns[name][1] not in (labels, names)]
                )
                converted = {}
                for name in cells:
                    title, convert = columns[name]
                    try:
                        converted[name] = convert(cells[name], mark or self._usual_mark(cells[name]))
                    except BadCell as fault:
                        place = self._place(rows_before + fault.row)
                        raise InputError(f"{self.path}, {place}, column {title}: {fault}.") from None
                batch = pa.record_batch(converted)
                rows_before += len(batch)
                if all(column.null_count for column in batch.columns):
                    batch = batch.filter(reduce(pc.or_, map(pc.is_valid, batch.columns)))
                rows_kept += len(batch)
                yield batch
        if not rows_kept:
            raise InputError(f"{self.path}: the table has no rows.")

    def _position(self, name: str) -> int:
        alike = [index for index, found in enumerate(self.names) if column_key(found) == column_key(name)]
        matches = [index for index in alike if self.names[index].strip() == name] or alike
        if len(matches) > 1:
            numbered = " and ".join(str(index + 1) for index in matches)
            raise InputError(f"{self.path}: columns {numbered} are both named {name}. Rename or remove one.")
        return matches[0]

    def _usual_mark(self, cells: pa.Array) -> str | None:
        """Where no cell settles the mark, 1.234 is a decimal unless the separator suggests otherwise."""
        if self._layout is None or self._layout.separator in (";", "\t"):
            return None
        return None if pc.match_substring(cells, ",").true_count else "."

    def _place(self, row: int) -> str:
        return self._layout.place(row) if self._layout else f"row {row + 1}"

    def _cells(self, positions: list[int]) -> Iterator[list[pa.Array]]:
        if self._layout is None:
            wanted = [self.names[position] for position in positions]
            with pq.ParquetFile(self.path) as file:
                for batch in file.iter_batches(columns=wanted):
                    yield [_decoded(batch[name]) for name in wanted]
        else:
            yield from text_cells(self._layout, positions)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            try:
                yield
            except pa.ArrowInvalid:
                if self._layout:
                    self._layout.check_widths()
                raise
        except (pa.ArrowException, OSError, csv.Error) as error:
            raise InputError(
                f"{self.path}: the file is cut off, damaged, or neither UTF-8 text nor Parquet "
                f"({str(error)[:200]})."
            ) from None


def read_table(path: Path, columns: Columns) -> pd.DataFrame:
    """A table that must have all of `columns`."""
    return TableFile(path, titles(columns)).read(columns)


def titles(columns: Columns) -> list[str]:
    """The file's names for `columns`."""
    return list(dict.fromkeys(title for title, _ in columns.values()))


def open_table(
    path: Path,
    required: Collection[str],
    headerless: Mapping[int, Sequence[str]] | None = None,
    decimal: str | None = None,
) -> TableFile | None:
    """The table, or None for the README or column list that comes with a download."""
    try:
        return TableFile(path, required, headerless, decimal)
    except InputError:
        is_text = path.suffix.lower() not in PARQUET
        if is_text and named_like_a_note(path.name) and not holds_numbers(path, required):
            return None
        raise


def _decoded(cells: pa.Array) -> pa.Array:
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
