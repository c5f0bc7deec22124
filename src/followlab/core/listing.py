"""The files under `raw=`: the one list that a run records and that a reader works through."""

from collections import deque
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from followlab.core.errors import InputError
from followlab.core.outputs import is_output
from followlab.core.paths import files_in, is_remote

_SYSTEM_NAMES = ("lost+found", "$RECYCLE.BIN", "System Volume Information", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Listing:
    """Names are paths below `raw`. Hidden files and followlab's own outputs are no part of it."""

    files: dict[str, Path] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # linked folders that were not entered, and why


def raw_folder(raw: Path) -> Path:
    """The folder that the names of raw files are relative to."""
    return raw if raw.is_dir() else raw.parent


def is_hidden(name: str) -> bool:
    """Whether a file or folder is the system's own, or a spreadsheet's lock."""
    return name.startswith((".", "~$")) or name.endswith(":Zone.Identifier") or name in _SYSTEM_NAMES


def list_files(raw: Path) -> Listing:
    """Every file at or below `raw`. Linked folders are entered, but no folder twice."""
    if not raw.is_dir():
        return Listing({raw.name: raw} if raw.is_file() else {})
    if is_remote(raw):
        return Listing(_in_store(raw))
    files, links = {}, {}
    entered: dict[Path, str] = {}
    waiting = deque([raw])
    while waiting:
        folder = waiting.popleft()
        real, name = folder.resolve(), folder.relative_to(raw).as_posix()
        if real in entered:
            links[name] = f"leads to the same folder as {entered[real]}/"
        elif folder != raw and folder.parent.resolve().is_relative_to(real):
            links[name] = "leads back to a folder above it"
        else:
            entered[real] = name
            for path in _entries(folder):
                if not path.is_dir():
                    files[path.relative_to(raw).as_posix()] = path
                elif path.is_symlink():
                    waiting.append(path)  # last, so that a folder keeps its own name when a link is added
                else:
                    waiting.appendleft(path)
    return Listing({name: files[name] for name in sorted(files, key=PurePosixPath)}, links)


def _in_store(raw: Path) -> dict[str, Path]:
    """An object store has no links, and lists all at once."""
    left_out = cache(lambda part: is_hidden(part.name) or is_output(raw / str(part)))
    files = {PurePosixPath(name): path for name, path in files_in(raw).items()}
    return {str(n): files[n] for n in sorted(files) if not any(map(left_out, [*n.parents[:-1], n]))}


def _entries(folder: Path) -> list[Path]:
    entries = []
    for path in sorted(folder.iterdir()):
        if is_hidden(path.name):
            continue
        if path.is_symlink() and not path.exists():
            raise InputError(f"{path} is a link to {path.readlink()}, which is not there. Mend or remove it.")
        if (path.is_file() or path.is_dir()) and not is_output(path.resolve() if path.is_dir() else path):
            entries.append(path)
    return entries
