"""Writing so that a reader sees all of a file or folder, or none of it."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from followlab.core.errors import InputError
from followlab.core.formats import check_format

FORMAT_VERSION = 1
UNFINISHED = ".unfinished-"


def is_unfinished(path: Path) -> bool:
    """Whether `scratch` gave this path."""
    return bool(re.fullmatch(re.escape(UNFINISHED) + "[0-9a-f]{32}", path.name))


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A new hidden path in `folder`; whatever is still there at the end is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{UNFINISHED}{uuid.uuid4().hex}"
    try:
        yield path
    finally:
        remove(path)


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A path to make a file or folder at, which becomes `target` once it is complete."""
    with scratch(target.parent) as path:
        yield path
        path.replace(target)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_in(folder: Path) -> dict[str, Path]:
    """Every file below `folder`, by its relative name."""
    return {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}


def write_record(path: Path, content: dict[str, Any]) -> None:
    with atomically(path) as unfinished:
        unfinished.write_text(json.dumps({"format_version": FORMAT_VERSION} | content), encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it and run again.") from error
    check_format(content.pop("format_version", None), FORMAT_VERSION, path)
    return content
