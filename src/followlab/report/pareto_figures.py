"""The Pareto figures for the screen."""

from collections.abc import Mapping
from functools import partial
from html import escape

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from followlab.report.pareto_charts import AXES, COLOURS, COMPARED, DOMINATED, FRONT, SURFACE, Chart, Space

HOVER = "safety %{x:.3f}<br>efficiency %{y:.3f}<br>interaction %{z:.3f}"
_text = partial(escape, quote=False)  # plotly reads tags in any label


def interactive(chart: Chart | Space) -> go.Figure:
    figure = _space(chart) if isinstance(chart, Space) else _panels(chart)
    return figure.update_layout(
        template="none",
        title={"text": chart.title, "subtitle": {"text": _text(chart.data)}, "x": 0.02},
        legend={
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1.02,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        showlegend=True,
    )


def figure_page(figures: Mapping[str, go.Figure]) -> str:
    """All the figures in one page that opens offline."""
    parts = [
        figure.to_html(
            full_html=False, include_plotlyjs=number == 0, div_id=name, default_height=figure.layout.height
        )
        for number, (name, figure) in enumerate(figures.items())
    ]
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Pareto figures</title>'
    return f'{head}<body style="max-width: 960px; margin: auto">{"".join(parts)}</body></html>'


def _panels(chart: Chart) -> go.Figure:
    figure = make_subplots(cols=len(chart.panels), horizontal_spacing=0.25 / len(chart.panels))
    for column, panel in enumerate(chart.panels, 1):
        for line, colour in zip(panel.lines, COLOURS, strict=False):
            shared = {"row": 1, "col": column, "legendgroup": line.name, "mode": "lines"}
            shared["fillcolor"] = f"rgba{(*hex_to_rgb(colour), 0.2)}"
            if line.band:
                x, y = np.r_[line.x, line.x[::-1]], np.r_[line.band[0], line.band[1][::-1]]
                figure.add_scatter(
                    x=x, y=y, fill="toself", line_width=0, showlegend=False, hoverinfo="skip", **shared
                )
            figure.add_scatter(
                x=line.x,
                y=line.y,
                name=_text(line.name),
                line={"color": colour, "width": 1.5},
                fill="tozeroy" if line.filled else None,
                showlegend=column == 1,
                **shared,
            )
        if panel.mark:
            figure.add_vline(
                panel.mark[0],
                row=1,
                col=column,
                line={"dash": "dash", "width": 1, "color": "black"},
                annotation_text=_text(panel.mark[1]),
                annotation_position="top",
            )
        figure.update_xaxes(title_text=_text(panel.x_label), zeroline=False, col=column)
        figure.update_yaxes(title_text=panel.y_label, title_standoff=6, zeroline=False, col=column)
    return figure.update_layout(height=400, margin={"l": 70, "r": 20, "t": 100, "b": 60})


def _space(space: Space) -> go.Figure:
    figure = go.Figure()
    clouds = [
        ("Dominated (a sample)", space.dominated, {"size": 1.6, "color": DOMINATED, "opacity": 0.5}, True),
        (
            "Compared drivers (a sample)",
            space.compared,
            {"size": 1.6, "color": COMPARED, "opacity": 0.5},
            "legendonly",
        ),
        ("Pareto-optimal", space.front, {"size": 3.5, "color": FRONT}, True),
    ]
    for name, points, marker, visible in clouds:
        if len(points):
            x, y, z = points.T.astype(np.float32)
            figure.add_scatter3d(
                x=x, y=y, z=z, name=name, mode="markers", marker=marker, visible=visible, hovertemplate=HOVER
            )
    if space.height is not None and space.sd is not None:
        sd = space.sd.to_numpy(np.float32)
        figure.add_surface(
            x=space.height.columns.to_numpy(),
            y=space.height.index.to_numpy(),
            z=space.height.to_numpy(np.float32),
            surfacecolor=np.nan_to_num(sd, nan=np.nanmax(sd)),
            colorscale=[SURFACE, "#DDEEF8"],
            opacity=0.8,
            colorbar={"title": "Surface's sd", "len": 0.5, "thickness": 12},
            name="Surface",
            showlegend=True,
            hovertemplate=HOVER,
        )
    if space.triangles is not None:
        x, y, z = space.triangles.reshape(-1, 3).T
        i, j, k = np.arange(len(x)).reshape(-1, 3).T
        figure.add_mesh3d(
            x=x,
            y=y,
            z=z,
            i=i,
            j=j,
            k=k,
            color=SURFACE,
            opacity=0.25,
            name="Hull",
            showlegend=True,
            hoverinfo="skip",
        )
        outlines = np.concatenate([space.triangles[:, [0, 1, 2, 0]], np.full((len(i), 1, 3), np.nan)], axis=1)
        x, y, z = outlines.reshape(-1, 3).T
        figure.add_scatter3d(
            x=x,
            y=y,
            z=z,
            mode="lines",
            line={"color": SURFACE, "width": 1.5},
            showlegend=False,
            hoverinfo="skip",
        )
    scene = {f"{axis}axis": {"title": title} for axis, title in zip("xyz", AXES, strict=True)}
    camera = {"eye": {"x": 1.65, "y": 1.25, "z": 0.8}, "center": {"x": 0, "y": 0, "z": -0.15}}
    return figure.update_layout(
        scene=scene | {"aspectmode": "cube", "camera": camera},
        height=640,
        margin={"l": 0, "r": 0, "t": 100, "b": 0},
    )
