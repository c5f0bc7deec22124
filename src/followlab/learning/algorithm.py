"""How a model declares itself: how it is learned, how it is shown, and what else it makes.

Every command reads these declarations, so they name heavy code by its import path, `package.module:name`.
In the name of a dataset or a file, `{model}` stands for the name under which the model is registered.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from followlab.core.errors import InputError
from followlab.learning.settings import LearnerSettings


@dataclass(frozen=True)
class Output:
    """A further dataset of one model, `<model>.<name>`.

    Attributes:
        name: Its name within the model's namespace.
        filepath: `<layer>/<file>`. A `.csv` or `.parquet` file holds a DataFrame, any other bytes.
        show: The title under which a run prints it; without one it is not printed.
        columns: Those that are printed; by default all.
        chart: The import path of `function(table, model)`, which describes its figure; `model` holds the
            label and the colour.
    """

    name: str
    filepath: str
    show: str = ""
    columns: tuple[str, ...] = ()
    chart: str = ""


@dataclass(frozen=True)
class Step:
    """A further function of one model, with what the pipeline passes to it.

    Attributes:
        name: The name of its node.
        function: Its import path.
        inputs: The dataset or `params:` entry for each of its arguments.
        outputs: What it returns, in order.
        on_request: It runs only as a pipeline of its own, under `name`.
    """

    name: str
    function: str
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: tuple[Output, ...] = ()
    on_request: bool = False


@dataclass(frozen=True)
class SumoExport:
    """How a model's drivers become SUMO's vehicle types.

    Attributes:
        function: The import path of `function(bundle, saved, **inputs)`, which adds one saved driver's types
            to a `SumoBundle`.
        inputs: The dataset or `params:` entry for each further argument.
    """

    function: str
    inputs: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Algorithm:
    """A model of the leaderboard. `Algorithm(learn)` is enough.

    Attributes:
        learn: `learn(task, settings)` returns a `Driver`, or a `Trained` that holds one.
        settings: The class of its parameter block.
        label: Its name in figures and text; by default the registered name.
        colour: Its colour in figures, as `#rrggbb`; by default one that follows from the name.
        classic: It is a law with a few parameters, and so quick to fit.
        driver: The import path of its driver's class. Needed unless the module of `learn` imports it.
        reward: The import path of the class of `Trained.reward`, which is then saved and mapped.
        inputs: The dataset for each further keyword argument of `learn`.
        tables: Those that `learn` returns in `Trained.tables`.
        steps: Further nodes in its box.
        sumo: What `export` makes of it for SUMO, if anything.
    """

    learn: Callable[..., Any]
    settings: type[LearnerSettings] = LearnerSettings
    label: str = ""
    colour: str = ""
    classic: bool = False
    driver: str = ""
    reward: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    tables: tuple[Output, ...] = ()
    steps: tuple[Step, ...] = ()
    sumo: SumoExport | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.settings, type) and issubclass(self.settings, LearnerSettings)):
            raise InputError("An Algorithm's `settings` must be a subclass of LearnerSettings.")
        if self.colour and not re.fullmatch(r"#[0-9a-fA-F]{6}", self.colour):
            raise InputError(f"The colour {self.colour!r} must have the form #rrggbb.")
        if not (
            self.driver or all(map(str.isidentifier, getattr(self.learn, "__qualname__", "").split(".")))
        ):
            raise InputError(
                "Define `learn` at the top level of a module, or give the Algorithm its `driver`, "
                "as package.module:Class."
            )
        for path in filter(None, (self.driver, self.reward)):
            if not re.fullmatch(r"[\w.]+:[\w.]+", str(path)):
                raise InputError(f"{path!r} must be an import path of the form package.module:Class.")

    @property
    def driver_code(self) -> str:
        """The import path that brings in its driver's class, which loading a file never imports."""
        return self.driver or f"{self.learn.__module__}:{self.learn.__qualname__}"
