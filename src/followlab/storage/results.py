"""What a run shows when it ends. Importing pandas for this would double the time of a run that reuses all."""

import csv
import textwrap
from collections import Counter
from pathlib import Path

from kedro.pipeline import Node, Pipeline
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from followlab.core.spreadsheet import unescape
from followlab.storage.records import RunRecord
from followlab.storage.refresh import OPTIONAL, Refresh
from followlab.storage.terminal import printable
from followlab.storage.versions import Stored

MAX_ROWS = 60
LISTED_NODES = 12


def print_results(console: Console, pipeline: Pipeline, refresh: Refresh, run: RunRecord, out: Path) -> None:
    def say(text: str) -> None:
        console.print(printable(text))

    if reused := [node.name for node in pipeline.nodes if not run.nodes[node.name].ran]:
        say(
            textwrap.fill(f"Reused {len(reused)} of {len(run.nodes)} nodes: {_listed(reused)}", console.width)
        )
    shown = [refresh.stored(name) for name in _to_show(pipeline, refresh)]
    for dataset in filter(_prints_content, shown):
        say(f"\n{dataset.show}")
        if dataset.root.suffix == ".csv":
            _print_table(console, dataset)
        else:
            say(dataset.load().rstrip())
        say(str(_short(dataset.path())))
    notes = [f"Note: {note}" for node in pipeline.nodes for note in run.nodes[node.name].notes]
    for node in pipeline.nodes:
        passed_on = refresh.reasons(node.inputs)
        reasons = [] if OPTIONAL in node.tags else refresh.reasons(node.outputs)
        notes += [f"Left out: {reason}" for reason in reasons if reason not in passed_on]
    say("\n".join(["", *dict.fromkeys(notes)]))
    say(f"Outputs: {_short(out)}/<layer>/{run.name}/")
    for dataset in shown:
        if not _prints_content(dataset):
            say(f"{dataset.show}: {_short(dataset.path())}")


def _listed(nodes: list[str]) -> str:
    if len(nodes) <= LISTED_NODES:
        return ", ".join(nodes)
    counts = Counter(name.partition(".")[0] for name in nodes)
    return ", ".join(name if name in nodes else f"{name} ({count})" for name, count in counts.items())


def _to_show(pipeline: Pipeline, refresh: Refresh) -> list[str]:
    """The datasets that ask to be shown, less the tables that one of a later stage replaces."""
    asking = [n for node in pipeline.nodes for n in node.outputs if refresh.stored(n).show]
    asking = [name for name in asking if name not in refresh.unavailable]
    tables = {name for name in asking if _prints_content(refresh.stored(name))}
    replaced: set[str] = set()
    for node in pipeline.nodes:
        if tables & set(node.outputs):
            upstream = pipeline.to_nodes(node.name).nodes
            replaced |= {
                name for other in upstream if _stage(other) != _stage(node) for name in other.outputs
            }
    return [name for name in asking if name not in tables & replaced]


def _stage(node: Node) -> tuple[str, str | None]:
    return node.func.__module__.rpartition(".")[0], node.namespace


def _prints_content(dataset: Stored) -> bool:
    return dataset.root.suffix in (".csv", ".txt")


def _print_table(console: Console, dataset: Stored) -> None:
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


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
