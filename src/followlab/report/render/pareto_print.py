"""The Pareto figures as vector files for a paper."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from followlab.report.figures.charts import Chart
from followlab.report.figures.pareto import AXES, DOMINATED, FRONT, SURFACE, Space
from followlab.report.render.paper import as_pdf, in_print

SPACE_SIZE = 44, 42  # font sizes


def printed(chart: Chart | Space) -> bytes:
    if isinstance(chart, Chart):
        return in_print(chart)
    return as_pdf(partial(_draw_space, chart), chart.title, chart.data, *SPACE_SIZE)


def _draw_space(space: Space, figure: Figure) -> None:
    axes: Any = figure.add_axes(
        (0.1, 0.1, 0.88, 0.82), projection="3d", computed_zorder=False, elev=24, azim=38
    )
    if len(space.dominated):
        axes.plot(
            *space.dominated.T,
            ".",
            color=DOMINATED,
            markersize=2.5,
            markeredgewidth=0,
            label="Dominated (a sample)",
            zorder=1,
        )
    if space.height is not None:
        x, y = np.meshgrid(space.height.columns, space.height.index)
        axes.plot_surface(
            x,
            y,
            space.height.to_numpy(),
            color=SURFACE,
            alpha=0.45,
            shade=False,
            linewidth=0,
            label="Surface",
            zorder=2,
        )
    if space.triangles is not None:
        faces = Poly3DCollection(
            space.triangles, facecolor=(SURFACE, 0.15), edgecolor=SURFACE, linewidth=0.3, label="Hull"
        )
        axes.add_collection3d(faces)
    axes.plot(*space.front.T, "o", color=FRONT, markersize=2.5, label="Pareto-optimal", zorder=3)
    axes.set(xlabel=AXES[0], ylabel=AXES[1], zlabel=AXES[2])
    axes.locator_params(nbins=5)
    figure.legend(loc="lower center", ncols=3)
