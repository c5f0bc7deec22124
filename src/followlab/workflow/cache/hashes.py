"""Content hashes, remembered for as long as a file is untouched."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from followlab.core.checksum import file_digest
from followlab.core.listing import is_hidden
from followlab.core.paths import checksum_in, files_in, is_remote, remote
from followlab.core.progress import progress
from followlab.workflow.datasets.files import read_record, write_record

# A file system's clock may tick this slowly, so a younger file could change again under the same stamp.
SETTLED_NS = 2 * 10**9


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def visible(files: Mapping[str, Path]) -> dict[str, Path]:
    """Opening a result leaves hidden files beside it (a file browser's, a spreadsheet's lock)."""
    return {name: file for name, file in files.items() if not is_hidden(file.name)}


def stamp(path: Path, fresh: bool = False) -> list[Any]:
    """Changes whenever the file does; the change time also catches a restored modification time."""
    if fresh and is_remote(path):
        remote(path).fs.invalidate_cache(remote(path).path)
    try:
        status = path.stat()
    except FileNotFoundError:
        return [0, 0, 0]
    if is_remote(path):
        return [status.st_size, checksum_in(status.as_info())]  # type: ignore[attr-defined]
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class Hashes:
    """What was worked out from each file, kept in `path` between runs."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._known: dict[str, list[Any]] = read_record(path) if path and path.exists() else {}
        self._young: set[str] = set()
        self._changed = False

    def recall(self, key: str, state: Any, compute: Callable[[], Any]) -> Any:
        """`compute()`, or its last result if `state` is as it was then."""
        if key not in self._known or self._known[key][0] != state:
            self._known[key] = [state, compute()]
            self._changed = True
        return self._known[key][1]

    def derived(self, path: Path, derive: Callable[[Path], Any]) -> Any:
        key, state = f"{derive.__name__}:{path}", stamp(path)
        if is_remote(path) and not state[1]:  # nothing would tell of a change
            return derive(path)
        if not is_remote(path) and time.time_ns() - max(state[1:]) < SETTLED_NS:
            self._young.add(key)
        return self.recall(key, state, lambda: derive(path))

    def file(self, path: Path) -> str:
        return self.derived(path, file_digest)

    def source(self, path: Path) -> str:
        """As `file`, but an object store's own checksum spares downloading the user's data."""
        return (is_remote(path) and stamp(path)[1]) or self.file(path)

    def matches(self, path: Path, digest: str) -> bool:
        """Whether the file has this digest of `source`, though it may have moved into a store since."""
        return self.source(path) == digest or self.file(path) == digest

    def sources(self, paths: Mapping[str, Path], label: str) -> dict[str, str]:
        digests: dict[str, str] = {}
        pool = ThreadPoolExecutor(4)
        try:
            for name, digest in zip(paths, pool.map(self.source, paths.values()), strict=True):
                digests[name] = digest
                progress(label, len(digests), len(paths))
        finally:
            pool.shutdown(cancel_futures=True)
        return digests

    def folder(self, path: Path) -> str:
        return self.together(files_in(path))

    def together(self, files: Mapping[str, Path]) -> str:
        """One digest for these files and their names."""
        return digest_of({name: self.file(file) for name, file in visible(files).items()})

    def save(self) -> None:
        if self._path and self._changed:
            write_record(self._path, {k: v for k, v in dict(self._known).items() if k not in self._young})
            self._changed = False
