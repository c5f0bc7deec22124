"""A stored CSV in the terminal. Importing pandas for this would double the time of a run that reuses all."""

import csv

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from followlab.core.spreadsheet import unescape
from followlab.storage.terminal import printable
from followlab.storage.versions import Stored

MAX_ROWS = 60


def print_table(console: Console, dataset: Stored) -> None:
    with dataset.path().open(encoding="utf-8", newline="") as file:
        header, *rows = [[printable(unescape(cell)) for cell in row] for row in csv.reader(file)]
    cells = {name: [row[i] for row in rows] for i, name in enumerate(header)}
    dtypes = dict(zip(header, (dtype.lower() for dtype in dataset.about()["dtypes"]), strict=True))
    numbers = {name for name in header if dtypes[name].startswith(("int", "uint", "float"))}
    for name in header:
        if dtypes[name].startswith("float"):
            cells[name] = [cell and _rounded(float(cell)) for cell in cells[name]]
    for name in header:
        if {f"{name}_low", f"{name}_high"} <= cells.keys():
            bounds = zip(cells[name], cells.pop(f"{name}_low"), cells.pop(f"{name}_high"), strict=True)
            cells[name] = [f"{value} [{low}, {high}]" if low else value for value, low, high in bounds]

    wanted = [name for name in dataset.columns or cells if name in cells]
    # What the data is must always be in sight, whatever columns were asked for.
    alike = [name for name in cells if len(set(cells[name])) == 1 and cells[name][0]]
    caption = [name for name in alike if name not in numbers and name not in (dataset.columns or ())]
    if len(rows) > 1 and sum(max(map(len, [name, *cells[name]])) + 2 for name in wanted) > console.width:
        caption = [name for name in alike if name in caption or name in wanted]
    columns = [name for name in wanted if name not in caption]
    if caption:
        console.print("; ".join(f"{name}: {cells[name][0]}" for name in caption))
    table = Table(
        *(Column(Text(n), justify="right" if n in numbers else "left", overflow="fold") for n in columns),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in list(zip(*(cells[name] for name in columns), strict=True))[:MAX_ROWS]:
        table.add_row(*map(Text, row))
    console.print(table, soft_wrap=False)
    if len(rows) > MAX_ROWS:
        console.print(f"... and {len(rows) - MAX_ROWS} more rows")


def _rounded(number: float) -> str:
    if number.is_integer() or abs(number) >= 1000:
        return f"{number:.0f}"
    return f"{number:#.3g}".rstrip(".")
