"""Figures of rewards: those recovered from people, and the effect of the Pareto term."""

import pandas as pd

from followlab.core.errors import Unsupported
from followlab.report.figures.charts import Chart, Dots, Heat, Layer, Line, Panel
from followlab.report.legend import Entry
from followlab.report.text.vocabulary import GROUPS, by_group, quantity

PLANE = ["x_feature", "y_feature"]


def plane_panel(cells: pd.DataFrame, heat: Heat, title: str) -> Panel:
    first = cells.iloc[0]
    name, unit = quantity(first["held_feature"]).lower().split(", ")
    held = f"{name} {round(first['held_at'], 1) + 0:.1f} {unit}"
    return Panel(
        f"{quantity(first['x_feature'])} (at {held})", quantity(first["y_feature"]), [heat], title=title
    )


def reward_maps(maps: pd.DataFrame, model: Entry) -> Chart:
    """Wen et al.'s Fig. 3: a row of three planes for each group."""
    panels = []
    for group, own in by_group(maps).items():
        if own["reward"].isna().all():
            continue
        limits = tuple(own["reward"].quantile([0.08, 1]))
        for _, cells in own.groupby(PLANE, sort=False):
            agreement = cells["agreement"].iloc[0]
            title = GROUPS[group] + (f", r = {agreement:.2f}" if pd.notna(agreement) else "")
            panels.append(plane_panel(cells, Heat.of(cells, "reward", "Reward", limits, "viridis"), title))
    if not panels:
        raise Unsupported("Too little was driven for any cell of a reward map to be identified.")
    seeds = maps["seeds"].iloc[0]
    basis = (
        f"mean of {seeds} seeds, whose maps correlate by r"
        if seeds > 1
        else "one seed, so agreement is unknown"
    )
    return Chart(f"Reward recovered by {model.label} ({basis})", panels)


def trade_off(sweep: pd.DataFrame, model: Entry) -> Chart:
    """What each weight of the Pareto term buys in comfort and safety, and costs in imitation error."""
    colour = model.colour
    kinds = {"No crash": sweep[sweep["crashes"] == 0], "With crashes": sweep[sweep["crashes"] > 0]}
    sides = {
        "jerk": ("Comfort: lower is better", quantity("jerk")),
        "ttc": ("Time to collision: higher is better", "Median least TTC, s"),
        "safety": ("Safety objective: higher is better", "Safety, 0 to 1"),
    }
    panels = []
    for column, (title, label) in sides.items():
        layers: list[Layer] = [Line("", sweep["mse_gap"], sweep[column], colour=colour)]
        for name, own in kinds.items():
            if len(own):
                labels, crashed = [f"{weight:g}" for weight in own["weight"]], bool(own["crashes"].any())
                layers.append(Dots(name, own["mse_gap"], own[column], colour, labels=labels, hollow=crashed))
        panels.append(Panel("Imitation error: gap MSE, m²", label, layers, title=title))
    return Chart(f"{model.label} on validation events at each weight of the Pareto term (the labels)", panels)
