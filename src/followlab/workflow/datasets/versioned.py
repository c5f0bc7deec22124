"""The one stored dataset: a folder per version, which appears whole or not at all."""

from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, Version

from followlab.core.errors import InputError, Unavailable
from followlab.core.outputs import ABOUT, VERSION, is_version
from followlab.core.paths import locate, matching
from followlab.workflow.datasets import formats
from followlab.workflow.datasets.contents import copy_contents
from followlab.workflow.datasets.files import atomically, read_record, write_record
from followlab.workflow.datasets.partitions import Partitioned
from followlab.workflow.datasets.previews import preview_of

FORMATS: dict[str, type[formats.Format]] = {
    "pandas.ParquetDataset": formats.Parquet,
    "pandas.CSVDataset": formats.Csv,
    "json.JSONDataset": formats.Json,
    "text.TextDataset": formats.Text,
    "bytes": formats.Bytes,
    "figure": formats.Figure,
    "folder": formats.Folder,
    "partitions": Partitioned,
}


def versions_in(folder: Path) -> list[str]:
    """The complete versions of the dataset at `folder`, newest first."""
    names = (about.parent.name for about in matching(folder, f"*/{ABOUT}"))
    return sorted(filter(VERSION.fullmatch, names), reverse=True)


class VersionedDataset(AbstractVersionedDataset[Any, Any]):
    """Keeps another dataset as `<filepath>/<version>/<file name>`, as Kedro does, beside `about.json`.

    Args:
        filepath: A path or an fsspec URL.
        dataset: What reads and writes the file: a name in `FORMATS`, or any dataset's type or entry.
        version: Kedro's versions to load and to save.
        show: The title under which a run prints it.
        columns: What a run prints of a table, and what a preview leads with.
        borrowed: It belongs to another name, and loads as None if that name does not have it.
        credentials: The storage options of the URL.
        metadata: For plugins such as kedro-viz.
    """

    versioned = True

    def __init__(
        self,
        filepath: str,
        dataset: str | dict[str, Any],
        version: Version | None = None,
        show: str | None = None,
        columns: list[str] | None = None,
        borrowed: bool = False,
        credentials: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.root = locate(filepath, **storage_options(credentials))
        if isinstance(dataset, str):
            self.format = FORMATS[dataset]() if dataset in FORMATS else formats.Format({"type": dataset})
        else:
            self.format = formats.Format(dataset)
        self.show, self.columns, self.borrowed, self.metadata = show, columns, borrowed, metadata
        self._pinned: list[str] | None = None
        super().__init__(
            PurePosixPath(self.root.name), version or Version(None, None), bool, self._version_paths
        )
        if preview := preview_of(self.format, self._previewed, columns):
            self.preview = preview

    def pin(self, version: str | None) -> None:
        """Load and save this version from now on; None stands for a borrowed dataset that is absent."""
        self._pinned = [version] if version else []
        self.release()

    def resolve_save_version(self) -> str | None:
        return self._pinned[0] if self._pinned else super().resolve_save_version()

    def path(self, version: str | None = None) -> Path:
        return self.root / str(version or self.resolve_load_version()) / self.root.name

    def about(self, version: str | None = None) -> dict[str, Any]:
        return read_record(self.path(version).with_name(ABOUT))

    def load(self) -> Any:
        if not self.borrowed:
            return self.read(self.path())
        value = self.read(self.path()) if self.exists() else None
        return None if isinstance(value, Unavailable) else value

    def read(self, path: Path) -> Any:
        """The value of any version, by the path of its file."""
        about = read_record(path.with_name(ABOUT))
        return Unavailable(about["unavailable"]) if "unavailable" in about else self.format.read(path, about)

    def save(self, data: Any) -> None:
        if is_version(target := self.root / str(self.resolve_save_version())):
            raise InputError(
                f"{self.root} is saved once a run. A node that yields needs a PartitionedDataset."
            )
        with atomically(target) as folder:
            folder.mkdir()
            if isinstance(data, Unavailable):
                about = {"unavailable": data.reason}
            else:
                about = self.format.write(data, folder / self.root.name, self.root)
            write_record(folder / ABOUT, about)

    def copy_version(self, old: str, new: str) -> None:
        with atomically(self.root / new) as folder:
            copy_contents(self.root / old, folder)

    def _version_paths(self, pattern: str) -> list[str]:
        versions = versions_in(self.root) if self._pinned is None else self._pinned
        return [str(self.path(version)) for version in versions]

    def _previewed(self) -> Any:
        value = self.load() if self.exists() else None
        return Unavailable("No run has stored this yet.") if value is None else value

    def _exists(self) -> bool:
        return self.path().with_name(ABOUT).exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.root), "dataset": self.format.config["type"]}


def storage_options(credentials: dict[str, Any] | None) -> dict[str, Any]:
    """Workers and other runs write to the outputs too, so no listing of them may be remembered."""
    return (credentials or {}) | {"use_listings_cache": False}
