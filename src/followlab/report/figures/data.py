"""Figures of the data: what extraction kept, and the driving styles."""

import pandas as pd

from followlab.core.errors import Unsupported
from followlab.core.units import RATE
from followlab.report.figures.charts import Bars, Chart, Dots, Panel
from followlab.report.legend import GREY, PALETTE
from followlab.report.text.vocabulary import GROUPS, number, quantity

STYLE_COLOURS = {"non_aggressive": PALETTE[0], "aggressive": PALETTE[4], "set_aside": GREY}
MOST_DOTS = 3000


def funnel(rules: pd.DataFrame) -> Chart:
    def panel(label: str, left: pd.Series) -> Panel:
        bars = Bars("", left, PALETTE[0], [number(value) for value in left])
        limits = (0, 1.18 * left.max() or 1)
        return Panel(label, "", [bars], rows=list(rules["rule"]), x_limits=limits)

    panels = [
        panel("Driving left, minutes", rules["steps_left"] / RATE / 60),
        panel("Stretches long enough to be events", rules["long_enough"]),
    ]
    return Chart("What is left after each extraction rule", panels)


def styles(points: pd.DataFrame, summary: dict) -> Chart:
    if summary["labels"] == "none":
        raise Unsupported(summary["reason"])
    shown = points.sample(min(len(points), MOST_DOTS), random_state=0)
    style = shown["style"].astype("str").fillna("set_aside")
    members = {name: shown[style == name] for name in STYLE_COLOURS if (style == name).any()}

    def panel(x: str, y: str, x_label: str, y_label: str) -> Panel:
        dots = [Dots(GROUPS[n], own[x], own[y], STYLE_COLOURS[n], small=True) for n, own in members.items()]
        return Panel(x_label, y_label, dots)

    planes = [("mean_speed", "spacing"), ("acceleration", "deceleration")]
    panels = [panel(x, y, quantity(x), quantity(y)) for x, y in planes]
    if len(shares := summary["explained_variance"]) > 1:
        labels = (f"Component {n} ({share:.0%} of variance)" for n, share in enumerate(shares[:2], 1))
        panels.append(panel("pc1", "pc2", *labels))
    return Chart("Events by driving style", panels)
