"""A chart as a vector PDF, one or two columns of a journal wide."""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from followlab.report.figures.charts import Bars, Chart, Dots, Heat, Layer, Line, Mesh, Panel, Surface
from followlab.report.legend import FAINT
from followlab.report.render.geometry import TITLE, Frame, Geometry, lay_out

FONT_PT = 6.8
STYLE: Any = {
    "font.size": FONT_PT,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a dollar sign in a name stays one
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    **{f"{axis}tick.major.{key}": size for axis in "xy" for key, size in {"width": 0.5, "size": 2}.items()},
}
VIEW_3D: Any = {"projection": "3d", "computed_zorder": False, "elev": 24, "azim": 38}
MOST_VECTOR_CELLS = 5_000  # a finer map is embedded as an image, inside vector axes


def in_print(chart: Chart, data: str) -> bytes:
    """The same bytes for the same chart. `data` is the source's label, which says if it is simulated."""
    geometry = lay_out(chart)
    width, height = geometry.width, geometry.height
    with matplotlib.rc_context(STYLE):
        figure = Figure((width * FONT_PT / 72, height * FONT_PT / 72))
        _draw_panels(figure, chart, geometry)
        figure.text(0.5 / width, 1 - 1.4 / height, chart.title, weight="bold")
        figure.text(0.5 / width, 1 - 2.7 / height, data, color="0.35")
        figure.savefig(file := BytesIO(), format="pdf", dpi=400, metadata={"CreationDate": None})
    return file.getvalue()


def _draw_panels(figure: Figure, chart: Chart, geometry: Geometry) -> None:
    keys: dict[str, Any] = {}
    for panel, frame in zip(chart.panels, geometry.frames, strict=True):
        box = frame.left, frame.bottom, frame.width, frame.height
        axes = figure.add_axes(box, **(VIEW_3D if panel.z_label else {}))
        shown = [(layer, colour) for layer, colour in panel.coloured() if not getattr(layer, "hidden", False)]
        drawn = [(layer, _draw_layer(axes, layer, colour)) for layer, colour in shown]
        _finish(axes, panel, frame)
        for layer, artist in drawn:
            if not isinstance(layer, Heat):
                keys.setdefault(layer.name, artist)
            elif frame.colour_bar:
                bar = axes.inset_axes((1 + 0.012 / frame.width, 0, 0.01 / frame.width, 1))
                figure.colorbar(artist, bar, label=layer.name)
    if names := [name for name in chart.legend if name in keys]:
        place: Any = {"loc": "upper left", "bbox_to_anchor": (0, 1 - (TITLE - 1) / geometry.height)}
        figure.legend([keys[name] for name in names], names, ncols=geometry.legend_columns, **place)


def _draw_layer(axes: Any, layer: Layer, colour: str) -> Any:
    """Returns what stands for the layer in the legend or the colour bar."""
    match layer:
        case Line():
            if layer.band or layer.filled:
                axes.fill_between(layer.x, *(layer.band or (0, layer.y)), color=colour, alpha=0.19, lw=0)
            return axes.plot(layer.x, layer.y, "--" if layer.dashed else "-", color=colour, lw=0.9)[0]
        case Dots() if np.size(layer.z):
            size, order = (1.25, 1) if layer.small else (3.5, 3)  # so that a surface lies between
            return axes.plot(layer.x, layer.y, layer.z, "o", c=colour, ms=size, mew=0, zorder=order)[0]
        case Dots():
            if layer.whiskers:
                axes.hlines(layer.y, *layer.whiskers, colour, linewidth=1)
            if layer.labels:
                axes.margins(0.14)
                _label(axes, layer.labels, layer.x, layer.y, (4, 4))
            look: Any = {"ms": 2.4, "mew": 0, "alpha": 0.7} if layer.small else {"ms": 4, "mew": 0.8}
            return axes.plot(layer.x, layer.y, "o", c=colour, mfc="w" if layer.hollow else colour, **look)[0]
        case Bars():
            rows = np.arange(np.size(layer.x))
            _label(axes, layer.labels, layer.x, rows, (2, 0))
            return axes.barh(rows, layer.x, color=colour)
        case Heat():
            shading: Any = {"cmap": layer.colours, "vmin": layer.limits[0], "vmax": layer.limits[1]}
            fine = np.size(layer.z) > MOST_VECTOR_CELLS
            # Without edges, viewers show white seams between the cells.
            shading |= {"rasterized": True} if fine else {"edgecolors": "face", "linewidth": 0.3}
            return axes.pcolormesh(layer.x, layer.y, layer.z, **shading)
        case Surface():
            x, y = np.meshgrid(layer.x, layer.y)
            return axes.plot_surface(x, y, layer.z, color=colour, alpha=0.45, shade=False, lw=0, zorder=2)
        case Mesh():
            faces = Poly3DCollection(layer.triangles, facecolor=(colour, 0.15), edgecolor=colour, lw=0.3)
            return axes.add_collection3d(faces)


def _label(axes: Axes, labels: Any, x: Any, y: Any, offset: tuple[int, int]) -> None:
    for label, *point in zip(labels, x, y, strict=False):
        axes.annotate(label, tuple(point), offset, textcoords="offset points", va="center")


def _finish(axes: Axes, panel: Panel, frame: Frame) -> None:
    axes.set(xlabel=panel.x_label * frame.labels_x, ylabel=panel.y_label * frame.labels_y)
    axes.locator_params(nbins=5)
    if panel.z_label:
        axes.set(zlabel=panel.z_label)
        return
    axes.tick_params(labelbottom=frame.labels_x, labelleft=frame.labels_y)
    for row, remark in enumerate(panel.remarks):
        axes.text(1, row, remark, transform=axes.get_yaxis_transform(), ha="right", va="center")
    axes.set_title(panel.title, loc="left", y=1, pad=3, size=FONT_PT, weight="bold")
    if panel.mark:
        at, label = panel.mark
        axes.axvline(at, color="black", linestyle="--", linewidth=0.6)
        axes.text(at, 1.01, label, transform=axes.get_xaxis_transform(), ha="center", va="bottom")
    if any(isinstance(layer, Line) and layer.filled for layer in panel.layers):
        axes.set_ylim(bottom=0)
    if panel.log_y:
        axes.set_yscale("log")
        axes.minorticks_off()
    if ticks := panel.y_ticks:
        axes.set_yticks(list(ticks), list(ticks.values()))
    if not panel.heat:
        axes.grid(axis="x" if panel.rows else "both", color=FAINT, linewidth=0.5)
    if panel.x_limits:
        axes.set_xlim(panel.x_limits)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
