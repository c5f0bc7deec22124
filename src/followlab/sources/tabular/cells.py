"""Columns of cells as numbers, times or labels, however a spreadsheet wrote them."""

import re
import unicodedata
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Converter = Callable[[pa.Array, str | None], pa.Array]  # takes cells and the file's decimal mark

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]
GROUPING = {".": "[, '\u00a0\u202f]", ",": "[. '\u00a0\u202f]"}  # thousands marks, by decimal mark
MINUS = "\u2212"
SAMPLE_ROWS = 500


class BadCell(Exception):
    """A cell that cannot be read; whoever knows the file adds its place."""

    def __init__(self, cells: pa.Array, bad: pa.Array | np.ndarray, problem: str) -> None:
        self.row = pc.index(pa.array(bad), True).as_py()
        super().__init__(f"{str(cells[self.row].as_py())[:40]!r} {problem}")


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def decimal_mark(columns: list[pa.Array]) -> str | None:
    """The decimal mark of most cells that only one mark can explain; None if there is no such cell."""
    for rows in (SAMPLE_ROWS, None):
        votes = {".": 0, ",": 0}
        for cells in filter(is_text, columns):
            tidy = _tidy(cells[:rows])
            point, comma = (pc.match_substring_regex(tidy, _number_pattern(mark)) for mark in votes)
            votes["."] += pc.and_not(point, comma).true_count
            votes[","] += pc.and_not(comma, point).true_count
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
    return None


def numbers(cells: pa.Array, mark: str | None) -> pa.Array:
    """Cells as float64, null where missing. With no decimal `mark`, a cell like 1,234 is refused."""
    if not is_text(cells):
        if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            return numbers(cells.cast(pa.string()), ".")
        return cells.cast(pa.float64(), safe=False)
    # A failing cast is slow on every bad cell, so a short one goes first.
    if mark == "." and _plain(cells[:SAMPLE_ROWS]) is not None and (plain := _plain(cells)) is not None:
        return plain
    tidy = _tidy(cells)
    if mark is None and (unclear := pc.match_substring_regex(tidy, r"^[-+]?\d+([.,]\d{3})$")).true_count:
        raise BadCell(
            cells,
            unclear,
            "may have a decimal mark or a thousands mark, and no other cell settles it. Save the file "
            "with decimal points and commas between cells, or for a `table` set source.table.decimal",
        )
    mark = mark or "."
    if (bad := pc.invert(pc.match_substring_regex(tidy, _number_pattern(mark)))).true_count:
        raise BadCell(cells, bad, "is not a number" + (" with a decimal comma" if mark == "," else ""))
    bare = pc.replace_substring_regex(tidy, GROUPING[mark], "")
    return pc.replace_substring(bare, mark, ".").cast(pa.float64())


def whole_numbers(cells: pa.Array, mark: str | None) -> pa.Array:
    """As `numbers`, for ids and codes: 12.0 is 12, and 12.5 is refused."""
    values = numbers(cells, mark)
    if (bad := pc.not_equal(pc.floor(values), values).fill_null(False)).true_count:
        bad = pc.and_not(bad, pc.is_nan(values))
        if bad.true_count:
            raise BadCell(cells, bad, "is not a whole number")
    return values


def seconds(ticks_per_second: float) -> Converter:
    """A converter for times: numbers of ticks, or dates in ISO 8601, which count from 1970."""

    def convert(cells: pa.Array, mark: str | None) -> pa.Array:
        if not re.match(r"\s*\d{4}-\d\d-\d\d", str(next(iter(cells.drop_null()), ""))):
            return pc.divide(numbers(cells, mark), ticks_per_second)
        written = _tidy(cells) if is_text(cells) else cells
        dates = pd.to_datetime(written.to_pandas(), format="ISO8601", utc=True, errors="coerce")
        if (bad := dates.isna().to_numpy() & np.asarray(written.is_valid())).any():
            raise BadCell(cells, bad, "is not a date like 2024-05-31T08:00:00.1")
        return pa.array((dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds())

    return convert


def labels(cells: pa.Array, mark: str | None) -> pa.DictionaryArray:
    """Cells as trimmed text, null where missing. A whole number has one spelling: 1032.0 is 1032."""
    mark = mark or "."
    whole = re.compile(rf"({_digits_pattern(mark)})(?:\{mark}0*)?")

    def tidy(value: object) -> str | None:
        text = unicodedata.normalize("NFKC", str(value)).replace(MINUS, "-").strip(' \t\r\n\0"')
        if isinstance(value, float):
            text = text.removesuffix(".0")
        elif match := whole.fullmatch(text):
            text = re.sub(GROUPING[mark], "", match[1])
        return None if text in MISSING else text

    encoded = cells.dictionary_encode()
    distinct = pa.array([tidy(value) for value in encoded.dictionary.to_pylist()], pa.string())
    return distinct.dictionary_encode().take(encoded.indices)


def names(cells: pa.Array, mark: str | None) -> pa.DictionaryArray:
    """As `labels`, in lower case: for sites and lanes, which people type, as opposed to ids."""
    written = labels(cells, mark)
    return pc.utf8_lower(written.dictionary).dictionary_encode().take(written.indices)


def keywords(meanings: Mapping[str, str], advice: str = "") -> Converter:
    """A converter for codes in any letter case. It gives their meanings and refuses other codes."""
    known = {code.casefold(): meaning for code, meaning in meanings.items()}

    def convert(cells: pa.Array, mark: str | None) -> pa.DictionaryArray:
        codes = labels(cells, mark)
        meant = pa.array([known.get(code.casefold()) for code in codes.dictionary.to_pylist()], pa.string())
        words = meant.dictionary_encode().take(codes.indices)
        if words.null_count > codes.null_count:
            bad = pc.and_not(codes.is_valid(), words.is_valid())
            raise BadCell(cells, bad, f"is none of {', '.join(known)}{advice}")
        return words

    return convert


def _digits_pattern(mark: str) -> str:
    return rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:{GROUPING[mark]}\d{{3}})+)"


def _number_pattern(mark: str) -> str:
    mantissa = rf"{_digits_pattern(mark)}(?:\{mark}\d*)?|[-+]?\{mark}\d+"
    return rf"(?i)^(?:(?:{mantissa})(?:e[-+]?\d+)?|[-+]?(?:inf|infinity|nan))$"


def _plain(cells: pa.Array) -> pa.Array | None:
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _tidy(cells: pa.Array) -> pa.Array:
    trimmed = pc.replace_substring(pc.utf8_trim(cells, ' \t\u00a0"'), MINUS, "-")
    return pc.if_else(pc.is_in(trimmed, pa.array(MISSING)), None, trimmed)
