"""Figures of people behind an automated vehicle beside people behind a person."""

import pandas as pd

from followlab.report.figures.charts import Chart, Heat, Line, Panel
from followlab.report.figures.rewards import PLANE, plane_panel
from followlab.report.legend import PALETTE
from followlab.report.text.vocabulary import quantity

SIDES = {"behind_av": "Behind an AV", "behind_human": "Behind a human"}


def by_speed(bands: pd.DataFrame) -> Chart:
    panels = []
    for measure, own in bands.groupby("measure", sort=False):
        lines = [
            Line(name, own["speed"], own[side], _band(own, side), colour=colour)
            for (side, name), colour in zip(SIDES.items(), PALETTE, strict=False)
        ]
        panels.append(Panel(quantity("speed"), quantity(measure), lines))
    return Chart("Following at the same speeds, with 95% intervals", panels)


def _band(table: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    low, high = (table[f"{column}_{end}"].fillna(table[column]) for end in ("low", "high"))
    return low, high


def rewards(maps: pd.DataFrame) -> Chart:
    """Each side's reward, and their difference. No cell is marked as real: chance would mark some."""
    rows: dict[str, tuple] = {
        side: (name, "Reward, sd", (-2.5, 1.5), "viridis") for side, name in SIDES.items()
    }
    rows["difference"] = ("AV minus human (untested)", "Difference, sd", (-2, 2), "coolwarm")
    panels = [
        plane_panel(cells, Heat.of(cells, column, *shading), title)
        for column, (title, *shading) in rows.items()
        for _, cells in maps.groupby(PLANE, sort=False)
    ]
    return Chart("Recovered reward behind each kind of leader", panels)
