"""Figures of people behind an automated vehicle beside people behind a person."""

import pandas as pd

from followlab.report.figures.charts import Chart, Heat, Line, Panel
from followlab.report.figures.rewards import PLANE, plane_panel
from followlab.report.text.vocabulary import SIDES, quantity


def by_speed(bands: pd.DataFrame) -> Chart:
    panels = []
    for measure, own in bands.groupby("measure", sort=False):
        lines = [Line.of(own, "speed", side, name) for side, name in SIDES.items()]
        panels.append(Panel(quantity("speed"), quantity(measure), lines))
    return Chart("Following at the same speeds, with 95% intervals", panels)


def rewards(maps: pd.DataFrame) -> Chart:
    """Each side's reward, and their difference. No cell is marked as real: chance would mark some."""
    rows = {side: (name, "Reward, sd", (-2.5, 1.5), "viridis") for side, name in SIDES.items()}
    rows["difference"] = ("AV minus human (untested)", "Difference, sd", (-2, 2), "coolwarm")
    panels = [
        plane_panel(cells, Heat.of(cells, column, bar, limits, colours), title)
        for column, (title, bar, limits, colours) in rows.items()
        for _, cells in maps.groupby(PLANE, sort=False)
    ]
    return Chart("Recovered reward behind each kind of leader", panels)
