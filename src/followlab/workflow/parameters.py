"""The parameters that every run has, and which other names a project may add."""

import re
from collections.abc import Collection, Iterable
from typing import Annotated, Any

from kedro.pipeline import Node
from pydantic import AfterValidator, ConfigDict, Field, PositiveInt

from followlab.core.paths import holds_secret
from followlab.core.settings import Settings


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

    def with_secrets(self) -> list[str]:
        return [key for key in ("raw", "out") if holds_secret(getattr(self, key))]


class BaseParameters(RunSettings):
    name: Name

    def for_nodes(self) -> dict[str, Any]:
        """What nodes can take as `params:<key>`."""
        return dict(self)

    def source_runs(self) -> dict[str, str]:
        """The names that this run borrows results from, by parameter."""
        return {key: name for key, name in self if key.endswith("_from") and name}

    def left_out(self) -> Collection[str]:
        """The namespaces that comparisons do without."""
        return ()


class Location(BaseParameters):
    """Enough to find what is stored, whether or not the other parameters would do for a run."""

    model_config = ConfigDict(extra="allow")


def parameters_taken(nodes: Iterable[Node]) -> set[str]:
    """The top-level parameters that the nodes name."""
    inputs = {name for node in nodes for name in node.inputs if name.startswith("params:")}
    return {name.removeprefix("params:").partition(".")[0] for name in inputs}
