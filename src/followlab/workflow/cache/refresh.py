"""Brings each node of a pipeline up to date: by its cached result if there is one, else by running it."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from kedro.io.core import is_parameter
from kedro.pipeline import Node, Pipeline

from followlab.core.errors import InputError, Unavailable, Unsupported, nearest
from followlab.core.listing import raw_folder
from followlab.core.paths import relative
from followlab.workflow import ProvenanceDataset, RawDataset, VersionedDataset, accepts_unavailable
from followlab.workflow.cache import tasks
from followlab.workflow.cache.code import CodeFinder
from followlab.workflow.cache.entries import CacheEntry
from followlab.workflow.cache.external import external_digest, in_memory
from followlab.workflow.cache.hashes import Hashes, digest_of
from followlab.workflow.cache.keys import plan, what_changed
from followlab.workflow.datasets.contents import contents
from followlab.workflow.datasets.versioned import versions_in
from followlab.workflow.runs.notes import collecting_notes
from followlab.workflow.runs.records import NodeRecord, Records, RunRecord


class Refresh:
    """Inputs count by their content, so a result that comes out the same makes nothing further stale."""

    def __init__(
        self,
        pipeline: Pipeline,
        catalog: Any,
        execute: Callable[[Node], object],
        records: Records,
        run: RunRecord,
        hashes: Hashes,
        raw: Path,
        provenance: dict[str, Any],
        private: Collection[str],
    ) -> None:
        self._catalog, self._run_node, self._records, self._run = catalog, execute, records, run
        self._hashes, self._raw_folder, self._force = hashes, raw_folder(raw), run.parameters["force"]
        self._final, self._made = pipeline.outputs(), pipeline.all_outputs()
        self._uses_left = Counter(name for node in pipeline.nodes for name in set(node.inputs))
        self._digests: dict[str, str | None] = {}
        self._raw_inputs: set[str] = set()
        self._postponed: dict[str, Node] = {}  # a dataset in memory is made only once a stale node needs it
        self.unavailable: dict[str, str] = {}  # dataset -> reason

        for name in pipeline.inputs():
            if name not in catalog:
                raise InputError(_missing(name, [*catalog.keys(), *pipeline.all_outputs()]))
        for name in pipeline.all_outputs():
            catalog.get(name, fallback_to_runtime_pattern=True)
        finder = CodeFinder(hashes)
        self._plans = {node: plan(node, catalog, hashes, finder, private) for node in pipeline.nodes}
        run.code["digest"] = finder.digest_of_package("followlab")
        finder.drop_stale_kernels()
        self.modules = finder.modules()
        for planned in self._plans.values():
            run.libraries |= planned.key["libraries"]
            run.modules |= planned.key["code"]
        provenance = provenance | {"libraries": finder.libraries.required_by("followlab")}
        for name in pipeline.inputs():
            if not is_parameter(name):
                self._pin_input(name, provenance)

    def stored(self, name: str) -> VersionedDataset | None:
        dataset = self._catalog[name]
        return dataset if isinstance(dataset, VersionedDataset) else None

    def reasons(self, names: Iterable[str]) -> list[str]:
        """Why those of these datasets that are unavailable are so."""
        return list(dict.fromkeys(self.unavailable[name] for name in names if name in self.unavailable))

    def update(self, node: Node) -> NodeRecord:
        started = time.perf_counter()
        inputs = [name for name in node.inputs if not is_parameter(name) and name not in self._raw_inputs]
        for name in inputs:
            if name not in self._digests:  # a transcoded dataset, saved under its other name
                self._use_external(name)
        key = self._plans[node].key | {
            "inputs": {name: self._digests[name] for name in inputs},
            "raw": self._run.raw | self._run.raw_links if self._raw_inputs & set(node.inputs) else {},
        }
        entry = None if self._force else self._records.cache.get(node.name, key)
        reason = self._reuse(node, entry) if entry else self._why_stale(node, key)
        if entry is None or reason:
            entry, reused = self._compute(node, key)
            reason += f" ({reused} of {len(entry.tasks)} parts reused)" if reused else ""
        if not (reason and self._plans[node].code_was_edited):
            self._records.cache.save(node.name, entry, new=bool(reason))
        self._run.raw_also |= entry.also_read
        seconds = round(time.perf_counter() - started, 3)
        record = NodeRecord(bool(reason), reason, seconds, inputs, node.outputs, entry.tasks, entry.notes)
        self._run.nodes[node.name] = record
        self._release_inputs(node)
        return record

    def _release_inputs(self, node: Node) -> None:
        """Free what a node made once the last has used it. A postponed node may yet need its inputs."""
        if node not in self._postponed.values():
            for name in set(node.inputs) & self._made:
                self._uses_left[name] -= 1
                if not self._uses_left[name]:
                    self._catalog.release(name)

    def _pin_input(self, name: str, provenance: dict[str, Any]) -> None:
        dataset = self._catalog[name]
        if isinstance(dataset, RawDataset):
            self._raw_inputs.add(name)
            return
        if isinstance(dataset, ProvenanceDataset):
            dataset.save(provenance)
            self._digests[name] = digest_of(provenance)
        elif not isinstance(dataset, VersionedDataset):
            self._use_external(name)
            if in_memory(self._catalog, name) and isinstance(value := dataset.load(), Unavailable):
                self.unavailable[name] = value.reason
        elif versions := versions_in(dataset.root):
            self._use(name, versions[0])
        elif dataset.borrowed:
            dataset.pin(None)
            self._digests[name] = None
        else:
            raise InputError(_missing(name, set(self._catalog.keys()) - {name}))

    def _use(self, name: str, version: str, digest: str | None = None) -> None:
        dataset = self._catalog[name]
        dataset.pin(version)
        self._digests[name] = digest = digest or self._hashes.together(contents(dataset.root / version))
        if (reason := dataset.about().get("unavailable")) and not dataset.borrowed:
            self.unavailable[name] = reason
        path = relative(dataset.root, self._records.out)
        self._run.datasets[name] = {"path": path, "version": version, "digest": digest}

    def _use_external(self, name: str) -> None:
        """What cannot be watched counts as new in every run."""
        digest = external_digest(self._catalog, name, self._hashes)
        self._digests[name] = digest or self._run.id
        if digest and not in_memory(self._catalog, name):
            self._run.external[name] = digest

    def _why_stale(self, node: Node, key: dict[str, Any]) -> str:
        if self._force:
            return "forced"
        last = self._records.cache.last(node.name)
        return what_changed(last.key, key) if last else "first run"

    def _reuse(self, node: Node, entry: CacheEntry) -> str:
        """Use the entry's outputs, or say why they will not do."""
        for name, digest in entry.also_read.items():
            path = self._raw_folder / name
            if not path.is_file() or self._hashes.source(path) != digest:
                return f"raw data changed: {name}"
        unsaved = {name for name in node.outputs if in_memory(self._catalog, name)}
        if not node.outputs or (unsaved and unsaved - self._final != set(node.outputs)):
            return "not all that it makes is saved"
        found = {name: self._find(name, entry.outputs[name]) for name in node.outputs if name not in unsaved}
        if lost := [name for name, version in found.items() if not version]:
            return f"output missing or altered: {', '.join(lost)}"
        for name, digest in entry.outputs.items():
            if name in unsaved:
                self._digests[name], self._postponed[name] = digest, node
            elif (dataset := self.stored(name)) is None:
                self._use_external(name)
            elif found[name] == versions_in(dataset.root)[0]:
                self._use(name, found[name], digest)
            else:  # whoever opens the newest version expects the result of the last run
                dataset.copy_version(found[name], self._run.id)
                self._use(name, self._run.id)
        return ""

    def _find(self, name: str, digest: str) -> str:
        """The version of a dataset that has this digest, if any."""
        if (dataset := self.stored(name)) is None:
            return "only" if external_digest(self._catalog, name, self._hashes) == digest else ""
        for version in versions_in(dataset.root):
            dataset.about(version)  # refuses a newer format
            same = self._hashes.together(contents(dataset.root / version)) == digest
            if same and dataset.format.intact(dataset.path(version)):
                return version
        return ""

    def _compute(self, node: Node, key: dict[str, Any]) -> tuple[CacheEntry, int]:
        code = digest_of([key["code"], key["libraries"]])
        cache = tasks.TaskCache(self._records.partitions, self._hashes, code, reuse=not self._force)
        for dataset in filter(None, map(self.stored, node.outputs)):
            dataset.pin(self._run.id)
        token = tasks.current.set(cache)
        try:
            with collecting_notes() as notes:
                self._execute(node)
        finally:
            tasks.current.reset(token)
            if self._plans[node].code_was_edited:
                cache.forget_new_tasks()
        for name in node.outputs:
            if self.stored(name):
                self._use(name, self._run.id)
            elif in_memory(self._catalog, name):
                self._digests[name] = digest_of([key, name])
            elif name in self.unavailable:
                self._digests[name] = self._run.id
            else:
                self._use_external(name)

        read = {relative(path, self._raw_folder): digest for path, digest in cache.files.items()}
        if changed := [name for name, digest in read.items() if key["raw"].get(name, digest) != digest]:
            raise InputError(f"{changed[0]} changed during the run. Run again once it is complete.")
        also_read = {name: digest for name, digest in read.items() if name not in key["raw"]}
        outputs = {name: str(self._digests[name]) for name in node.outputs}
        return CacheEntry(key, outputs, also_read, cache.tasks, notes), len(cache.tasks) - len(cache.made)

    def _execute(self, node: Node) -> None:
        for name in node.inputs:
            if maker := self._postponed.get(name):
                self._execute(maker)
                self._postponed = {other: n for other, n in self._postponed.items() if n is not maker}
                self._release_inputs(maker)
                record = self._run.nodes[maker.name]
                record.ran, record.reason = True, f"{node.name} needs what it keeps in memory"
        try:
            if (reasons := self.reasons(node.inputs)) and not accepts_unavailable.marks(node):
                raise Unsupported(reasons[0])
            self._run_node(node)
        except Unsupported as reason:
            for name in node.outputs:
                self.unavailable[name] = str(reason)
                if self.stored(name) or in_memory(self._catalog, name):
                    self._catalog[name].save(Unavailable(str(reason)))


def _missing(name: str, known: Iterable[str]) -> str:
    if is_parameter(name):
        return f"A node takes '{name}', but no parameter of that name is set."
    return f"No node makes '{name}'. {nearest(name, [other for other in known if not is_parameter(other)])}"
