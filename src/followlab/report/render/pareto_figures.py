"""The Pareto figures for the screen."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from followlab.report.figures.charts import Chart
from followlab.report.figures.pareto import AXES, COMPARED, DOMINATED, FRONT, SURFACE, Space
from followlab.report.render.screen import heading, on_screen

HOVER = "safety %{x:.3f}<br>efficiency %{y:.3f}<br>interaction %{z:.3f}"
SPACE_HEIGHT = 48  # font sizes


def interactive(chart: Chart | Space) -> go.Figure:
    figure = _space(chart) if isinstance(chart, Space) else go.Figure(on_screen(chart))
    return figure.update_layout(template="none")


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
            colorbar={"title": "Surface's sd", "len": 0.5, "thickness": 12, "x": 0.88},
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
        heading(space.title, space.data, SPACE_HEIGHT, full_width=True),
        scene=scene | {"aspectmode": "cube", "camera": camera, "domain": {"x": [0, 0.9], "y": [0, 0.9]}},
        legend_itemsizing="constant",
    )
