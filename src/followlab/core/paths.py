"""Local paths and fsspec URLs behind one interface, that of `pathlib.Path`."""

import glob
import os
import posixpath
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from upath import UPath

from followlab.core.errors import InputError

_CHECKSUMS = ("md5Hash", "crc32c", "ETag", "etag")  # as the object stores name them


def without_file_scheme(place: str) -> str:
    """A `file://` URL as a path, and `~` expanded. Any other URL stays."""
    if place.startswith("file://"):
        place = url2pathname(place.removeprefix("file://").removeprefix("localhost"))
    return place.rstrip("/") if "://" in place else Path(place).expanduser().as_posix()


def locate(place: str, base: Path | None = None, **storage_options: Any) -> Path:
    """The absolute path of `place`, which is a URL or else relative to `base`."""
    if "://" not in (place := without_file_scheme(place)):
        return ((base or Path.cwd()) / place).resolve()
    try:
        return cast(Path, UPath(place, **storage_options))
    except ValueError as error:
        raise InputError(f"{place} is no URL that fsspec knows: {error}") from None


def holds_secret(place: str) -> bool:
    """Whether a URL has a password or a signed query."""
    return "://" in place and bool(urlsplit(place).password or urlsplit(place).query)


def is_remote(path: object) -> bool:
    return isinstance(path, UPath) and not isinstance(path, Path)


def remote(path: Path) -> UPath:
    return cast(UPath, path)


def connect(path: Path) -> None:
    """Refuse a URL whose store does not answer. Each file system has errors of its own."""
    if is_remote(path):
        try:
            remote(path).fs.invalidate_cache()
            remote(path).fs.ls(remote(path).path)
        except FileNotFoundError:
            return
        except Exception as error:
            raise InputError(f"{path} cannot be reached: {error}") from error


def checksum_in(info: Mapping[str, Any]) -> str | None:
    """What an object store's description of a file says of its content."""
    return next((f"{key}:" + str(info[key]).strip('"') for key in _CHECKSUMS if info.get(key)), None)


def files_in(folder: Path) -> dict[str, Path]:
    """Every file below `folder`, by its relative name."""
    if not is_remote(folder):
        return {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}
    root = remote(folder).path.rstrip("/") + "/"
    names = [name.removeprefix(root) for name in remote(folder).fs.find(root) if name.startswith(root)]
    return {name: folder / name for name in sorted(names) if name and not name.endswith("/")}


def matching(folder: Path, pattern: str) -> list[Path]:
    """`folder.glob`, sorted. In a URL, that would take a bracket in the folder's own name for a pattern."""
    if not is_remote(folder):
        return sorted(folder.glob(pattern))
    root = remote(folder).path.rstrip("/") + "/"
    return [folder / name.removeprefix(root) for name in remote(folder).fs.glob(glob.escape(root) + pattern)]


def read_at_once(path: Path) -> bytes:
    """In one request, so that an object which is replaced meanwhile is read whole, old or new."""
    return remote(path).fs.cat_file(remote(path).path) if is_remote(path) else path.read_bytes()


def delete_file(path: Path) -> None:
    """In a URL, `unlink` would take the name for a pattern."""
    with suppress(FileNotFoundError):
        if is_remote(path):
            remote(path).fs.rm_file(remote(path).path)
        else:
            path.unlink()


def relative(path: Path, folder: Path) -> str:
    """The way from `folder` to `path`, which may lead upward; or `path`, if only one is a URL."""
    if is_remote(path) != is_remote(folder):
        return str(path)
    if is_remote(path):
        return posixpath.relpath(remote(path).path, remote(folder).path)
    return Path(os.path.relpath(path, folder)).as_posix()


@contextmanager
def local_copies(paths: Iterable[Path]) -> Iterator[list[Path]]:
    """The files on this machine's disk, in folders named as theirs. Messages name the originals."""
    paths = list(paths)
    if not any(map(is_remote, paths)):
        yield paths
        return
    with tempfile.TemporaryDirectory(prefix="followlab-") as folder:
        # A key may hold "..", which must not lead out of the folder.
        copies = [Path(folder, *(p for p in remote(path).path.split("/") if p != "..")) for path in paths]
        for path, copy in zip(map(remote, paths), copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            path.fs.get_file(path.path, str(copy))
        try:
            yield copies
        except InputError as error:
            raise type(error)(str(error).replace(f"{folder}/", f"{remote(paths[0]).protocol}://")) from None
