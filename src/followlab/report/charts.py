"""What a figure shows, described once. `screen` draws it with plotly, and `paper` with matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from followlab.report.vocabulary import PALETTE


@dataclass(frozen=True)
class Line:
    name: str  # in the legend, unless empty
    x: ArrayLike
    y: ArrayLike
    band: tuple[ArrayLike, ArrayLike] | None = None
    filled: bool = False
    colour: str = ""  # the next of the palette if empty
    dashed: bool = False


@dataclass(frozen=True)
class Dots:
    name: str
    x: ArrayLike
    y: ArrayLike
    colour: str = ""
    whiskers: tuple[ArrayLike, ArrayLike] | None = None  # along x
    labels: Sequence[str] = ()
    small: bool = False
    hollow: bool = False


@dataclass(frozen=True)
class Bars:
    """One horizontal bar for each of the panel's rows."""

    name: str
    x: ArrayLike
    colour: str = ""
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Heat:
    """`z[row of y, column of x]`, blank where NaN. A row of panels has one colour bar, so shares `limits`."""

    name: str
    x: ArrayLike
    y: ArrayLike
    z: ArrayLike
    limits: tuple[float, float]
    colours: str  # a matplotlib colour map

    @classmethod
    def of(
        cls, cells: pd.DataFrame, column: str, name: str, limits: tuple[float, float], colours: str
    ) -> "Heat":
        """From a table with a row for each `x` and `y`."""
        grid = cells.pivot(index="y", columns="x", values=column)
        return cls(name, grid.columns, grid.index, grid.to_numpy(), limits, colours)


Layer = Line | Dots | Bars | Heat


@dataclass(frozen=True)
class Panel:
    x_label: str
    y_label: str
    layers: Sequence[Layer]
    mark: tuple[float, str] | None = None  # a dashed vertical line, and its label
    title: str = ""
    rows: Sequence[str] = ()  # names of y = 0, 1, ..., from the top
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    log_y: bool = False

    @property
    def heat(self) -> Heat | None:
        return next((layer for layer in self.layers if isinstance(layer, Heat)), None)

    def coloured(self) -> list[tuple[Layer, str]]:
        return [
            (layer, getattr(layer, "colour", "") or PALETTE[number % len(PALETTE)])
            for number, layer in enumerate(self.layers)
        ]


@dataclass(frozen=True)
class Chart:
    """Panels in a grid. Those with `rows` must have the same, as only the first of a row names them."""

    title: str
    data: str  # the source's label, which says if it is simulated
    panels: Sequence[Panel]
    columns: int = 3  # at most
    full_width: bool = False  # even with one panel

    @property
    def legend(self) -> list[str]:
        layers = (layer for panel in self.panels for layer in panel.layers if not isinstance(layer, Heat))
        return list(dict.fromkeys(layer.name for layer in layers if layer.name))
