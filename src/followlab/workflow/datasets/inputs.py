"""The two datasets that no node makes: the raw files, and the facts about a run."""

from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from followlab.core.paths import locate


class RawDataset(AbstractDataset[None, Path]):
    """The user's file or folder. It loads as its path, and is never written."""

    def __init__(
        self, filepath: str, credentials: dict[str, Any] | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        self._path, self.metadata = locate(filepath, **credentials or {}), metadata

    def load(self) -> Path:
        return self._path

    def save(self, data: None) -> None:
        raise DatasetError("Raw data is read-only.")

    def _exists(self) -> bool:
        return self._path.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self._path)}


class ProvenanceDataset(AbstractDataset[dict[str, Any], dict[str, Any]]):
    """What a run's results rest on. It holds no time or run id, so it changes only when they may."""

    def __init__(self, metadata: dict[str, Any] | None = None) -> None:
        self.facts: dict[str, Any] = {}
        self.metadata = metadata

    def load(self) -> dict[str, Any]:
        return self.facts

    def save(self, data: dict[str, Any]) -> None:
        self.facts = data

    def _describe(self) -> dict[str, Any]:
        return {}
