"""Figures that compare the models: scores, leads, learning, and where each drives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.errors import Unsupported
from followlab.report.figures.charts import Chart, Dots, Heat, Line, Panel
from followlab.report.legend import Legend
from followlab.report.text.leads import leads_in
from followlab.report.text.vocabulary import (
    GROUPS,
    by_group,
    counted,
    first_group,
    main_group,
    number,
    quantity,
)

DENSITY_CELLS = 30
FAR_WORSE = 8  # times the median


def leaderboard(scores: pd.DataFrame, legend: Legend) -> Chart:
    """Each group's gap errors, and under them each model's paired difference from the group's best."""
    models = list(pd.concat([main_group(scores), scores])["model"].unique())
    errors, differences, leads = [], [], leads_in(scores)
    for group, own in by_group(scores).items():
        title = f"{GROUPS[group]}, {counted(own['events'].iloc[0], 'event')}"
        errors.append(_intervals(own, "rmspe_gap", models, legend, quantity("rmspe_gap"), title=title))
        if len(behind := leads[leads["group"] == group]):
            label = f"MSE difference from {legend[own['model'].iloc[0]].label}, m²"
            differences.append(_intervals(behind, "difference", models, legend, label, mark=(0, "")))
    return Chart("Gap error on test events, with 95% intervals", errors + differences, max(2, len(errors)))


def _intervals(
    table: pd.DataFrame, column: str, models: list[str], legend: Legend, label: str, **options: Any
) -> Panel:
    """A row for each model. One far worse than the rest is given in words, or it would flatten them."""
    far = FAR_WORSE * table[[column, f"{column}_high"]].max(axis=1).median()
    dots, remarks = [], dict.fromkeys(models, "")
    for row in table.to_dict("records"):
        model, value = row["model"], row[column]
        if value <= far:
            low, high = row[f"{column}_low"], row[f"{column}_high"]
            whiskers = None if high > far else ([low], [high])
            remarks[model] = "" if whiskers else f"[{number(low)}, {number(high)}] →"
            place = [value], [models.index(model)]
            dots.append(Dots("", *place, legend[model].colour, whiskers, hollow=not row.get("real", True)))
        else:
            remarks[model] = f"{number(value)} →"
    return Panel(label, "", dots, rows=legend.labels(models), remarks=list(remarks.values()), **options)


def learning_curves(*tables: pd.DataFrame, legend: Legend) -> Chart:
    curves = pd.concat(tables, ignore_index=True)
    if "mse_gap" not in curves or curves["mse_gap"].isna().all():
        raise Unsupported("No model of this run was trained in rounds, so there is no learning curve.")
    curves = curves.dropna(subset=["round", "mse_gap"])
    panels = []
    for group, own in by_group(curves).items():
        lines = []
        for model, curve in own.groupby("model", sort=False):
            # A seed that converged early keeps its last error.
            by_seed = curve.pivot(index="round", columns="seed", values="mse_gap").ffill()
            error = by_seed.agg(["mean", "min", "max"], axis=1)
            if len(error) > 1:
                done = 100 * error.index / error.index.max()
                band = (error["min"], error["max"]) if curve["seed"].nunique() > 1 else None
                label, colour = legend[model]
                lines.append(Line(label, done, error["mean"], band, colour=colour))
        # The first steps of a learner can be a thousand times worse, which would flatten the rest.
        last = own.groupby(["model", "seed"])["mse_gap"].last()
        highest = min(own["mse_gap"].max(), 3 * last.max())
        limits = (0.85 * max(own["mse_gap"].min(), 1e-6), 1.15 * max(highest, 1e-6))
        axes = "Share of training, %", quantity("mse_gap")
        panels.append(Panel(*axes, lines, title=GROUPS[group], y_limits=limits, log_y=True))
    return Chart("Closed-loop error on training and validation events", panels)


def density(*rollouts: pd.DataFrame, legend: Legend) -> Chart:
    """Where the recorded followers and each model spend their time, as means over seeds."""
    group = first_group(*rollouts)

    def driven() -> Iterator[tuple[str, pd.DataFrame]]:
        for table in rollouts:
            yield from table[table["group"] == group].groupby("model", sort=False)

    recorded = next(driven())[1][["recorded_speed", "recorded_gap"]].to_numpy(float)
    low, high = np.quantile(recorded, [0.002, 0.998], axis=0)
    speeds = np.linspace(max(0, low[0] - 1), high[0] + 1, DENSITY_CELLS + 1)
    gaps = np.linspace(0, 1.1 * high[1], DENSITY_CELLS + 1)

    def shares(states: np.ndarray) -> np.ndarray:
        return 100 * np.histogram2d(states[:, 1], states[:, 0], [gaps, speeds])[0] / len(states)

    human = shares(recorded)
    maps = {"Recorded": human}
    for model, own in driven():
        cells = np.stack([shares(run[["speed", "gap"]].to_numpy(float)) for _, run in own.groupby("seed")])
        overlap = np.minimum(cells, human).mean(0).sum() / human.sum()
        maps[f"{legend[model].label} ({overlap:.0%})"] = cells.mean(0)
    limits = (0, np.quantile(human[human > 0], 0.98))
    x, y = ((edges[1:] + edges[:-1]) / 2 for edges in (speeds, gaps))
    panels = []
    for title, cells in maps.items():
        heat = Heat("Share of time, %", x, y, np.where(cells > 0, cells, np.nan), limits, "magma_r")
        panels.append(Panel(quantity("speed"), quantity("gap"), [heat], title=title))
    title = "Time at each speed and gap on test events (overlap with the recorded)"
    return Chart(title, panels, 4, alike=True)
