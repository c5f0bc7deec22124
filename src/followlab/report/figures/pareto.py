"""What each Pareto figure shows, worked out once from finished tables for both screen and print."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.errors import Unavailable
from followlab.pareto.settings import OBJECTIVES
from followlab.report.figures.charts import Chart, Dots, Layer, Line, Mesh, Panel, Surface
from followlab.report.legend import GREY, PALETTE

FRONT, DOMINATED, SURFACE, COMPARED = "#009E73", "#9A9A9A", "#0072B2", "#E69F00"
DRIVERS = {"av": "Automated", "human": "Human"}
PAPER_METRICS = {
    "risk": "Highest risk of a timestep",
    "headway": "Time headway",
    "gain": "Follower's string-stability gain",
    "jerk": "Jerk",
    "deceleration": "Deceleration while braking",
}
BINS, MOST_DOTS = 50, 2500


def pareto_charts(
    summary: dict[str, Any],
    metrics: pd.DataFrame,
    objectives: pd.DataFrame,
    compared: pd.DataFrame,
    grid: pd.DataFrame,
    hull: pd.DataFrame,
    stability: pd.DataFrame,
) -> dict[str, Chart | Unavailable]:
    """The paper's Figures 2 to 8, then those that check and extend them."""

    def chart(title: str, panels: list[Panel], otherwise: str = "") -> Chart | Unavailable:
        return Chart(title, panels) if panels else Unavailable(otherwise)

    egos = metrics[metrics["role"] == "ego"]
    added = [name for name in summary["metrics"] if name not in PAPER_METRICS]
    front = np.unique(objectives.loc[objectives["on_front"], list(OBJECTIVES)].to_numpy(), axis=0)
    triangles = hull[list(OBJECTIVES)].to_numpy().reshape(-1, 3, 3)
    headrooms = {name.capitalize(): objectives[f"headroom_{name}"] for name in OBJECTIVES}
    return {
        **{
            name: chart(title, _metric(egos, name, title, summary), f"No timestep has a value of {name}.")
            for name, title in PAPER_METRICS.items()
        },
        "front": _front(front, objectives, compared, grid),
        "hull": _space("Convex hull of the front", front, [Mesh("Hull", triangles, SURFACE)])
        if len(triangles)
        else Unavailable("The front is flat, so it has no hull."),
        "added_metrics": chart(
            "Added metrics",
            [panel for name in added for panel in _metric(egos, name, name, summary)],
            "No metric is added to the paper's.",
        ),
        "tail": chart("Stability of the risk's tail", _stability(stability, summary), "No tail was fitted."),
        "calibration": chart(
            "Calibration of the spacing model on held-out tracks",
            _calibration(summary),
            "No tracks were held out.",
        ),
        "headroom": chart("Headroom to the front", [_histogram("Headroom", headrooms)]),
        "drivers": chart(
            "Automated and human drivers in one space",
            _drivers(pd.concat([objectives, compared])),
            "Only one kind of driver was scored.",
        ),
    }


def _histogram(label: str, groups: dict[str, pd.Series], mark: tuple[float, str] | None = None) -> Panel:
    """Each group's shares. The axis leaves out the outer 0.2% on each side, which would flatten the rest."""
    low, high = np.quantile(np.concatenate(list(groups.values())), [0.002, 0.998])
    if mark:
        low, high = min(low, mark[0]), max(high, mark[0] + 0.04 * (mark[0] - low))
    edges = np.linspace(low, max(high, low + 0.01), BINS + 1)
    lines = [
        Line(
            name,
            edges.repeat(2),
            np.pad(np.histogram(values, edges)[0].repeat(2), 1) * 100 / len(values),
            filled=True,
        )
        for name, values in groups.items()
    ]
    return Panel(label, "Timesteps, %", lines, mark)


def _metric(egos: pd.DataFrame, name: str, title: str, summary: dict[str, Any]) -> list[Panel]:
    metric, tail = summary["metrics"][name], summary["tail"]
    rows = egos[egos[name] > 0 if name == "deceleration" else egos[name].notna()]
    if metric["limit"] is not None:
        rows = rows[rows[name] <= metric["limit"]]
    if rows.empty:
        return []
    mark = (
        None if metric["flag"] is None else (metric["flag"], f"{metric['flag']:g} {metric['unit']}".strip())
    )
    if name == "risk":
        mark = tail["threshold"], f"u = {tail['threshold']:.2f}"
    groups = {str(context): values for context, values in rows.groupby("context")[name]}
    if len(groups) > len(PALETTE):
        groups = {"all contexts": rows[name]}
    return [_histogram(title + (f", {metric['unit']}" if metric["unit"] else ""), groups, mark)]


def _space(title: str, front: np.ndarray, layers: list[Layer]) -> Chart:
    """The front among other layers, in the space of the three objectives."""
    x, y, z = (name.capitalize() for name in OBJECTIVES)
    optimal = Dots("Pareto-optimal", front[:, 0], front[:, 1], FRONT, z=front[:, 2])
    return Chart(title, [Panel(x, y, [*layers, optimal], z_label=z)])


def _front(front: np.ndarray, objectives: pd.DataFrame, compared: pd.DataFrame, grid: pd.DataFrame) -> Chart:
    layers: list[Layer] = []
    for name, steps, colour in (
        ("Dominated (a sample)", objectives[~objectives["on_front"]], DOMINATED),
        ("Compared drivers (a sample)", compared, COMPARED),
    ):
        # Far stragglers would shrink the front to a corner of the picture.
        points = steps[list(OBJECTIVES)]
        points = points[(points >= np.fmin(points.quantile(0.03), front.min(axis=0))).all(axis=1)]
        x, y, z = points.sample(min(len(points), MOST_DOTS), random_state=0).to_numpy().T
        if len(x):
            layers.append(Dots(name, x, y, colour, small=True, z=z, hidden=steps is compared))
    if not grid["supported"].any():
        return _space("Pareto front, which supports no surface", front, layers)
    table = grid.pivot(index="efficiency", columns="safety")
    height, sd = (table[name].where(table["supported"]) for name in ("interaction", "sd"))
    surface = Surface("Surface", height.columns, height.index, height.to_numpy(), sd.to_numpy(), SURFACE)
    return _space("Pareto front and its surface", front, [*layers, surface])


def _stability(stability: pd.DataFrame, summary: dict[str, Any]) -> list[Panel]:
    if stability.empty:
        return []
    mark = summary["tail"]["threshold"], f"quantile {summary['tail']['quantile']:g}"
    panels = []
    for name, label in {"shape": "Shape ξ", "modified_scale": "Modified scale β − ξu"}.items():
        line = Line.of(stability, "threshold", name, "Estimate")
        line = replace(line, name="Fit, 95% band") if line.band else line
        panels.append(Panel("Threshold u", label, [line], mark))
    return panels


def _calibration(summary: dict[str, Any]) -> list[Panel]:
    if not summary["spacing"]:
        return []
    predicted, observed = (
        100 * np.array(summary["spacing"]["calibration"][key]) for key in ("predicted", "observed")
    )
    lines = [
        Line("Spacing model", predicted, observed),
        Line("Perfect", predicted, predicted, colour=GREY, dashed=True),
    ]
    return [Panel("Predicted percentile of the spacing", "Pairs closer than that, %", lines)]


def _drivers(steps: pd.DataFrame) -> list[Panel]:
    if steps["driver"].nunique() < 2:
        return []
    sides = {label: steps[steps["driver"] == driver] for driver, label in DRIVERS.items()}
    return [
        _histogram(name.capitalize(), {label: side[name] for label, side in sides.items()})
        for name in OBJECTIVES
    ]
