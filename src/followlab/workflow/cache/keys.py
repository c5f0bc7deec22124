"""A node's cache key is all that its result depends on. A node is stale when its key has no entry."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from kedro.io.core import is_parameter
from kedro.pipeline import Node

from followlab.core.wording import listed
from followlab.workflow import accepts_unavailable
from followlab.workflow.cache.code import CodeFinder
from followlab.workflow.cache.fingerprint import Fingerprint, differences, flatten
from followlab.workflow.cache.hashes import Hashes, digest_of, stamp
from followlab.workflow.parameters import RunSettings

MASK = "private, with the digest "


@dataclass
class Plan:
    """The part of a cache key that is known before anything runs."""

    key: dict[str, Any]
    stamps: dict[Path, list[Any]]

    @property
    def code_was_edited(self) -> bool:
        """Nodes import their modules late, so after an edit we cannot tell which code ran."""
        return any(stamp(path) != before for path, before in self.stamps.items())


def plan(node: Node, catalog: Any, hashes: Hashes, finder: CodeFinder, private: Collection[str]) -> Plan:
    """Of the `private` parameters, the key holds only a digest."""
    describe = Fingerprint(hashes)
    parameters: dict[str, Any] = {}
    for name in filter(is_parameter, node.inputs):
        value = catalog.load(name)
        for key, item in (value if name == "parameters" else {name.removeprefix("params:"): value}).items():
            if key not in RunSettings.model_fields:
                parameters |= flatten(
                    {key: masked(describe(item)) if key.partition(".")[0] in private else describe(item)}
                )
    entries = {}
    for name in filterfalse(is_parameter, [*node.inputs, *node.outputs]):
        entry = catalog.config_resolver.resolve_pattern(name) or {}
        describe.modules |= _modules_named(entry)
        entries[name] = describe([entry.get("dataset"), entry.get("validator")])
    wiring = {
        "function": describe(node.func),
        "node": repr(node),  # which argument gets which dataset
        "entries": digest_of(entries),
        "accepts_unavailable": accepts_unavailable.marks(node),
    }
    code = finder.used_by(describe.functions, describe.modules)
    key = {
        "wiring": wiring,
        "parameters": parameters,
        "code": code.digests,
        "libraries": code.libraries,
    }
    return Plan(key, {path: stamp(path) for path in code.files})


def masked(value: Any) -> str:
    return MASK + digest_of(value)[:16]


def _modules_named(entry: Mapping[str, Any]) -> set[str]:
    """Those of a catalog entry's dataset classes and validator, which may be the user's own."""
    modules = set()
    for key, value in entry.items():
        if isinstance(value, Mapping) and key in ("dataset", "validator"):
            modules |= _modules_named(value)
        elif isinstance(value, str) and key in ("type", "dataset", "validator", "class") and "." in value:
            modules.add(value.rpartition(".")[0])
    return modules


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
            sides = [(name, old[part].get(name), new[part].get(name)) for name in names]
            names = [f"{name} ({before} -> {now})" if before != now else name for name, before, now in sides]
        if names:
            changes.append(f"{title} changed: {listed(names)}")
    return "; ".join(changes)
