"""What a run shows when it ends."""

import textwrap
from collections import Counter
from pathlib import Path

from kedro.pipeline import Node, Pipeline
from rich.console import Console

from followlab.core.paths import is_remote
from followlab.workflow import VersionedDataset, optional
from followlab.workflow.cache.refresh import Refresh
from followlab.workflow.console.printed_table import print_table
from followlab.workflow.console.terminal import printable
from followlab.workflow.runs.records import RunRecord

LISTED_NODES = 12


def print_results(console: Console, pipeline: Pipeline, refresh: Refresh, run: RunRecord, out: Path) -> None:
    def say(text: str) -> None:
        console.print(printable(text))

    if reused := [node.name for node in pipeline.nodes if not run.nodes[node.name].ran]:
        say(
            textwrap.fill(f"Reused {len(reused)} of {len(run.nodes)} nodes: {_listed(reused)}", console.width)
        )
    shown = _to_show(pipeline, refresh)
    for dataset in filter(_prints_content, shown):
        say(f"\n{dataset.show}")
        if dataset.root.suffix == ".csv":
            print_table(console, dataset.load(), dataset.columns)
        else:
            for line in dataset.load().splitlines():
                say(textwrap.fill(line, console.width, subsequent_indent="  "))
        say(str(_short(dataset.path())))
    notes = [f"Note: {note}" for node in pipeline.nodes for note in run.nodes[node.name].notes]
    for node in pipeline.nodes:
        if not optional.marks(node) and refresh.unavailable.keys() >= set(node.outputs):
            own = [why for why in refresh.reasons(node.outputs) if why not in refresh.reasons(node.inputs)]
            notes += [f"Left out: {reason}" for reason in own if not any(reason in note for note in notes)]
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


def _to_show(pipeline: Pipeline, refresh: Refresh) -> list[VersionedDataset]:
    """The datasets that ask to be shown, less those of a stage that a later one's table or text sums up."""
    asking = {
        dataset: node
        for node in pipeline.nodes
        for name in node.outputs
        if (dataset := refresh.stored(name)) and dataset.show and name not in refresh.unavailable
    }
    summed_up: set[Node] = set()
    for dataset, node in asking.items():
        if _prints_content(dataset):
            upstream = {
                other for other in pipeline.to_nodes(node.name).nodes if _stage(other) != _stage(node)
            }
            boxes = {other.namespace for other in upstream} - {None}
            summed_up |= upstream | {other for other in pipeline.nodes if other.namespace in boxes}
    return [dataset for dataset, node in asking.items() if node not in summed_up]


def _stage(node: Node) -> str:
    return node.namespace or getattr(node.func, "__module__", "").rpartition(".")[0]


def _prints_content(dataset: VersionedDataset) -> bool:
    return dataset.root.suffix in (".csv", ".txt")


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if not is_remote(path) and path.is_relative_to(Path.cwd()) else path
