"""The Pareto figures as vector files for a paper."""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from followlab.report.pareto_charts import AXES, COLOURS, DOMINATED, FRONT, SURFACE, Chart, Space

STYLE: Any = {
    "font.size": 8,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a dollar sign in a name stays one
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def printed(chart: Chart | Space) -> bytes:
    """A PDF, the same bytes for the same chart."""
    with matplotlib.rc_context(STYLE):
        figure = _space(chart) if isinstance(chart, Space) else _panels(chart)
        figure.suptitle(f"{chart.title}\n{chart.data}", fontsize=8)
        figure.savefig(file := BytesIO(), format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def _panels(chart: Chart) -> Figure:
    # Fixed margins: a layout engine draws everything twice.
    width = 3.5 if len(chart.panels) == 1 else max(7.2, 2.4 * len(chart.panels))
    figure = Figure((width, 2.6))
    margins = {"left": 0.6 / width, "right": 1 - 0.12 / width, "bottom": 0.17, "top": 0.8, "wspace": 0.3}
    row = figure.subplots(1, len(chart.panels), squeeze=False, gridspec_kw=margins)[0]
    for axes, panel in zip(row, chart.panels, strict=True):
        for line, colour in zip(panel.lines, COLOURS, strict=False):
            axes.plot(line.x, line.y, color=colour, linewidth=0.9, label=line.name)
            if line.band or line.filled:
                axes.fill_between(line.x, *(line.band or (0, line.y)), color=colour, alpha=0.2, linewidth=0)
            if line.filled:
                axes.set_ylim(0, 1.05 * max(other.y.max() for other in panel.lines) or 1)
        if panel.mark:
            axes.axvline(panel.mark[0], color="black", linestyle="--", linewidth=0.7)
            axes.text(
                panel.mark[0],
                1.01,
                panel.mark[1],
                transform=axes.get_xaxis_transform(),
                ha="center",
                va="bottom",
                size=7,
            )
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    row[0].legend()
    return figure


def _space(space: Space) -> Figure:
    figure = Figure((4.6, 4.4))
    axes: Any = figure.add_axes(
        (0.06, 0.1, 0.9, 0.82), projection="3d", computed_zorder=False, elev=24, azim=38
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
    return figure
