"""A node's cache key is all that its result depends on. A node is stale when its key has no entry."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kedro.io.core import is_parameter
from kedro.pipeline import Node

from followlab.core.wording import listed
from followlab.workflow import VersionedDataset, accepts_unavailable
from followlab.workflow.cache.code import CodeFinder
from followlab.workflow.cache.fingerprint import Fingerprint, differences, flatten
from followlab.workflow.cache.hashes import Hashes, stamp
from followlab.workflow.parameters import RunSettings


@dataclass
class Plan:
    """The part of a cache key that is known before anything runs."""

    key: dict[str, Any]
    stamps: dict[Path, list[Any]]

    @property
    def code_was_edited(self) -> bool:
        """Nodes import their modules late, so after an edit we cannot tell which code ran."""
        return any(stamp(path) != before for path, before in self.stamps.items())


def plan(node: Node, catalog: Any, hashes: Hashes, finder: CodeFinder) -> Plan:
    describe = Fingerprint(hashes)
    parameters: dict[str, Any] = {}
    for name in filter(is_parameter, node.inputs):
        value = catalog.load(name)
        given = value if name == "parameters" else {name.removeprefix("params:"): value}
        parameters |= flatten(describe({k: v for k, v in given.items() if k not in RunSettings.model_fields}))
    wiring = {"function": describe(node.func), "inputs": node.inputs, "outputs": node.outputs}
    formats = [catalog[name].config for name in node.outputs if isinstance(catalog[name], VersionedDataset)]
    code = finder.used_by(describe.functions, describe.modules)
    key = {
        "wiring": wiring | {"formats": formats, "accepts_unavailable": accepts_unavailable.marks(node)},
        "parameters": parameters,
        "code": code.digests,
        "libraries": code.libraries,
    }
    return Plan(key, {path: stamp(path) for path in code.files})


def what_changed(old: dict[str, Any], new: dict[str, Any]) -> str:
    """How the key `new` differs from `old`, in a few words."""
    changes = []
    for part, title in [
        ("raw", "raw data"),
        ("parameters", "parameter"),
        ("inputs", "input"),
        ("libraries", "library"),
        ("code", "code"),
        ("wiring", "wiring"),
    ]:
        names = differences(old[part], new[part])
        if part in ("parameters", "libraries"):
            names = [f"{name} ({old[part].get(name)} -> {new[part].get(name)})" for name in names]
        if names:
            changes.append(f"{title} changed: {listed(names)}")
    return "; ".join(changes)
