"""One run: it takes the lock, refreshes the nodes, keeps the record and shows the results."""

import atexit
import gc
import re
import subprocess
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
from kedro.framework.project import pipelines, settings
from kedro.io import MemoryDataset
from kedro.pipeline import Node, Pipeline
from kedro.runner import Task
from pluggy import PluginManager

from followlab.core.errors import NOT_AMONG_MODELS, InputError, nearest
from followlab.core.listing import list_files
from followlab.core.outputs import HASHES
from followlab.core.progress import listening, progress
from followlab.parallel.tasks import spread_over
from followlab.parallel.threads import one_thread
from followlab.parallel.turns import run_in_turns
from followlab.workflow import optional
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.cache.loaded import running
from followlab.workflow.cache.refresh import Refresh
from followlab.workflow.config import ConfigLoader
from followlab.workflow.console.results import print_results
from followlab.workflow.console.terminal import Terminal
from followlab.workflow.parameters import RunSettings
from followlab.workflow.runs.records import Records, RunRecord
from followlab.workflow.runs.selection import DEFAULT, NOT_CHOSEN, select_nodes

MAX_NODES_AT_ONCE = 12  # each holds its inputs in memory while it waits for workers


class Run:
    """A run of the named pipelines with the parameters of `config`."""

    def __init__(self, config: ConfigLoader, project: Path, hooks: PluginManager, names: list[str]) -> None:
        self._config, self._project, self._hooks = config, project, hooks
        self._asked = {name: pipelines[name] for name in sorted(names) or [DEFAULT] if name in pipelines}
        self._settings = config.parameters
        self._records = Records(config.locate("out", project), self._settings.name)
        self._terminal = Terminal()

    def refresh(
        self, wanted: Pipeline, catalog: Any, run_id: str | None = None, show_results: bool = True
    ) -> RunRecord:
        """Bring the nodes of `wanted` up to date, with all upstream. Hooks get the session's `run_id`."""
        self._check_source_runs()
        raw = self._config.locate("raw", self._project)
        pipeline = select_nodes(wanted, self._asked, pipelines, self._settings.left_out())
        catalog[NOT_CHOSEN] = MemoryDataset(NOT_AMONG_MODELS)
        with self._records.locked(self._terminal.say), self._terminal, listening(self._terminal.show):
            hashes = Hashes(self._records.folder / HASHES)
            run = self._describe(raw, hashes)
            provenance, private = self._provenance(run), self._config.private
            execute = partial(self._execute, catalog=catalog, run_id=run_id or run.id)
            refresh = Refresh(
                pipeline, catalog, execute, self._records, run, hashes, raw, provenance, private
            )
            _exit_quickly(run)
            hashes.save()
            self._records.save_run(run)
            self._terminal.say(f"Run {run.id} of {run.name}: {run.title}")
            try:
                with running(refresh.modules):
                    self._update_all(pipeline, refresh, run)
                _check_purpose(self._asked, pipeline, refresh)
                run.status = "complete"
            except Exception:
                run.status = "failed"
                raise
            finally:
                self._records.save_run(run)
                hashes.save()
        if show_results:
            print_results(self._terminal.console, pipeline, refresh, run, self._records.out)
        return run

    def _execute(self, node: Node, catalog: Any, run_id: str) -> None:
        Task(node, catalog, is_async=False, hook_manager=self._hooks, run_id=run_id).execute()

    def _check_source_runs(self) -> None:
        """A parameter such as `drivers_from` must name something that has been run."""
        for key, name in self._settings.source_runs().items():
            if name == self._settings.name:
                raise InputError(f"{key}={name} is this run's own name. Give this run another with name=.")
            if name not in (names := [records.name for records in Records.all_in(self._records.out)]):
                raise InputError(
                    f"{key}={name}: {self._settings.out} has no outputs of that name. {nearest(name, names)}"
                )

    def _describe(self, raw: Path, hashes: Hashes) -> RunRecord:
        listing = list_files(raw)
        return RunRecord(
            id=self._records.new_run_id(),
            env=self._config.source,
            pipelines=list(self._asked),
            parameters=self._config.recorded_parameters(),
            raw_path=str(raw),
            raw=hashes.sources(listing.files, "Checking raw files"),
            raw_links=listing.links,
            code={"version": version("followlab"), "git": _commit_of(self._project)},
        )

    def _provenance(self, run: RunRecord) -> dict[str, Any]:
        ours = type(self._settings).model_fields.keys() - RunSettings.model_fields.keys()
        parameters = {key: value for key, value in run.parameters.items() if key in ours}
        return {"followlab": run.code["version"], "parameters": parameters, "raw": run.raw}

    def _update_all(self, pipeline: Pipeline, refresh: Refresh, run: RunRecord) -> None:
        def update(node: Node) -> None:
            with listening(self._terminal.show, node.name):
                progress("", 0, 1)
                record = refresh.update(node)
            not_asked = optional.marks(node) and bool(refresh.reasons(node.outputs))
            self._terminal.node_ended(node.name, record, quietly=not_asked)
            if record.ran:
                self._records.save_run(run)

        dependencies = pipeline.node_dependencies
        needs = {node: dependencies[node] for node in pipeline.nodes}
        with one_thread(), spread_over(self._settings.workers, self._settings.scheduler) as workers:
            # One node more than there are workers keeps a task ready for each.
            at_once = min(workers.count + (workers.count > 1), MAX_NODES_AT_ONCE)
            run_in_turns(needs, update, at_once, set(filter(optional.marks, needs)))


def _check_purpose(asked: Mapping[str, Pipeline], pipeline: Pipeline, refresh: Refresh) -> None:
    """A pipeline of which no final node has a result did not do what it was asked for."""
    for whole in asked.values():
        names = {node.name for node in whole.nodes}
        part = [node for node in pipeline.nodes if node.name in names]
        used = {name for node in part for name in node.inputs}
        final = [node for node in part if used.isdisjoint(node.outputs)]
        final = [node for node in final if not optional.marks(node)] or final
        outputs = {name for node in final for name in node.outputs}
        if outputs and outputs <= refresh.unavailable.keys():
            raise InputError("\n".join(refresh.reasons(sorted(outputs))))


def _commit_of(folder: Path) -> dict[str, Any] | None:
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    try:
        text = subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
    return {"commit_sha": text.removesuffix("-dirty"), "dirty": text.endswith("-dirty")}


def _exit_quickly(run: RunRecord) -> None:
    """Spare a command Python's last sweep through the objects of torch and pandas, which takes a second.

    That sweep also closes forgotten files, so it stays wherever a user's own code may have opened one.
    """
    packages = {re.split("[.:/]", name)[0] for name in run.modules}
    hooks = {type(hook).__module__.partition(".")[0] for hook in settings.HOOKS}
    if click.get_current_context(silent=True) and packages | hooks == {"followlab"}:
        atexit.register(gc.freeze)
