"""The cache entries of one name's nodes, in `<out>/runs/<name>/nodes`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from followlab.core.paths import matching
from followlab.workflow.cache.hashes import digest_of
from followlab.workflow.datasets.files import read_record, write_record

LAST = "last.json"


@dataclass
class CacheEntry:
    """That a cache key gave outputs with these digests."""

    key: dict[str, Any]
    outputs: dict[str, str]
    also_read: dict[str, str]  # files outside `raw` that a reader took, such as a companion
    tasks: list[str]
    notes: list[str]


class NodeCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, node: str, key: dict[str, Any]) -> CacheEntry | None:
        return _read(self._folder / node / f"{digest_of(key)}.json")

    def last(self, node: str) -> CacheEntry | None:
        """The entry that the node last made or reused."""
        last = self._folder / node / LAST
        return _read(last.with_name(read_record(last)["file"])) if last.exists() else None

    def all_last(self) -> list[CacheEntry]:
        return [
            entry for last in matching(self._folder, f"*/{LAST}") if (entry := self.last(last.parent.name))
        ]

    def save(self, node: str, entry: CacheEntry, new: bool = True) -> None:
        path = self._folder / node / f"{digest_of(entry.key)}.json"
        if new:
            content = asdict(entry)
            write_record(path, {"recipe": content.pop("key"), **content})
        if new or not (last := path.with_name(LAST)).exists() or read_record(last)["file"] != path.name:
            write_record(path.with_name(LAST), {"file": path.name})


def _read(path: Path) -> CacheEntry | None:
    try:
        content = read_record(path)
    except FileNotFoundError:
        return None
    return CacheEntry(content.pop("recipe"), **content)
