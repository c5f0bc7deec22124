"""A chart as a plotly figure, in the dictionary form that plotly.js draws."""

from collections.abc import Mapping
from functools import partial
from html import escape
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike
from plotly.io import to_html

from followlab.report.figures.charts import Bars, Chart, Dots, Heat, Layer, Line, Mesh, Panel, Surface
from followlab.report.legend import FAINT, GREY, INK
from followlab.report.render.geometry import CUBE, HALF_WIDTH, TITLE, Frame, Geometry, lay_out

FONT_PX = 13
FONT = {"family": "system-ui, Helvetica, Arial, sans-serif", "size": FONT_PX - 1, "color": INK}
AXIS = {"showline": True, "linecolor": GREY, "gridcolor": FAINT, "zeroline": False, "ticks": "outside"}
AXIS |= {"ticklen": 4, "tickcolor": GREY, "hoverformat": ".4~g"}
CAMERA = {"eye": {"x": 1.65, "y": 1.25, "z": 0.8}, "center": {"x": 0, "y": 0, "z": -0.15}}
text = partial(escape, quote=False)  # plotly reads tags in any label

Spec = dict[str, Any]


def on_screen(chart: Chart, data: str) -> Spec:
    """`data` is the source's label, which says if it is simulated."""
    geometry = lay_out(chart)
    layout = _layout(chart.title, data, geometry)
    traces, unnamed = [], set(chart.legend)
    # The axes count from 2, since kedro-viz restyles the first.
    for number, (panel, frame) in enumerate(zip(chart.panels, geometry.frames, strict=True), 2):
        if panel.z_label:
            layout["scene"] = _scene(panel, frame)
            hover = (f"{label} %{{{axis}:.3f}}" for axis, label in _axis_labels(panel))
            place = {"hovertemplate": "<br>".join(hover)}
        else:
            x, y = f"x{number}", f"y{number}"
            layout[f"xaxis{number}"], layout[f"yaxis{number}"] = _axes(panel, frame, x, y)
            _annotate(layout, panel, x, y)
            place = {"xaxis": x, "yaxis": y}
        for layer, colour in panel.coloured():
            shared = place | {"name": text(layer.name), "legendgroup": text(layer.name)}
            *behind, main = _traces(layer, colour, frame)
            traces += [trace | shared | {"showlegend": False} for trace in behind]
            traces.append(main | shared | {"showlegend": layer.name in unnamed})
            unnamed.discard(layer.name)
    return {"data": traces, "layout": layout}


def figure_page(title: str, figures: Mapping[str, Spec]) -> str:
    """The figures in one page that opens offline."""
    parts = [
        to_html(figure, full_html=False, include_plotlyjs=not number, div_id=name, validate=False)
        for number, (name, figure) in enumerate(figures.items())
    ]
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{text(title)}</title>'
    return f'{head}<body style="max-width: 960px; margin: auto">{"".join(parts)}</body></html>'


def _layout(title: str, data: str, geometry: Geometry) -> Spec:
    height = geometry.height
    subtitle = {"text": text(data), "font": {"size": FONT_PX - 1, "color": "#5b6573"}}
    place = {"x": 0.005, "xanchor": "left", "y": 1 - 1.3 / height, "yanchor": "bottom"}
    return {
        "title": {"text": text(title), "subtitle": subtitle, "font": {"size": 14, "weight": 600}, **place},
        "font": FONT,
        "template": {},  # or a notebook would restyle it with plotly's default
        "height": round(height * FONT_PX),
        "margin": dict.fromkeys("lrtb", 0) | {"autoexpand": False},
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1 - (TITLE - 0.6) / height,
            "yanchor": "top",
            "bgcolor": "rgba(0,0,0,0)",
            "tracegroupgap": 0,
            "itemsizing": "constant" if geometry.width == CUBE else "trace",
        },
        "hovermode": "closest",
        "barmode": "overlay",
        "annotations": [],
        "shapes": [],
        "meta": {"full_width": geometry.width > HALF_WIDTH},
    }


def values(array: ArrayLike, decimals: int = 4) -> list:
    """Rounded, to keep a page small. NaN and infinity become null in JSON."""
    return np.asarray(array, float).round(decimals).tolist()


def _axes(panel: Panel, frame: Frame, x: str, y: str) -> tuple[Spec, Spec]:
    across = AXIS | {"domain": [frame.left, frame.left + frame.width], "anchor": y}
    up = AXIS | {"domain": [frame.bottom, frame.bottom + frame.height], "anchor": x}
    for axis, label, limits, labelled in (
        (across, panel.x_label, panel.x_limits, frame.labels_x),
        (up, panel.y_label, panel.y_range, frame.labels_y),
    ):
        axis |= {"title": {"text": text(label) * labelled, "standoff": 6, "font": FONT}}
        axis |= {"showgrid": not panel.heat, "showticklabels": labelled}
        axis |= {"range": values(limits)} if limits else {}
    if ticks := panel.y_ticks:
        up |= {"tickvals": list(ticks), "ticktext": [text(label) for label in ticks.values()]}
    if panel.log_y and panel.y_range:
        up |= {"type": "log", "range": values(np.log10(panel.y_range))}
    if panel.rows:
        up |= {"showgrid": False, "fixedrange": True}
    return across, up


def _axis_labels(panel: Panel) -> list[tuple[str, str]]:
    return [(axis, text(getattr(panel, f"{axis}_label"))) for axis in "xyz"]


def _scene(panel: Panel, frame: Frame) -> Spec:
    axes = {f"{axis}axis": {"title": {"text": label}} for axis, label in _axis_labels(panel)}
    domain = {"x": [0, 0.9], "y": [0, frame.bottom + frame.height]}
    return axes | {"aspectmode": "cube", "camera": CAMERA, "domain": domain}


def _annotate(layout: Spec, panel: Panel, x: str, y: str) -> None:
    above = {"yref": f"{y} domain", "y": 1, "yanchor": "bottom", "showarrow": False}
    if panel.title:
        title = {"text": text(panel.title), "font": {"weight": 600}, "xanchor": "left"}
        layout["annotations"].append(above | title | {"xref": f"{x} domain", "x": 0})
    at_right = {"xref": f"{x} domain", "x": 1, "xanchor": "right", "yref": y, "showarrow": False}
    layout["annotations"] += [
        at_right | {"text": text(t), "y": row} for row, t in enumerate(panel.remarks) if t
    ]
    if panel.mark:
        at, label = panel.mark
        ends = {"xref": x, "x0": at, "x1": at, "yref": f"{y} domain", "y0": 0, "y1": 1}
        layout["shapes"].append(ends | {"type": "line", "line": {"dash": "dash", "width": 1, "color": INK}})
        if label:
            layout["annotations"].append(above | {"text": text(label), "xref": x, "x": at})


def _traces(layer: Layer, colour: str, frame: Frame) -> list[Spec]:
    match layer:
        case Line():
            return _line(layer, colour)
        case Dots() if np.size(layer.z):
            marker = {"color": colour} | ({"size": 1.6, "opacity": 0.5} if layer.small else {"size": 3.5})
            dots = _in_space("scatter3d", layer.x, layer.y, layer.z) | {"mode": "markers", "marker": marker}
            return [dots | {"visible": "legendonly" if layer.hidden else True}]
        case Dots():
            return [_dots(layer, colour)]
        case Bars():
            bars = {"type": "bar", "orientation": "h", "x": values(layer.x), "marker": {"color": colour}}
            labels = {"text": [text(label) for label in layer.labels], "textposition": "outside"}
            return [bars | labels | {"hoverinfo": "x", "cliponaxis": False, "constraintext": "none"}]
        case Heat():
            return [_heat(layer, frame)]
        case Surface():
            bar = {"title": {"text": f"{text(layer.name)}'s sd"}, "len": 0.5, "thickness": 12, "x": 0.88}
            shades = values(np.nan_to_num(layer.sd, nan=np.nanmax(layer.sd)), 6)
            look = {"surfacecolor": shades, "colorscale": [[0, colour], [1, "#DDEEF8"]], "colorbar": bar}
            return [_in_space("surface", layer.x, layer.y, layer.z) | look | {"opacity": 0.8}]
        case Mesh():
            return _mesh(layer.triangles, colour)


def _in_space(kind: str, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Spec:
    return {"type": kind, "x": values(x, 6), "y": values(y, 6), "z": values(z, 6)}


def _mesh(triangles: np.ndarray, colour: str) -> list[Spec]:
    outlines = np.concatenate([triangles[:, [0, 1, 2, 0]], np.full((len(triangles), 1, 3), np.nan)], axis=1)
    edges = {"mode": "lines", "line": {"color": colour, "width": 1.5}}
    corners = dict(zip("ijk", np.arange(3 * len(triangles)).reshape(-1, 3).T.tolist(), strict=True))
    return [
        _in_space("scatter3d", *outlines.reshape(-1, 3).T) | edges,
        _in_space("mesh3d", *triangles.reshape(-1, 3).T) | corners | {"color": colour, "opacity": 0.25},
    ]


def _line(line: Line, colour: str) -> list[Spec]:
    x = values(line.x)
    base = {
        "type": "scatter",
        "mode": "lines",
        "fillcolor": "rgba({}, {}, {}, 0.19)".format(*bytes.fromhex(colour[1:])),
    }
    stroke = {"color": colour, "width": 1.8, "dash": "dash" if line.dashed else "solid"}
    main = base | {"x": x, "y": values(line.y), "line": stroke, "fill": "tozeroy" if line.filled else "none"}
    if not line.band:
        return [main]
    outline = {"x": x + x[::-1], "y": values(line.band[0]) + values(line.band[1])[::-1]}
    return [base | outline | {"fill": "toself", "line": {"width": 0}, "hoverinfo": "skip"}, main]


def _dots(dots: Dots, colour: str) -> Spec:
    marker: Spec = {"color": colour, "size": 5 if dots.small else 9, "opacity": 0.7 if dots.small else 1}
    marker |= {"color": "white", "line": {"color": colour, "width": 1.6}} if dots.hollow else {}
    trace: Spec = {"type": "scatter", "mode": "markers", "marker": marker}
    trace |= {"x": values(dots.x), "y": values(dots.y)}
    if dots.labels:
        labels = [text(label) for label in dots.labels]
        trace |= {"mode": "markers+text", "text": labels, "textposition": "top right", "cliponaxis": False}
    if dots.whiskers:
        low, high = (values(np.abs(np.subtract(end, dots.x))) for end in dots.whiskers)
        trace |= {"error_x": {"array": high, "arrayminus": low, "color": colour, "width": 0}}
        trace |= {"hoverinfo": "x"}
    return trace


def _heat(heat: Heat, frame: Frame) -> Spec:
    bar = {"x": frame.left + frame.width + 0.004, "y": frame.bottom, "yanchor": "bottom", "len": frame.height}
    bar |= {"thickness": 10, "ypad": 0, "outlinewidth": 0}
    return {
        "type": "heatmap",
        "x": values(heat.x),
        "y": values(heat.y),
        "z": values(heat.z, max(0, 3 - int(np.log10(heat.limits[1] - heat.limits[0] or 1)))),
        "zmin": heat.limits[0],
        "zmax": heat.limits[1],
        "colorscale": [[at, to_hex(colormaps[heat.colours](at))] for at in np.linspace(0, 1, 11).tolist()],
        "showscale": frame.colour_bar,
        "colorbar": bar | {"title": {"text": text(heat.name), "side": "right", "font": FONT}},
        "hoverongaps": False,
    }
