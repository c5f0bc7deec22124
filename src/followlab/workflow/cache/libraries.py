"""The installed versions that stand behind an import."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from followlab.workflow.cache.hashes import Hashes, digest_of


class Libraries:
    """Reading their metadata is slow, so it is redone only when the folders, named by version, change."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        folders = [path for folder in sys.path for path in sorted(Path(folder).glob("*.*-info"))]
        self._state = digest_of(sorted({folder.name for folder in folders}))
        # Reversed, so that the copy that comes first on the path wins, as it does on import.
        self._folders = {canonicalize_name(f.stem.partition("-")[0]): f for f in reversed(folders)}
        self._packages = hashes.recall(
            "packages", self._state, lambda: {name: _packages_of(f) for name, f in self._folders.items()}
        )

    def behind(self, packages: Iterable[str]) -> dict[str, str]:
        """The version of each library that provides one of the top-level `packages`, and of all it needs."""
        versions, wanted = {"python": "{}.{}".format(*sys.version_info)}, set(packages)
        waiting = [name for name, provided in self._packages.items() if wanted.intersection(provided)]
        while waiting:
            name = waiting.pop()
            if name not in versions and name in self._folders:
                versions[name] = self._about(name)["version"]
                waiting += self._about(name)["needs"]
        return dict(sorted(versions.items()))

    def required_by(self, library: str) -> dict[str, str]:
        needs = self._about(library)["needs"] if library in self._folders else []
        return {name: self._about(name)["version"] for name in needs if name in self._folders}

    def _about(self, library: Any) -> dict[str, Any]:
        return self._hashes.recall(f"library:{library}", self._state, lambda: _about(self._folders[library]))


@cache
def _packages_of(folder: Path) -> list[str]:
    # `metadata.packages_distributions` gives the same, but takes a second over a library as large as torch.
    library = metadata.Distribution.at(folder)
    lines = (library.read_text("RECORD") or library.read_text("top_level.txt") or "").splitlines()
    return sorted({first.partition(".")[0] for first in {line.partition("/")[0] for line in lines}})


@cache
def _about(folder: Path) -> dict[str, Any]:
    from packaging.requirements import Requirement

    library = metadata.Distribution.at(folder)
    required = [Requirement(line) for line in library.requires or [] if "extra ==" not in line]
    needs = [canonicalize_name(need.name) for need in required if not need.marker or need.marker.evaluate()]
    return {"version": library.version, "needs": needs}
