"""The code and libraries that a node uses, found from its imports."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.util import find_spec, resolve_name
from pathlib import Path

from kedro.framework import project

from followlab.core.paths import files_in, relative
from followlab.workflow.cache.hashes import Hashes, digest_of, stamp
from followlab.workflow.cache.libraries import Libraries
from followlab.workflow.cache.modules import ALWAYS, WHOLE, summarise

# These decide where and whether work is done, never what it gives.
# A source's reader counts through the parameter that names it.
MACHINERY = (
    "followlab.parallel",
    "followlab.core.progress",
    "followlab.workflow",
    "followlab.sources.registry",
)


@dataclass
class Code:
    digests: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)


class CodeFinder:
    """Follows imports through followlab and the user's own modules, as far as installed libraries."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        self.libraries = Libraries(hashes)
        self._paths: dict[str, Path | None] = {}
        self._part = cache(self._read_part)
        self._summary = cache(partial(hashes.derived, derive=summarise))
        self._neighbours: dict[Path, set[str]] = {}

    def used_by(self, functions: Iterable[tuple[str, str]] = (), modules: Iterable[str] = ()) -> Code:
        """A function counts with what it uses of its own module; an imported module counts whole."""
        code, waiting = Code(), {*functions, *((module, WHOLE) for module in modules)}
        seen = set(waiting)
        while waiting:
            own, needs = self._part(*waiting.pop())
            code.digests |= own.digests
            code.files |= own.files
            waiting |= needs - seen
            seen |= needs
        packages = (module for module, _ in seen if "." not in module and self._path(module) is None)
        code.libraries = self.libraries.behind(packages)
        return code

    def _read_part(self, module: str, name: str) -> tuple[Code, set[tuple[str, str]]]:
        """A module, or one of its top-level names; and the parts that it needs."""
        parent, path = module.rpartition(".")[0], self._path(module)
        if module.startswith(MACHINERY):
            return Code(), set()
        # The public API loads lazily, so whoever imports it may use any of our code.
        if module == "followlab" or (parent == "followlab" and path is None):
            return Code({"followlab": self.digest_of_package("followlab")}), set()
        # A package that only holds the module counts without what its `__init__` imports for others.
        needs = {(parent, ALWAYS if path else WHOLE)} if parent not in ("", "followlab") else set()
        if path is None:
            return Code(), needs
        if (entry := self._summary(path).get(name)) is None:  # a lambda, a method or a nested function
            return Code(), needs | ({(module, WHOLE)} if name != ALWAYS else set())
        package = module if path.name == "__init__.py" else parent
        needs |= {(resolve_name(imported, package), WHOLE) for imported in entry["imports"]}
        if name != WHOLE:
            needs |= {(module, used) for used in [ALWAYS, *entry["uses"]]}
        files = self._named_files(path.parent, entry["strings"])
        digests = {f"{package}/{relative(file, path.parent)}": self._hashes.file(file) for file in files}
        digests[module if name == WHOLE else f"{module}:{name}"] = entry["digest"]
        return Code(digests, files={path, *files}), needs

    def modules(self) -> dict[str, str]:
        """The digest of every module of ours or the user's that has been looked at."""
        return {name: self._summary(path)[WHOLE]["digest"] for name, path in self._paths.items() if path}

    def drop_stale_kernels(self) -> None:
        """numba checks only a cached kernel's own file, so it misses an edit to a function it imports."""
        for module, path in list(self._paths.items()):
            if path and (indexes := list(path.parent.glob(f"__pycache__/{path.stem}.*.nbi"))):
                edited = max((stamp(file)[1] for file in self.used_by(modules=[module]).files), default=0)
                for index in indexes:
                    if stamp(index)[1] < edited:
                        index.unlink(missing_ok=True)

    def digest_of_package(self, package: str) -> str:
        path = self._path(package)
        files = files_in(path.parent) if path else {}
        return digest_of(
            {name: self._hashes.file(file) for name, file in files.items() if name.endswith(".py")}
        )

    def _path(self, module: str) -> Path | None:
        if module not in self._paths:
            self._paths[module] = _source_file(module)
        return self._paths[module]

    def _named_files(self, folder: Path, strings: list[str]) -> list[Path]:
        """Templates and other files beside a module that its source names."""
        if folder not in self._neighbours:
            others = (p for p in folder.iterdir() if p.suffix != ".py" and not (p / "__init__.py").exists())
            self._neighbours[folder] = {p.name for p in others} - {"__pycache__"}
        named = [folder / text for text in strings if text.partition("/")[0] in self._neighbours[folder]]
        return [
            file for p in named for file in (files_in(p).values() if p.is_dir() else [p]) if file.is_file()
        ]


def _source_file(module: str) -> Path | None:
    """The module's file, found without importing it; None for a library's, or if there is no such module."""
    top, *inner = module.split(".")
    if top in sys.stdlib_module_names or top == "__main__" or (spec := find_spec(top)) is None:
        return None
    if spec.submodule_search_locations is None:
        candidates = [Path(spec.origin)] if spec.origin and not inner else []
    else:
        stems = [Path(folder, *inner) for folder in spec.submodule_search_locations]
        candidates = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
    for file in candidates:
        installed = top not in ("followlab", project.PACKAGE_NAME) and {
            "site-packages",
            "dist-packages",
        } & set(file.parts)
        if not installed and file.suffix == ".py" and file.is_file():
            return file
    return None
