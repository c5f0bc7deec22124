"""The Kedro runner behind `kedro run`: it refreshes the nodes, records the run and shows its results."""

import atexit
import gc
import re
from importlib.metadata import version
from typing import Any

import click
from kedro.io import CatalogProtocol
from kedro.pipeline import Node, Pipeline
from kedro.runner import AbstractRunner
from pluggy import PluginManager

from followlab.core.errors import InputError
from followlab.core.listing import list_files
from followlab.core.outputs import HASHES
from followlab.core.progress import listening, progress
from followlab.parallel.tasks import spread_over
from followlab.parallel.threads import one_thread
from followlab.parallel.turns import run_in_turns
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.cache.refresh import OPTIONAL, Refresh
from followlab.workflow.config import Context
from followlab.workflow.console.results import print_results
from followlab.workflow.console.terminal import Terminal
from followlab.workflow.runs.records import Records, RunRecord

MAX_NODES_AT_ONCE = 12  # each holds its inputs in memory while it waits for workers


class RefreshRunner(AbstractRunner):
    """Takes the nodes asked for and all upstream of them in `graph`, so no slice rests on stale inputs."""

    def __init__(
        self, context: Context, graph: Pipeline, asked: dict[str, Pipeline], git: Any = None
    ) -> None:
        super().__init__()
        self._context, self._graph, self._asked, self._git = context, graph, asked, git
        self._settings = context.config_loader.parameters
        self._records = Records(context.located(self._settings.out), self._settings.name)
        self._terminal = Terminal()
        self.shows_results = True

    def _get_executor(self, max_workers: int) -> None:
        return None

    def _run(
        self,
        pipeline: Pipeline,
        catalog: CatalogProtocol,
        hook_manager: PluginManager | None = None,
        run_id: str | None = None,
    ) -> None:
        assert hook_manager is not None
        pipeline = self._graph.to_nodes(*(node.name for node in pipeline.nodes))
        with self._records.locked(self._terminal.say), self._terminal, listening(self._terminal.show):
            hashes = Hashes(self._records.folder / HASHES)
            run = self._describe_run(hashes)
            refresh = Refresh(pipeline, catalog, self._records, run, hashes)
            _exit_quickly(run)
            hashes.save()
            self._records.save_run(run)
            self._terminal.say(f"Run {run.id} of {run.name}: {run.title}")
            try:
                self._update_all(pipeline, refresh, run, hook_manager)
                self._check_purpose(pipeline, refresh)
                run.status = "complete"
            except Exception:
                run.status = "failed"
                raise
            finally:
                self._records.save_run(run)
                hashes.save()
        if self.shows_results:
            print_results(self._terminal.console, pipeline, refresh, run, self._records.out)

    def _describe_run(self, hashes: Hashes) -> RunRecord:
        raw = self._context.located(self._settings.raw)
        listing = list_files(raw)
        return RunRecord(
            id=self._records.new_run_id(),
            env=self._context.config_loader.source,
            pipelines=list(self._asked),
            parameters=self._context.config_loader["parameters"],
            raw_path=str(raw),
            raw=hashes.files(listing.files, "Checking raw files"),
            raw_links=listing.links,
            code={"version": version("followlab"), "git": self._git},
        )

    def _update_all(self, pipeline: Pipeline, refresh: Refresh, run: RunRecord, hooks: PluginManager) -> None:
        def update(node: Node) -> None:
            with listening(self._terminal.show, node.name):
                progress("", 0, 1)
                record = refresh.update(node, hooks)
            not_asked = OPTIONAL in node.tags and bool(refresh.reasons(node.outputs))
            self._terminal.node_ended(node.name, record, quietly=not_asked)
            if record.ran:
                self._records.save_run(run)

        dependencies = pipeline.node_dependencies
        needs = {node: dependencies[node] for node in pipeline.nodes}
        with one_thread(), spread_over(self._settings.workers, self._settings.scheduler) as workers:
            # One node more than there are workers keeps a task ready for each.
            at_once = min(workers.count + (workers.count > 1), MAX_NODES_AT_ONCE)
            run_in_turns(needs, update, at_once, {node for node in needs if OPTIONAL in node.tags})

    def _check_purpose(self, pipeline: Pipeline, refresh: Refresh) -> None:
        """A pipeline of which no final node has a result did not do what it was asked for."""
        for asked in self._asked.values():
            part = asked & pipeline
            final = Pipeline(node for node in part.nodes if part.outputs() >= set(node.outputs))
            outputs = (final - final.only_nodes_with_tags(OPTIONAL)).outputs() or final.outputs()
            if outputs and outputs <= refresh.unavailable.keys():
                raise InputError("\n".join(refresh.reasons(sorted(outputs))))


def _exit_quickly(run: RunRecord) -> None:
    """Spare a command Python's last sweep through the objects of torch and pandas, which takes a second.

    That sweep also closes forgotten files, so it stays wherever a user's own code may have opened one.
    """
    packages = {re.split("[.:/]", name)[0] for name in run.modules}
    if click.get_current_context(silent=True) and packages == {"followlab"}:
        atexit.register(gc.freeze)
