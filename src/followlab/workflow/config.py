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
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from followlab.core.errors import InputError, nearest
from followlab.core.mistakes import near_miss, validated
from followlab.core.outputs import LAYER
from followlab.core.paths import connect, locate, without_file_scheme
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
        self.folder = Path(conf_source).resolve()  # absent if the configuration is an archive or a URL
        env = self.source
        if self.folder.is_dir() and not (self.folder / env).is_dir():
            if env not in self.built_in_sources:
                sources = {folder.name for folder in self.folder.glob("*/")} | {*self.built_in_sources}
                hint = nearest(env, sources - {"base", LOCAL})
                raise InputError(f"There is no source '{env}' in {conf_source}. {hint}")
            env = arguments["base_env"]
        # Parameters may name the user's own modules, which lie beside conf/.
        if self.folder.is_dir() and str(self.folder.parent) not in sys.path:
            sys.path.append(str(self.folder.parent))
        super().__init__(conf_source, env, **arguments)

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
        for key in ours.keys() - self.model.model_fields.keys():
            if model is self.model and not near_miss(str(key), model):
                raise InputError(
                    f"There is no parameter '{key}'. `followlab parameters` lists them. Give a parameter of "
                    "your own its default in conf/base/parameters.yml."
                )
        for key, default in self.defaults().items():
            given = ours.get(key, default)
            ours[key] = default | given if isinstance(default, dict) and isinstance(given, dict) else given
        parameters = validated(model, ours)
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

    def replace_parameters(self, values: dict[str, Any]) -> None:
        """Use these in place of all in conf/, as a run's record has them."""
        self.own_parameters = {
            key: value for key, value in values.items() if key not in self.model.model_fields
        }
        self._given = values
        self.parameters = self.checked(self.model)

    def locate(self, key: str, project: Path, place: str | None = None) -> Path:
        """Where the parameter `raw` or `out` leads, or else `place`, with the credentials of that name."""
        credentials = self._read("credentials").get(key) or {}
        options = storage_options(credentials) if key == "out" else credentials
        connect(path := locate(place or getattr(self.parameters, key), project, **options))
        return path

    @cached_property
    def _given(self) -> dict[str, Any]:
        try:
            return self._read("parameters")
        except (YAMLError, OmegaConfBaseException, ValueError, TypeError) as error:
            raise InputError(f"The parameters cannot be read: {error}") from error

    def _read(self, key: str) -> dict[str, Any]:
        try:
            found = super().__getitem__(key)
        except MissingConfigException:
            found = self.runtime_params if key == "parameters" else {}
        if key in self or not (self.folder / LOCAL).is_dir():
            return found
        local = self.load_and_merge_dir_config(
            str(self.folder / LOCAL), self.config_patterns[key], key, set(), key == "credentials"
        )
        if self.merge_strategy.get(key) == "soft":
            return OmegaConf.to_container(OmegaConf.merge(found, local))  # type: ignore[return-value]
        return found | local

    def _declares(self, key: str) -> bool:
        """Whether a file has this parameter, so that it is no slip on the command line."""
        if key not in self.runtime_params or not self.folder.is_dir():
            return True
        mention = re.compile(rf"""(^["']?|runtime_params:\s*){re.escape(key)}\b""".encode(), re.MULTILINE)
        return any(mention.search(file.read_bytes()) for file in self.folder.rglob("*.y*ml"))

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
        return place | {"credentials": key} if key in self._credential_names else place

    @cached_property
    def _credential_names(self) -> set[str]:
        return {key for key, value in self._read("credentials").items() if value}
