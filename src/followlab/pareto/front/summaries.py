"""The tables that a reader quotes: Table I, the front against chance, headroom, and AVs beside humans."""

from typing import Any

import numpy as np
import pandas as pd

from followlab.core.bootstrap import draw_counts, resampled_means, resampled_medians, resampled_totals
from followlab.core.errors import Unsupported
from followlab.core.intervals import interval, joint_margins
from followlab.pareto.encounters.egos import FEWEST_VEHICLES, vehicle_numbers
from followlab.pareto.front.dominance import HEADROOMS, chance_sizes, on_front, points_of
from followlab.pareto.settings import OBJECTIVES, ParetoSettings

SHUFFLES = 50
STATUSES = ("Non-Pareto", "Pareto-optimal")


def describe_front(
    objectives: pd.DataFrame, resamples: int, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Table I, and the front's size and the median headroom. Intervals need enough vehicles."""
    points, optimal = points_of(objectives), objectives["on_front"].to_numpy()
    vehicles = vehicle_numbers(objectives)
    chance = chance_sizes(points, SHUFFLES, seed)
    figures: dict[str, Any] = {
        "steps": len(points),
        "vehicles": int(vehicles.max()) + 1,
        "size": int(optimal.sum()),
        "share": optimal.mean(),
        "vehicles_on_front": len(np.unique(vehicles[optimal])),
        "imputed_on_front": int(objectives[optimal].filter(like="_imputed").any(axis=1).sum()),
        "chance_size": chance.mean(),
        "chance_size_sd": chance.std(ddof=1),
        **{f"median_{name}": objectives[name].median() for name in HEADROOMS},
    }
    draws = None
    if figures["vehicles"] >= FEWEST_VEHICLES:
        counts = draw_counts(figures["vehicles"], resamples, seed)
        sizes, draws = _resampled_fronts(points, vehicles, counts)
        # A resample lacks a third of the vehicles, so its front is smaller: only the spread is of use.
        sizes *= figures["size"] / np.median(sizes)
        figures |= interval("size", sizes) | interval("share", sizes / len(points))
        for name in HEADROOMS:
            figures |= interval(
                f"median_{name}", resampled_medians(objectives[name].to_numpy(), vehicles, counts)
            )
    rows = []
    for side in np.unique(optimal).astype(int):
        members = points[optimal == side]
        row = {"status": STATUSES[side], "steps": len(members)}
        for axis, name in enumerate(OBJECTIVES):
            row[name] = members[:, axis].mean()
            row |= {} if draws is None else interval(name, draws[:, side, axis])
        rows.append(row)
    return pd.DataFrame(rows), figures


def _resampled_fronts(
    points: np.ndarray, vehicles: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each resample's own front: its size, and the mean objectives off it and on it.

    A step drawn twice counts once in the size, since a new vehicle would not tie with an old one.
    """
    # A point that its own vehicle beats is on no front, so only the others need be looked at again.
    own = pd.Series(vehicles).groupby(vehicles).indices.values()
    candidates = np.concatenate([rows[on_front(points[rows])] for rows in own])
    totals = resampled_totals(pd.DataFrame(points).groupby(vehicles).sum().to_numpy(), counts)
    steps = resampled_totals(np.bincount(vehicles), counts)
    sizes, means = np.empty(len(counts)), np.empty((len(counts), 2, 3))
    for draw, drawn in enumerate(counts):
        present = candidates[drawn[vehicles[candidates]] > 0]
        front = present[on_front(points[present])]
        weights = drawn[vehicles[front]]
        sizes[draw], count, total = len(front), weights.sum(), weights @ points[front]
        means[draw] = (totals[draw] - total) / (steps[draw] - count or np.nan), total / count
    return sizes, means


def vehicle_headroom(placed: pd.DataFrame) -> pd.DataFrame:
    """Per vehicle: its mean objectives, its median headroom in each, and its steps on the front."""
    return placed.groupby(["role", "scene", "ego", "driver"], as_index=False).agg(
        steps=("time", "size"),
        steps_on_front=("on_front", "sum"),
        **{name: (name, "mean") for name in OBJECTIVES},
        **{name: (name, "median") for name in HEADROOMS},
    )


def describe_metrics(metrics: pd.DataFrame, settings: ParetoSettings) -> pd.DataFrame:
    """The egos' measured values before any filter, and how many steps and vehicles pass each flag."""
    egos = metrics[metrics["role"] == "ego"]
    vehicles, rows = vehicle_numbers(egos), []
    for name, metric in settings.metrics.items():
        values = egos[name].dropna()
        row = {"metric": name, "unit": metric.unit, "measured": len(values), "steps": len(egos)}
        row |= {"median": values.median(), "p95": values.quantile(0.95), "flag": metric.flag}
        if metric.flag is not None and len(values):
            flagged = egos[f"{name}_flag"]
            row["steps_flagged"] = flagged.sum() / len(values)
            row["vehicles_flagged"] = flagged.groupby(vehicles).any().mean()
        rows.append(row)
    return pd.DataFrame(rows)


def compare_drivers(
    placed: pd.DataFrame, metrics: pd.DataFrame, settings: ParetoSettings, seed: int
) -> pd.DataFrame:
    """Mean objectives, headroom and measured (never imputed) metrics of automated and human drivers."""
    if placed["driver"].nunique() < 2:
        raise Unsupported(
            "Only one kind of driver was scored, so automated and human ones cannot be compared."
        )
    keys = ["scene", "ego", "time"]
    measured = list(dict.fromkeys(["speed", *settings.metrics]))
    steps = placed.merge(metrics[keys + measured], on=keys)
    sides = {}
    for offset, driver in enumerate(("av", "human")):
        side = steps[steps["driver"] == driver]
        vehicles = vehicle_numbers(side)
        sides[driver] = side, vehicles, draw_counts(vehicles.max() + 1, settings.resamples, seed + offset)
    rows, measures = [], [*OBJECTIVES, *HEADROOMS, *measured]
    for name in measures:
        row: dict[str, Any] = {"measure": name}
        draws = {}
        for driver, (side, vehicles, counts) in sides.items():
            values = side[name].to_numpy()
            drivers = len(np.unique(vehicles[~np.isnan(values)]))
            row |= {f"{driver}_vehicles": drivers, driver: side[name].mean()}
            if drivers >= FEWEST_VEHICLES:
                draws[driver] = resampled_means(values, vehicles, counts)
                row |= interval(driver, draws[driver])
        row["difference"] = row["av"] - row["human"]
        if len(draws) == 2:
            fewest = min(row["av_vehicles"], row["human_vehicles"])
            (margin,) = joint_margins(draws["av"] - draws["human"], fewest, len(measures))
            row |= {
                "difference_low": row["difference"] - margin,
                "difference_high": row["difference"] + margin,
            }
        rows.append(row)
    return pd.DataFrame(rows).dropna(subset="difference", ignore_index=True)
