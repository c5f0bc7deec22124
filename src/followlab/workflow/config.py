"""Reads conf/: checks the parameters, fills in defaults, and places each dataset under `out` and `name`."""

import re
import sys
import warnings
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.project import pipelines
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from followlab.core.errors import InputError, nearest
from followlab.core.mistakes import near_miss, validated
from followlab.core.outputs import LAYER
from followlab.core.paths import connect, locate, without_file_scheme
from followlab.workflow.cache.fingerprint import Fingerprint
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.cache.keys import MASK, masked
from followlab.workflow.datasets.versioned import storage_options
from followlab.workflow.parameters import BaseParameters, parameters_taken

VERSIONED, RAW = "followlab.workflow.VersionedDataset", "followlab.workflow.RawDataset"
IN_A_LAYER = re.compile(rf"{LAYER.pattern}/(.+)")
NOBODY = "-"  # in the path of a borrowed dataset whose parameter is unset; no name can be this
LOCAL = "local"


def hide_kedro_warnings() -> None:
    """A user can do nothing about these: our namespaced datasets, and Kedro's use of omegaconf."""
    warnings.filterwarnings("ignore", "One or more dataset names contain '.'")
    warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")


class ConfigLoader(OmegaConfigLoader):
    """An environment is a source. It overrides conf/base, and conf/local overrides both."""

    model: type[BaseParameters] = BaseParameters
    built_in_sources: Collection[str] = ()  # these need no folder

    def __init__(self, conf_source: str | Path, env: str | None = None, **arguments: Any) -> None:
        hide_kedro_warnings()
        self.source = env if env and env != LOCAL else arguments["default_run_env"]
        self.folder = Path(conf_source).resolve()  # no folder if the configuration is an archive or a URL
        if not self.folder.exists() and "://" not in str(conf_source):
            raise InputError(f"There is no {conf_source}. Run in a project's folder, or give --conf-source.")
        if self.folder.is_dir():
            sources = {folder.name for folder in self.folder.glob("*/")} | {*self.built_in_sources}
            if self.source not in sources:
                hint = nearest(self.source, sources - {"base", LOCAL})
                raise InputError(f"There is no source '{self.source}' in {conf_source}. {hint}")
        # Parameters may name the user's own modules, which lie beside conf/.
        if self.folder.is_dir() and str(self.folder.parent) not in sys.path:
            sys.path.append(str(self.folder.parent))
        # Kedro merges two environments and we three, so in a folder it reads only the first.
        super().__init__(
            conf_source, arguments["base_env"] if self.folder.is_dir() else self.source, **arguments
        )

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            return self.parameters.model_dump(mode="json", round_trip=True) | self.own_parameters
        if key == "catalog":
            return {name: self._place(entry) for name, entry in self.catalog().items()}
        return self._read(key)

    def catalog(self) -> dict[str, Any]:
        return self._read("catalog")

    def defaults(self) -> dict[str, Any]:
        return {"name": self.source, "raw": f"data/01_raw/{self.source}"}

    @cached_property
    def parameters(self) -> BaseParameters:
        return self.checked(self.model)

    def checked(self, model: type[BaseParameters]) -> BaseParameters:
        ours = {key: value for key, value in self._given.items() if key not in self.own_parameters}
        for key in ours.keys() - self.model.model_fields.keys() if model is self.model else ():
            if not near_miss(str(key), model):
                raise InputError(
                    f"There is no parameter '{key}'. `followlab parameters` lists them. Give a parameter of "
                    "your own its default in conf/base/parameters.yml."
                )
        parameters = validated(model, _merged(self.defaults(), ours))
        for key in parameters.with_secrets():
            raise InputError(
                f"The URL in `{key}` holds a password or a query, which the run's record would keep. "
                f"Put the secret under `{key}:` in conf/local/credentials.yml."
            )
        return parameters

    @cached_property
    def own_parameters(self) -> dict[str, Any]:
        """The project's additions: those that a node names, and those in conf/ that resemble none of ours."""
        others = {key: value for key, value in self._given.items() if key not in self.model.model_fields}
        if not others:
            return {}
        nodes = [node for pipeline in pipelines.values() for node in pipeline.nodes]
        taken, takes_all = parameters_taken(nodes), any("parameters" in node.inputs for node in nodes)
        return {
            key: value
            for key, value in others.items()
            if key in taken or (not near_miss(str(key), self.model) and (takes_all or self._declares(key)))
        }

    @property
    def private(self) -> set[str]:
        """The project's own parameters that conf/local sets. They may be secrets, so none is stored."""
        return {key for key in self.own_parameters if _mentioned(key, self.folder / LOCAL)}

    def recorded_parameters(self) -> dict[str, Any]:
        values = self["parameters"]
        return values | {key: masked(Fingerprint(Hashes())(values[key])) for key in self.private}

    def replace_parameters(self, values: dict[str, Any]) -> None:
        """Use a run's recorded values in place of all in conf/. Private ones must be as they were."""
        for key in [key for key, value in values.items() if str(value).startswith(MASK)]:
            if self.recorded_parameters().get(key) != values[key]:
                raise InputError(f"'{key}' in conf/local is not as it was then.")
            values = values | {key: self.own_parameters[key]}
        self.own_parameters = {key: values[key] for key in values.keys() - self.model.model_fields.keys()}
        self._given = values
        self.parameters = self.checked(self.model)

    def locate(self, key: str, project: Path, place: str | None = None) -> Path:
        """Where the parameter `raw` or `out` leads, or else `place`, with the credentials of that name."""
        credentials = self._credentials.get(key) or {}
        options = storage_options(credentials) if key == "out" else credentials
        connect(path := locate(place or getattr(self.parameters, key), project, **options))
        return path

    @cached_property
    def _given(self) -> dict[str, Any]:
        return _merged(self._read("parameters"), self.runtime_params)

    def _read(self, key: str) -> dict[str, Any]:
        try:
            found = super().__getitem__(key)
            for folder in (self.folder / self.source, self.folder / LOCAL):
                if folder.is_dir() and key not in self:
                    patterns = self.config_patterns[key]
                    more = self.load_and_merge_dir_config(
                        str(folder), patterns, key, set(), key == "credentials"
                    )
                    found = _merged(found, more) if self.merge_strategy.get(key) == "soft" else found | more
        except MissingConfigException as error:
            if key == "parameters":
                raise InputError(str(error)) from error
            raise
        except (YAMLError, OmegaConfBaseException, ValueError, TypeError) as error:
            raise InputError(f"The {key} in {self.conf_source} cannot be read: {error}") from error
        return found

    def _declares(self, key: str) -> bool:
        """Whether a file has this parameter, so that it is no slip on the command line."""
        return key not in self.runtime_params or not self.folder.is_dir() or _mentioned(key, self.folder)

    def _place(self, entry: dict[str, Any]) -> dict[str, Any]:
        kind, name = isinstance(entry, dict) and entry.get("type"), self.parameters.name
        if kind == RAW:
            return entry | self._at("raw")
        if kind != VERSIONED or not (place := IN_A_LAYER.fullmatch(entry.get("filepath", ""))):
            return entry
        entry = {"metadata": {"kedro-viz": {"layer": place[1].replace("_", " ")}}} | entry
        if source_run := entry.pop("borrow", None):
            name, entry["borrowed"] = getattr(self.parameters, source_run, None) or NOBODY, True
        return entry | self._at("out", f"/{place[0].partition('/')[0]}/{name}/{place[2]}")

    def _at(self, key: str, below: str = "") -> dict[str, str]:
        place = {"filepath": without_file_scheme(getattr(self.parameters, key)) + below}
        return place | {"credentials": key} if self._credentials.get(key) else place

    @cached_property
    def _credentials(self) -> dict[str, Any]:
        try:
            return self._read("credentials")
        except MissingConfigException:
            return {}


def _merged(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """Nested blocks keep their other keys. OmegaConf's merge would refuse what a user's resolver gave."""
    blocks = [key for key in more if isinstance(base.get(key), dict) and isinstance(more[key], dict)]
    return base | more | {key: _merged(base[key], more[key]) for key in blocks}


def _mentioned(key: str, folder: Path) -> bool:
    mention = re.compile(rf"""(^[\s{{]*["']?|runtime_params:\s*){re.escape(key)}\b""".encode(), re.MULTILINE)
    files = (file for file in folder.rglob("*") if file.suffix in (".yml", ".yaml", ".json"))
    return any(mention.search(file.read_bytes()) for file in files)
