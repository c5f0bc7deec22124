"""Digests of a user's own datasets, which lie wherever their catalog entries say."""

from typing import Any

from kedro.io import AbstractVersionedDataset, MemoryDataset

from followlab.core.paths import connect, files_in, locate
from followlab.workflow.cache.fingerprint import Fingerprint
from followlab.workflow.cache.hashes import Hashes, digest_of, visible

_NO_EFFECT = ("credentials", "metadata")


def in_memory(catalog: Any, name: str) -> bool:
    return isinstance(catalog[name], MemoryDataset)


def external_digest(catalog: Any, name: str, hashes: Hashes) -> str | None:
    """Of the dataset's entry and files. None if it is absent or has none, as a database or a web API."""
    dataset = catalog[name]
    if in_memory(catalog, name):
        return digest_of(Fingerprint(hashes)(dataset.load())) if dataset.exists() else None
    entry = catalog.config_resolver.resolve_pattern(name)
    if isinstance(dataset, AbstractVersionedDataset):
        place = entry.get("filepath")
    else:  # another dataset's `filepath` may hold only its query
        place = entry.get("path") if str(entry.get("type")).endswith("PartitionedDataset") else None
    if not place:
        return None
    options = (entry.get("credentials") or {}) | (entry.get("fs_args") or {})
    connect(path := locate(place, **{k: v for k, v in options.items() if not k.startswith("open_args")}))
    if entry.get("versioned") and dataset.exists():
        path /= dataset.resolve_load_version()
    if not (files := {"": path} if path.is_file() else visible(files_in(path))):
        return None
    arguments = Fingerprint(hashes)({key: value for key, value in entry.items() if key not in _NO_EFFECT})
    return digest_of([arguments, {inner: hashes.source(file) for inner, file in files.items()}])
