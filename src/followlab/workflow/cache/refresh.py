"""Brings each node of a pipeline up to date: by its stored result if there is one, else by running it."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kedro.io import CatalogProtocol
from kedro.io.core import is_parameter
from kedro.pipeline import Node, Pipeline
from kedro.runner import Task
from pluggy import PluginManager

from followlab.core.errors import InputError, Unavailable, Unsupported, nearest
from followlab.core.listing import raw_folder
from followlab.workflow.cache.code import CodeFinder
from followlab.workflow.cache.hashes import Hashes, digest_of
from followlab.workflow.cache.keys import plan, what_changed
from followlab.workflow.datasets import partitions
from followlab.workflow.datasets.contents import contents
from followlab.workflow.datasets.inputs import Provenance, Raw
from followlab.workflow.datasets.versioned import Stored, versions_in
from followlab.workflow.runs.notes import collecting_notes
from followlab.workflow.runs.records import NodeRecord, Receipt, Records, RunRecord

ACCEPTS_UNAVAILABLE = "accepts_unavailable"  # the tag of a node that can do without some inputs
OPTIONAL = "optional"  # the tag of a node that has no result unless asked, which needs no remark


class Refresh:
    """Inputs count by their content, so a result that comes out the same makes nothing further stale."""

    def __init__(
        self, pipeline: Pipeline, catalog: CatalogProtocol, records: Records, run: RunRecord, hashes: Hashes
    ) -> None:
        self._catalog, self._records, self._run, self._hashes = catalog, records, run, hashes
        self._digests: dict[str, str | None] = {}
        self._raw_inputs: set[str] = set()
        self._raw_folder = raw_folder(Path(run.raw_path))
        self.unavailable: dict[str, str] = {}  # dataset -> reason

        finder = CodeFinder(hashes)
        self._plans = {node: plan(node, catalog, hashes, finder) for node in pipeline.nodes}
        run.code["digest"] = finder.digest_of_package("followlab")
        finder.drop_stale_kernels()
        for planned in self._plans.values():
            run.libraries |= planned.recipe["libraries"]
            run.modules |= planned.recipe["code"]
        for name in pipeline.all_outputs():
            self.stored(name)
        for name in pipeline.inputs():
            if not is_parameter(name):
                self._pin_input(name, finder)

    def stored(self, name: str) -> Stored:
        dataset = self._catalog.get(name)
        if not isinstance(dataset, Stored):
            raise InputError(f"'{name}' needs a catalog entry of a followlab type.")
        return dataset

    def reasons(self, names: Iterable[str]) -> list[str]:
        """Why those of these datasets that are unavailable are so."""
        return list(dict.fromkeys(self.unavailable[name] for name in names if name in self.unavailable))

    def update(self, node: Node, hooks: PluginManager) -> NodeRecord:
        started = time.perf_counter()
        inputs = [name for name in node.inputs if name in self._digests]
        recipe = self._plans[node].recipe | {
            "inputs": {name: self._digests[name] for name in inputs},
            "raw": self._run.raw | self._run.raw_links if self._raw_inputs & set(node.inputs) else {},
        }
        receipt = None if self._run.parameters["force"] else self._records.receipt(node.name, recipe)
        reason = self._reuse(receipt) if receipt else self._why_stale(node, recipe)
        if receipt is None or reason:
            receipt, reused = self._compute(node, recipe, hooks)
            reason += f" ({reused} of {len(receipt.tasks)} parts reused)" if reused else ""
        if not (reason and self._plans[node].code_was_edited):
            self._records.save_receipt(node.name, receipt, new=bool(reason))
        self._run.raw_also |= receipt.also_read
        seconds = round(time.perf_counter() - started, 3)
        record = NodeRecord(bool(reason), reason, seconds, inputs, node.outputs, receipt.tasks, receipt.notes)
        self._run.nodes[node.name] = record
        return record

    def _pin_input(self, name: str, finder: CodeFinder) -> None:
        dataset = self._catalog.get(name)
        if isinstance(dataset, Raw):
            self._raw_inputs.add(name)
        elif isinstance(dataset, Provenance):
            facts = self._run.provenance(finder.libraries.required_by("followlab"))
            dataset.save(facts)
            self._digests[name] = digest_of(facts)
        elif not isinstance(dataset, Stored) or not dataset.borrowed:
            raise InputError(f"No node makes '{name}'. {nearest(name, self._catalog.keys())}")
        elif versions := versions_in(dataset.root):
            self._use(name, versions[0])
        else:
            dataset.pin(None)
            self._digests[name] = None

    def _use(self, name: str, version: str) -> None:
        dataset = self.stored(name)
        dataset.pin(version)
        self._digests[name] = digest = self._digest(dataset, version)
        if (reason := dataset.about().get("unavailable")) and not dataset.borrowed:
            self.unavailable[name] = reason
        path = Path(os.path.relpath(dataset.root.resolve(), self._records.out)).as_posix()
        self._run.datasets[name] = {"path": path, "version": version, "digest": digest}

    def _digest(self, dataset: Stored, version: str) -> str:
        return self._hashes.together(contents(dataset.root / version))

    def _why_stale(self, node: Node, recipe: dict[str, Any]) -> str:
        if self._run.parameters["force"]:
            return "forced"
        last = self._records.last_receipt(node.name)
        return what_changed(last.recipe, recipe) if last else "first run"

    def _reuse(self, receipt: Receipt) -> str:
        """Use the receipt's outputs, or say why they will not do."""
        for name, digest in receipt.also_read.items():
            path = self._raw_folder / name
            if not path.is_file() or self._hashes.file(path) != digest:
                return f"raw data changed: {name}"
        found = {name: self._find(self.stored(name), digest) for name, digest in receipt.outputs.items()}
        if lost := [name for name, version in found.items() if not version]:
            return f"output missing or altered: {', '.join(lost)}"
        for name, version in found.items():
            dataset = self.stored(name)
            if version != versions_in(dataset.root)[0]:
                # Whoever opens the newest version expects the result of the last run.
                dataset.copy_version(version, self._run.id)
                version = self._run.id
            self._use(name, version)
        return ""

    def _find(self, dataset: Stored, digest: str) -> str:
        for version in versions_in(dataset.root):
            dataset.about(version)  # refuses a newer format
            if self._digest(dataset, version) == digest and dataset.intact(version):
                return version
        return ""

    def _compute(self, node: Node, recipe: dict[str, Any], hooks: PluginManager) -> tuple[Receipt, int]:
        planned = self._plans[node]
        store = partitions.PartitionStore(
            self._records.partitions,
            self._hashes,
            code=digest_of([recipe["code"], recipe["libraries"]]),
            reuse=not self._run.parameters["force"],
        )
        for name in node.outputs:
            self.stored(name).pin(self._run.id)
        token = partitions.store.set(store)
        try:
            with collecting_notes() as notes:
                self._execute(node, hooks)
        finally:
            partitions.store.reset(token)
            if planned.code_was_edited:
                store.forget_new_tasks()
        for name in node.outputs:
            self._use(name, self._run.id)

        read = {Path(os.path.relpath(p, self._raw_folder)).as_posix(): d for p, d in store.files.items()}
        if changed := [name for name, digest in read.items() if recipe["raw"].get(name, digest) != digest]:
            raise InputError(f"{changed[0]} changed during the run. Run again once it is complete.")
        also_read = {name: digest for name, digest in read.items() if name not in recipe["raw"]}
        outputs = {name: self._run.datasets[name]["digest"] for name in node.outputs}
        return Receipt(recipe, outputs, also_read, store.tasks, notes), len(store.tasks) - len(store.made)

    def _execute(self, node: Node, hooks: PluginManager) -> None:
        try:
            if (reasons := self.reasons(node.inputs)) and ACCEPTS_UNAVAILABLE not in node.tags:
                raise Unsupported(reasons[0])
            Task(node, self._catalog, is_async=False, hook_manager=hooks, run_id=self._run.id).execute()
        except Unsupported as reason:
            for name in node.outputs:
                self.stored(name).save(Unavailable(str(reason)))
