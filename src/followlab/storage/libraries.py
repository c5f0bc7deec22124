"""The installed versions that stand behind an import."""

import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from followlab.storage.hashes import Hashes, digest_of


class Libraries:
    def __init__(self, hashes: Hashes) -> None:
        # Reading every library's metadata is slow; the names of their folders hold their versions.
        installed = sorted({p.name for folder in sys.path for p in Path(folder).glob("*.dist-info")})
        self._table = hashes.recall("libraries", digest_of(installed), _read_installed)

    def behind(self, packages: Iterable[str]) -> dict[str, str]:
        """The version of each library that provides one of the top-level `packages`, and of all it needs."""
        versions = {"python": "{}.{}".format(*sys.version_info)}
        waiting = [name for package in packages for name in self._table["providers"].get(package, [])]
        while waiting:
            name = waiting.pop()
            if name not in versions and name in self._table["versions"]:
                versions[name] = self._table["versions"][name]
                waiting += self._table["needs"][name]
        return dict(sorted(versions.items()))

    def required_by(self, library: str) -> dict[str, str]:
        versions = self._table["versions"]
        return {name: versions[name] for name in self._table["needs"].get(library, []) if name in versions}


def _read_installed() -> dict[str, Any]:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    versions, needs = {}, {}
    # Reversed, so that the copy that comes first on the path wins, as it does on import.
    for library in reversed(list(metadata.distributions())):
        about = library.metadata
        name = canonicalize_name(about["Name"] or "")
        required = [
            Requirement(line) for line in about.get_all("Requires-Dist") or [] if "extra ==" not in line
        ]
        versions[name] = about["Version"]
        needs[name] = [canonicalize_name(r.name) for r in required if not r.marker or r.marker.evaluate()]
    providers = {
        package: [canonicalize_name(name) for name in names]
        for package, names in metadata.packages_distributions().items()
    }
    return {"versions": versions, "needs": needs, "providers": providers}
