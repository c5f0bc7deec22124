"""An unfinished download on disk: hidden files beside the place of the finished one."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from followlab.core.errors import InputError


class Part:
    """The bytes as they were sent, and which version of which address they are the start of."""

    def __init__(self, path: Path, url: str) -> None:
        self.url = url
        self.sent, self._note, self._unpacked = (
            path.with_name(f".{path.name}.{end}") for end in ("part", "version", "unpacked")
        )
        note = self._note.read_text("utf-8").split("\n") if self._note.exists() else []
        self.validator, self.encoding = note[1:] if len(note) == 3 and note[0] == url else ("", "")

    @property
    def size(self) -> int:
        return self.sent.stat().st_size if self.sent.exists() else 0

    @property
    def resumable(self) -> bool:
        return bool(self.validator and self.size)

    def begin(self, validator: str, encoding: str) -> None:
        self.discard()
        self.validator, self.encoding = validator, encoding
        self._note.write_text(f"{self.url}\n{validator}\n{encoding}", "utf-8")

    def content(self) -> Path:
        """The file that the bytes stand for. Raises EOFError for gzip that is cut short or corrupt."""
        if not self.encoding:
            return self.sent
        try:
            with gzip.open(self.sent) as packed, self._unpacked.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        except (zlib.error, gzip.BadGzipFile) as error:
            self.discard()
            raise EOFError from error
        return self._unpacked

    def discard(self) -> None:
        self.validator = ""
        for path in (self.sent, self._note, self._unpacked):
            path.unlink(missing_ok=True)

    def close(self) -> None:
        """Leave only what a later download can resume."""
        self._unpacked.unlink(missing_ok=True)
        if not self.resumable:
            self.discard()


@contextmanager
def open_part(path: Path, url: str) -> Iterator[Part]:
    """The part of `path`, for this process alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_name(f".{path.name}.lock")
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another download is writing {path}. Wait until it ends.") from None
    with held:
        part = Part(path, url)
        try:
            yield part
        finally:
            part.close()
            with suppress(PermissionError):  # Windows cannot delete an open file
                lock.unlink()
