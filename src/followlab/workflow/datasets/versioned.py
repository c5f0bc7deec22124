"""The base of every stored dataset: a folder per version, which appears whole or not at all."""

import copy
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any, Self

from kedro.io import AbstractVersionedDataset, Version

from followlab.core.errors import Unavailable
from followlab.core.outputs import ABOUT, is_version
from followlab.workflow.datasets.contents import copy_contents
from followlab.workflow.datasets.files import atomically, read_record, write_record


def versions_in(folder: Path) -> list[str]:
    """The complete versions of the dataset at `folder`, newest first."""
    return sorted((path.name for path in folder.glob("*") if is_version(path)), reverse=True)


class Stored(AbstractVersionedDataset[Any, Any]):
    """Kept as `<filepath>/<version>/<file name>`, as Kedro does, with `about.json` beside it.

    `show` is the title under which a run prints it, and `columns` what it prints of a table. A `borrowed`
    dataset belongs to another name, and loads as None if that name does not have it.
    """

    versioned = True

    def __init__(
        self,
        filepath: str,
        version: Version | None = None,
        show: str | None = None,
        columns: list[str] | None = None,
        borrowed: bool = False,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.root = Path(filepath)
        self.show, self.columns, self.borrowed, self.metadata = show, columns, borrowed, metadata
        self._absent = False

    @abstractmethod
    def write(self, data: Any, path: Path) -> dict[str, Any] | None:
        """Write `data` at `path`; return what `read` needs to know besides."""

    @abstractmethod
    def read(self, path: Path, about: dict[str, Any]) -> Any: ...

    def intact(self, version: str) -> bool:
        """Whether what the version needs outside its own folder is there."""
        return True

    def pin(self, version: str | None) -> None:
        """Load and save this version from now on; None stands for a borrowed dataset that is absent."""
        self._version, self._absent = Version(version, version), version is None

    def at(self, root: Path, version: str) -> Self:
        """A dataset of this type that is pinned to a version in `root`."""
        other = copy.copy(self)
        other.root, other._filepath = root, PurePosixPath(root.as_posix())
        other.pin(version)
        return other

    def path(self, version: str | None = None) -> Path:
        return Path(self._get_versioned_path(version) if version else self._get_load_path())

    def about(self, version: str | None = None) -> dict[str, Any]:
        return read_record(self.path(version).with_name(ABOUT))

    def load(self) -> Any:
        if self.borrowed and (self._absent or not self._exists()):
            return None
        about = self.about()
        if "unavailable" in about:
            return None if self.borrowed else Unavailable(about["unavailable"])
        return self.read(self.path(), about)

    def previewed(self) -> Any:
        """What kedro-viz shows: the newest value, or `Unavailable`."""
        value = self.load() if self._exists() else None
        return Unavailable("No run has stored this yet.") if value is None else value

    def save(self, data: Any) -> None:
        target = Path(self._get_save_path())
        with atomically(target.parent) as folder:
            folder.mkdir()
            if isinstance(data, Unavailable):
                about = {"unavailable": data.reason}
            else:
                about = self.write(data, folder / target.name) or {}
            write_record(folder / ABOUT, about)

    def copy_version(self, old: str, new: str) -> None:
        with atomically(self.root / new) as folder:
            copy_contents(self.root / old, folder)

    def _get_versions(self) -> list[str]:
        return [str(self.path(version)) for version in versions_in(self.root)]

    def _exists(self) -> bool:
        return bool(versions_in(self.root)) and self.path().with_name(ABOUT).exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}
