"""Repeats a recorded run from its raw files, in a scratch folder, and compares the results."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kedro.framework.project import pipelines
from kedro.io import MemoryDataset
from kedro.pipeline import Node, Pipeline

from followlab.core.errors import InputError
from followlab.core.listing import raw_folder
from followlab.core.outputs import HASHES, is_version
from followlab.workflow import VersionedDataset
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.console.errors import as_input_errors
from followlab.workflow.context import Context
from followlab.workflow.datasets.contents import copy_contents
from followlab.workflow.datasets.files import atomically, scratch, write_record
from followlab.workflow.runs.history import compare_runs, find_run
from followlab.workflow.runs.matching import MATCHES, OUTSIDE, match_results
from followlab.workflow.runs.records import Records, RunRecord
from followlab.workflow.runs.runner import Run


@dataclass
class Repetition:
    verdicts: dict[str, str]
    changes: dict[str, list[str]]  # what was not as in the old run

    @property
    def mismatches(self) -> dict[str, str]:
        return {name: verdict for name, verdict in self.verdicts.items() if verdict not in MATCHES}


def repeat(
    run: RunRecord, context: Context, out: Path, raw: str | None = None, scheduler: str | None = None
) -> Repetition:
    """Nothing stored is reused or changed. `raw` is where the run's raw data lies now."""
    if run.status != "complete":
        raise InputError(f"Run {run.id} is {run.status}, so there are no results to check.")
    config, records = context.config_loader, Records(out, run.name)
    with records.locked(print), scratch(records.folder) as fresh, as_input_errors():
        where = {"raw": raw or run.raw_path, "out": str(fresh), "scheduler": scheduler}
        try:
            # The recorded values alone count, whatever conf/ says today.
            config.replace_parameters(run.parameters | where | {"force": False, "workers": None})
        except InputError as error:
            raise InputError(
                f"Run {run.id}, of followlab {run.code['version']}, cannot be repeated. {error}"
            ) from None
        _check_raw(run, config.locate("raw", context.project_path))
        _copy_borrowed(run, config.parameters.source_runs().values(), out, fresh)
        catalog = context.catalog
        repeated = Run(config, context.project_path, context.hooks, run.pipelines)
        wanted, skipped = _repeatable(run, catalog, fresh)
        if not wanted.all_outputs() & run.datasets.keys():
            raise InputError(f"Run {run.id} has no versioned output that could be made again and compared.")
        repeated.refresh(wanted, catalog, show_results=False)
        again = find_run(fresh, "last")
        changes = compare_runs(run, again)
        return Repetition(
            match_results(run, out, again, fresh) | dict.fromkeys(sorted(skipped), OUTSIDE),
            {title: changes[title] for title in ("Raw files", "Code", "Libraries") if title in changes},
        )


def _check_raw(run: RunRecord, raw: Path) -> None:
    hashes = Hashes()
    for name, digest in (run.raw | run.raw_also).items():
        path = raw_folder(raw) / name
        if not path.is_file() or not hashes.matches(path, digest):
            state = "has changed" if path.is_file() else "is missing"
            raise InputError(f"{path} {state} since run {run.id}. Point --raw at the files that it read.")


def _repeatable(run: RunRecord, catalog: Any, fresh: Path) -> tuple[Pipeline, set[str]]:
    """The run's nodes that still exist, less any that would write outside `fresh`; and what those make."""
    known = {
        node.name: node
        for name in [*pipelines, *run.pipelines]
        for node in pipelines.get(name, Pipeline([])).nodes
    }
    graph = Pipeline(node for name, node in known.items() if name in run.nodes)

    def is_contained(node: Node) -> bool:
        outputs = [catalog.get(name, fallback_to_runtime_pattern=True) for name in node.outputs]
        return bool(outputs) and all(
            str(each.root).startswith(str(fresh))
            if isinstance(each, VersionedDataset)
            else isinstance(each, MemoryDataset)
            for each in outputs
        )

    skipped = graph.from_nodes(*(node.name for node in graph.nodes if not is_contained(node)))
    return graph - skipped, skipped.all_outputs()


def _copy_borrowed(run: RunRecord, names: Iterable[str], out: Path, fresh: Path) -> None:
    for name in names:
        write_record(Records(fresh, name).folder / HASHES, {})  # so that the name counts as having run
    made = {name for node in run.nodes.values() for name in node.outputs}
    for name in run.datasets.keys() - made:
        version = "{path}/{version}".format_map(run.datasets[name])
        if not is_version(out / version):
            raise InputError(f"Run {run.id} borrowed {out / version}, which is no longer there.")
        with atomically(fresh / version) as folder:
            copy_contents(out / version, folder)
