"""What a figure shows, described once. `screen` draws it with plotly, and `paper` with matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from followlab.report.legend import PALETTE


@dataclass(frozen=True)
class Line:
    name: str  # in the legend, unless empty
    x: ArrayLike
    y: ArrayLike
    band: tuple[ArrayLike, ArrayLike] | None = None
    filled: bool = False
    colour: str = ""  # the next of the palette if empty
    dashed: bool = False

    @classmethod
    def of(cls, table: pd.DataFrame, x: str, y: str, name: str, colour: str = "") -> "Line":
        """With the band between the columns `<y>_low` and `<y>_high`, wherever those have values."""
        middle, low, high = table.reindex(columns=[y, f"{y}_low", f"{y}_high"]).to_numpy(float).T
        band = None if np.isnan(low).all() else (np.fmin(low, middle), np.fmax(high, middle))
        return cls(name, table[x], middle, band, colour=colour)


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
    z: ArrayLike = ()  # in a 3-D panel
    hidden: bool = False  # until a click on the legend, so not in print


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


@dataclass(frozen=True)
class Surface:
    """In a 3-D panel, `z[row of y, column of x]`, blank where NaN. On screen it pales as `sd` grows."""

    name: str
    x: ArrayLike
    y: ArrayLike
    z: np.ndarray
    sd: np.ndarray
    colour: str = ""


@dataclass(frozen=True)
class Mesh:
    """In a 3-D panel, `triangles[triangle, corner, axis]`."""

    name: str
    triangles: np.ndarray
    colour: str = ""


Layer = Line | Dots | Bars | Heat | Surface | Mesh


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
    log_y: bool = False  # needs `y_limits`
    remarks: Sequence[str] = ()  # one for each of the `rows`, at its right end
    z_label: str = ""  # makes the panel 3-D, and it is then alone in its chart

    @property
    def y_range(self) -> tuple[float, float] | None:
        return (len(self.rows) - 0.4, -0.6) if self.rows else self.y_limits

    @property
    def y_ticks(self) -> dict[float, str]:
        """Their labels by position; none where the renderer may choose them."""
        if not (self.log_y and self.y_limits):
            return dict(enumerate(self.rows))
        low, high = self.y_limits
        steps = (1, 1.5, 2, 3, 5, 7) if high < 20 * low else (1, 2, 5) if high < 300 * low else (1,)
        ticks = (float(f"{step}e{power}") for power in range(-9, 12) for step in steps)
        return {tick: f"{tick:g}" for tick in ticks if low <= tick <= high}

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
    """Panels in a grid. If they have `rows` they have the same, as only the leftmost names them."""

    title: str
    panels: Sequence[Panel]
    columns: int = 3  # at most
    alike: bool = False  # all panels have the same axes and colours, so only the outer ones are labelled

    @property
    def legend(self) -> list[str]:
        layers = (layer for panel in self.panels for layer in panel.layers if not isinstance(layer, Heat))
        return list(dict.fromkeys(layer.name for layer in layers if layer.name))
