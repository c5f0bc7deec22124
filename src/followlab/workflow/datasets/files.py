"""Writing so that a reader sees all of a file or version, or none of it."""

import json
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from followlab.core.errors import InputError
from followlab.core.formats import check_format
from followlab.core.outputs import ABOUT
from followlab.core.paths import delete_file, files_in, is_remote, read_at_once, remote

FORMAT_VERSION = 1
UNFINISHED = ".unfinished-"


def is_unfinished(path: Path) -> bool:
    """Whether `scratch` gave this path."""
    return bool(re.fullmatch(re.escape(UNFINISHED) + "[0-9a-f]{32}", path.name))


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A new hidden path in `folder`; whatever is still there at the end is removed."""
    make_folder(folder)
    path = folder / f"{UNFINISHED}{uuid.uuid4().hex}"
    try:
        yield path
    finally:
        if is_remote(path):
            for file in files_in(path).values():
                delete_file(file)
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def make_folder(folder: Path) -> None:
    if not is_remote(folder):  # there it would make a bucket, and folders need no making
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A local path at which to make what `publish` then puts in `folder`."""
    if is_remote(folder):
        with tempfile.TemporaryDirectory(prefix="followlab-") as local:
            yield Path(local, "staged")
    else:
        with scratch(folder) as path:
            yield path


def publish(staged: Path, target: Path) -> None:
    """An object store cannot rename a folder, so there a version is complete once it has its about.json."""
    if not is_remote(target):
        staged.replace(target)
        return
    files = files_in(staged) if staged.is_dir() else {"": staged}
    for name in sorted(files, key=lambda name: name == ABOUT):
        remote(target).fs.put_file(str(files[name]), remote(target / name).path)


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A local path to make a file or version at, which becomes `target` once it is complete."""
    with staging(target.parent) as path:
        yield path
        publish(path, target)


def write_record(path: Path, content: dict[str, Any]) -> None:
    with atomically(path) as unfinished:
        unfinished.write_text(
            json.dumps({"format_version": FORMAT_VERSION} | content, default=str), encoding="utf-8"
        )


def read_record(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_at_once(path))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it and run again.") from error
    check_format(content.pop("format_version", None), FORMAT_VERSION, path)
    return content
