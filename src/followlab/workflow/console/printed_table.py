"""A stored table in the terminal."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from followlab.workflow.console.terminal import printable

MAX_ROWS = 60
BLOCKS = "group"  # as a first column whose values repeat, it becomes headings


def print_table(
    console: Console, frame: pd.DataFrame, columns: list[str] | None, rest: str = "The file also has"
) -> None:
    """As many of `columns` as fit the terminal, the earlier ones first."""
    cells, numbers = _cells(frame)
    rows = len(next(iter(cells.values())))
    wanted = [name for name in columns or cells if name in cells]
    widths = {name: max(map(len, [name, *cells[name]])) + 2 for name in wanted}
    # What the data is must always be in sight, whatever columns were asked for.
    alike = [name for name in cells if len(set(cells[name])) == 1 and cells[name][0]]
    caption = [name for name in alike if name not in numbers and name not in (columns or ())]
    if rows > 1 and sum(widths.values()) > console.width:
        caption = [name for name in alike if name in caption or name in wanted]
    if caption:
        console.print("; ".join(f"{name}: {cells[name][0]}" for name in caption))

    wanted = [name for name in wanted if name not in caption]
    in_blocks = wanted[:1] == [BLOCKS] and 1 < len(set(cells[BLOCKS])) < rows
    wanted = wanted[in_blocks:]
    if in_blocks:
        widths[wanted[0]] = max(widths[wanted[0]], widths[BLOCKS] + 1)
    shown = wanted[:1]
    for name in wanted[1:]:
        if sum(widths[other] for other in (*shown, name)) <= console.width + 2:
            shown.append(name)

    table = Table(
        *(Column(Text(n), justify="right" if n in numbers else "left", overflow="fold") for n in shown),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in range(min(rows, MAX_ROWS)):
        if in_blocks and (row == 0 or cells[BLOCKS][row] != cells[BLOCKS][row - 1]):
            table.add_row(Text(f"{cells[BLOCKS][row]}:", "bold"))
        table.add_row(*(Text(cells[name][row]) for name in shown))
    console.print(table, soft_wrap=False)
    more = [f"{rows - MAX_ROWS} more rows"] if rows > MAX_ROWS else []
    if more := more + [name for name in wanted if name not in shown]:
        console.print(f"{rest} {', '.join(more)}:")


def _cells(table: pd.DataFrame) -> tuple[dict[str, list[str]], set[str]]:
    """Each column as text, with its interval if it has one; and which columns hold numbers."""
    table = table.rename(columns=printable)
    cells = {}
    for name, column in table.items():
        as_text = _rounded if column.dtype.kind == "f" else str
        cells[name] = ["" if pd.isna(value) else printable(as_text(value)) for value in column]
    for name in table:
        if {f"{name}_low", f"{name}_high"} <= cells.keys():
            bounds = zip(cells[name], cells.pop(f"{name}_low"), cells.pop(f"{name}_high"), strict=True)
            cells[name] = [f"{value} [{low}, {high}]" if low else value for value, low, high in bounds]
    return cells, set(table.select_dtypes("number"))


def _rounded(number: float) -> str:
    if number.is_integer() or abs(number) >= 1000:
        return f"{number:.0f}"
    return f"{number:#.3g}".rstrip(".")
