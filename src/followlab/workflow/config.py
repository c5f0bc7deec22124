"""Reads conf/: checks the parameters, fills in defaults, and places each dataset under `out` and `name`."""

import re
import sys
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

from kedro.config import OmegaConfigLoader
from kedro.framework.context import KedroContext
from omegaconf.errors import OmegaConfBaseException
from pydantic import AfterValidator, ConfigDict, Field, PositiveInt, ValidationError
from yaml import YAMLError

from followlab.core.errors import InputError, nearest
from followlab.core.mistakes import explain
from followlab.core.outputs import LAYER
from followlab.core.settings import Settings

IN_A_LAYER = re.compile(rf"{LAYER.pattern}/(.+)")
NOBODY = "-"  # in the path of a borrowed dataset whose parameter is unset; no name can be this


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w.-]{0,98}\w)?", name):
        raise ValueError("a name becomes a folder: use letters, digits and _ (inside it also . and -)")
    return name


Name = Annotated[str, AfterValidator(_folder_name)]


class RunSettings(Settings):
    """Where and how a run works. No result depends on these, so none makes a node stale."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    raw: str = Field(min_length=1)
    out: str = Field("data", min_length=1)
    force: bool = False
    scheduler: str | None = None
    workers: PositiveInt | None = None


class BaseParameters(RunSettings):
    name: Name

    def for_nodes(self) -> dict[str, Any]:
        """What nodes can take as `params:<key>`."""
        return dict(self)


class Whereabouts(BaseParameters):
    """Enough to find what is stored, whether or not the other parameters would do for a run."""

    model_config = ConfigDict(extra="allow")


class ConfigLoader(OmegaConfigLoader):
    """An environment is a source."""

    model: ClassVar[type[BaseParameters]] = BaseParameters

    def __init__(self, conf_source: str | Path, env: str | None = None, **arguments: Any) -> None:
        self.source = env or arguments["default_run_env"]
        if Path(conf_source).is_dir() and not Path(conf_source, self.source).is_dir():
            sources = {folder.name for folder in Path(conf_source).glob("*/")} - {"base", "local"}
            raise InputError(
                f"There is no source '{self.source}' in {conf_source}. {nearest(self.source, sources)}"
            )
        # Parameters may name the user's own modules, which lie beside conf/.
        if (beside := str(Path(conf_source).resolve().parent)) not in sys.path:
            sys.path.append(beside)
        super().__init__(conf_source, env, **arguments)

    @cached_property
    def parameters(self) -> BaseParameters:
        return self.checked(self.model)

    def checked(self, model: type[BaseParameters]) -> BaseParameters:
        defaults = {"name": self.source, "raw": f"data/01_raw/{self.source}"}
        try:
            return model.model_validate(defaults | super().__getitem__("parameters"))
        except ValidationError as error:
            raise InputError(explain(error, model)) from None
        except (YAMLError, OmegaConfBaseException, ValueError, TypeError) as error:
            raise InputError(f"The parameters cannot be read: {error}") from error

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            return self.parameters.model_dump(mode="json", round_trip=True)
        if key == "catalog":
            return {name: self._place(entry) for name, entry in super().__getitem__(key).items()}
        return super().__getitem__(key)

    def _place(self, entry: dict[str, Any]) -> dict[str, Any]:
        entry, name = dict(entry), self.parameters.name
        if entry.get("type") == "followlab.workflow.datasets.inputs.Raw":
            return entry | {"filepath": _expanded(self.parameters.raw)}
        if not (place := IN_A_LAYER.fullmatch(entry.get("filepath", ""))):
            return entry
        if lender := entry.pop("borrow", None):
            name, entry["borrowed"] = getattr(self.parameters, lender, None) or NOBODY, True
        layer = place[0].partition("/")[0]
        filepath = f"{_expanded(self.parameters.out)}/{layer}/{name}/{place[2]}"
        return (
            {"metadata": {"kedro-viz": {"layer": place[1].replace("_", " ")}}}
            | entry
            | {"filepath": filepath}
        )


class Context(KedroContext):
    """Gives every node its parameter blocks as the checked models."""

    config_loader: ConfigLoader

    @property
    def params(self) -> dict[str, Any]:
        return self.config_loader.parameters.for_nodes()

    def located(self, path: str) -> Path:
        return (self.project_path / _expanded(path)).resolve()


def _expanded(path: str) -> str:
    return Path(path).expanduser().as_posix()
