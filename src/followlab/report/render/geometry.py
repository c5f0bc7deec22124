"""Where a chart's panels lie. Lengths are in font sizes, so that screen and paper share one layout."""

from dataclasses import dataclass
from math import ceil

from followlab.report.figures.charts import Chart

FULL_WIDTH, HALF_WIDTH, CUBE = 76.0, 37.0, 46.0
TITLE, LEGEND_LINE, PANEL_TITLE, X_AXIS, Y_AXIS = 3.9, 1.7, 1.9, 4.2, 5.2
COLOUR_BAR, ROW, LETTER, LEGEND_KEY = 6.5, 1.75, 0.56, 4.2


@dataclass(frozen=True)
class Frame:
    """A panel's place, in shares of the figure from its lower left."""

    left: float
    bottom: float
    width: float
    height: float
    labels_x: bool
    labels_y: bool
    colour_bar: bool


@dataclass(frozen=True)
class Geometry:
    width: float
    height: float
    frames: list[Frame]
    legend_columns: int


def lay_out(chart: Chart) -> Geometry:
    panels = chart.panels
    if panels[0].z_label:
        return Geometry(CUBE, CUBE, [Frame(0.14, 0.07, 0.82, 0.83, True, True, True)], len(chart.legend))
    columns = min(chart.columns, len(panels))
    rows = ceil(len(panels) / columns)
    width = FULL_WIDTH if columns > 1 else HALF_WIDTH
    names = panels[0].rows

    left = 2.2 + LETTER * max(map(len, names)) if names else Y_AXIS
    left = min(left, width / 2)
    between = 2.2 if names else 2.0 if chart.alike else Y_AXIS + 0.4
    right = COLOUR_BAR if any(panel.heat for panel in panels) else 1.2
    across = (width - left - right - (columns - 1) * between) / columns
    up = ROW * (len(names) + 0.5) if names else min(0.8 * across, 19)

    keys = [LEGEND_KEY + LETTER * len(name) for name in chart.legend]
    legend_columns = max(1, len(keys) if sum(keys) <= width else int(width / max(keys)))
    top = TITLE + LEGEND_LINE * ceil(len(chart.legend) / legend_columns)
    titled = any(panel.title or (panel.mark and panel.mark[1]) for panel in panels)
    under = 0.8 if chart.alike else X_AXIS
    step = (PANEL_TITLE if titled else 0.6) + up + under
    height = top + rows * step + X_AXIS - under

    frames = []
    for number in range(len(panels)):
        row, column = divmod(number, columns)
        x, y = left + column * (across + between), (rows - 1 - row) * step + X_AXIS
        frames.append(
            Frame(
                *(x / width, y / height, across / width, up / height),
                labels_x=not chart.alike or number + columns >= len(panels),
                labels_y=column == 0 or not (chart.alike or names),
                colour_bar=column == columns - 1 and not (chart.alike and row),
            )
        )
    return Geometry(width, height, frames, legend_columns)
