"""A stored CSV in the terminal. Importing pandas for this would double the time of a run that reuses all."""

import csv

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from followlab.core.spreadsheet import unescape
from followlab.workflow.console.terminal import printable
from followlab.workflow.datasets.versioned import Stored

MAX_ROWS = 60
BLOCKS = "group"  # as a first column whose values repeat, it becomes headings


def print_table(console: Console, dataset: Stored) -> None:
    """As many of the dataset's `columns` as fit the terminal, the earlier ones first."""
    cells, numbers = _read_cells(dataset)
    rows = len(next(iter(cells.values())))
    wanted = [name for name in dataset.columns or cells if name in cells]
    widths = {name: max(map(len, [name, *cells[name]])) + 2 for name in wanted}
    # What the data is must always be in sight, whatever columns were asked for.
    alike = [name for name in cells if len(set(cells[name])) == 1 and cells[name][0]]
    caption = [name for name in alike if name not in numbers and name not in (dataset.columns or ())]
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
        console.print(f"The file also has {', '.join(more)}:")


def _read_cells(dataset: Stored) -> tuple[dict[str, list[str]], set[str]]:
    """Each column as text, with its interval if it has one; and which columns hold numbers."""
    with dataset.path().open(encoding="utf-8", newline="") as file:
        header, *rows = [[printable(unescape(cell)) for cell in row] for row in csv.reader(file)]
    cells = {name: [row[i] for row in rows] for i, name in enumerate(header)}
    dtypes = dict(zip(header, (dtype.lower() for dtype in dataset.about()["dtypes"]), strict=True))
    for name in header:
        if dtypes[name].startswith("float"):
            cells[name] = [cell and _rounded(float(cell)) for cell in cells[name]]
    for name in header:
        if {f"{name}_low", f"{name}_high"} <= cells.keys():
            bounds = zip(cells[name], cells.pop(f"{name}_low"), cells.pop(f"{name}_high"), strict=True)
            cells[name] = [f"{value} [{low}, {high}]" if low else value for value, low, high in bounds]
    return cells, {name for name in header if dtypes[name].startswith(("int", "uint", "float"))}


def _rounded(number: float) -> str:
    if number.is_integer() or abs(number) >= 1000:
        return f"{number:.0f}"
    return f"{number:#.3g}".rstrip(".")
