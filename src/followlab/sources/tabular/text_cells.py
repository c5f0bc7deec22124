"""The cells of a text table whose layout is known, a block at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from followlab.sources.tabular.cells import MISSING
from followlab.sources.tabular.text_layout import WHITESPACE, Layout, open_bytes

BLOCK_BYTES = 1 << 22


def text_cells(layout: Layout, positions: list[int]) -> Iterator[list[pa.Array]]:
    if layout.separator == WHITESPACE:
        return _aligned_cells(layout, positions)
    return _separated_cells(layout, layout.separator, len(layout.names), positions)


def _separated_cells(
    layout: Layout, separator: str, width: int, positions: list[int]
) -> Iterator[list[pa.Array]]:
    wanted, last = [str(position) for position in positions], str(width - 1)
    types = {last: pa.binary()} | dict.fromkeys(wanted, pa.string())
    with open_bytes(layout.path) as stream, ThreadPoolExecutor(1) as parser:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                skip_rows=layout.skipped_lines,
                column_names=[str(position) for position in range(width)],
                block_size=BLOCK_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=width > 1,
                invalid_row_handler=lambda row: "error" if row.text.strip(f' \t"{separator}') else "skip",
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(types),
                column_types=types,
                null_values=MISSING,
                strings_can_be_null=True,
            ),
        )
        batches = iter(reader)
        parsing = parser.submit(next, batches, None)
        while (batch := parsing.result()) is not None:
            # The next block is parsed while this one is converted.
            parsing = parser.submit(next, batches, None)
            # An open quote in the last column swallows rows without changing any row's width.
            long_cells = batch[last].cast(pa.binary()).filter(pc.match_substring(batch[last], "\n"))
            if any(layout.holds_a_row(cell.decode(errors="replace")) for cell in long_cells.to_pylist()):
                raise pa.ArrowInvalid("a quote is not closed")
            yield [batch[name] for name in wanted]


def _aligned_cells(layout: Layout, positions: list[int]) -> Iterator[list[pa.Array]]:
    """Arrow has no separator for runs of spaces, so it reads whole lines and splits them afterwards."""
    for (lines,) in _separated_cells(layout, "\x1f", 1, [0]):
        lines = pc.ascii_trim_whitespace(lines)
        rows = pc.ascii_split_whitespace(lines.filter(pc.not_equal(lines, "")))
        if pc.not_equal(pc.list_value_length(rows), len(layout.names)).true_count:
            raise pa.ArrowInvalid("rows differ in length")
        yield [pc.list_element(rows, position) for position in positions]
