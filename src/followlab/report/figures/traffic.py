"""Figures of the drivers in traffic: a platoon's waves, string stability and flow."""

import numpy as np
import pandas as pd

from followlab.report.figures.charts import Chart, Heat, Line, Panel
from followlab.report.text.vocabulary import GREY, main_group, model_colour, model_name, quantity

POSITIONS = 90


def platoon(trajectories: pd.DataFrame) -> Chart:
    """A time-space diagram for each driver, coloured by speed."""
    shown = main_group(trajectories)
    first = shown[shown["car"] == 0]
    cruise, dip = first["speed"].max(), np.ptp(first["speed"])
    limits = (cruise - 1.5 * dip, cruise + 1.5 * dip)
    # A crashed car drives on through its leader, so the scripted car says where the road ends.
    start = shown.groupby("model")["position"].min().median()
    road = np.linspace(start, first["position"].max(), POSITIONS)
    panels = []
    for model, own in shown.groupby("model", sort=False):
        own = own.dropna(subset="position")
        moments = own.sort_values("position").groupby("time")
        speeds = [np.interp(road, cars["position"], cars["speed"], np.nan, np.nan) for _, cars in moments]
        heat = Heat(
            quantity("speed"), list(moments.groups), road / 1000, np.transpose(speeds), limits, "coolwarm_r"
        )
        title = model_name(model) + (": crashes" if own["crashed"].any() else "")
        panels.append(Panel(quantity("time"), "Position, km", [heat], title=title))
    return Chart("A platoon behind a car that slows down briefly", panels, 4, alike=True)


def _around_one(gains: pd.DataFrame) -> tuple[float, float]:
    """Limits that show each driver's peak, which most often lies within a few hundredths of 1."""
    peaks = np.append(gains.groupby(["model", "period_s"])["gain"].mean().groupby("model").max().dropna(), 1)
    return peaks.min() - 0.05, peaks.max() + 0.01


def stability(gains: pd.DataFrame, flows: pd.DataFrame) -> Chart:
    """Means over seeds. A point is left out if any seed has no stable gap there."""
    waves, curves = [], []
    gains = main_group(gains)
    flows = flows[(flows["group"] == gains["group"].iloc[0]) | (flows["model"] == "recorded")]
    for model, own in gains.groupby("model", sort=False):
        gain = own.groupby("period_s")["gain"].mean(skipna=False)
        if gain.notna().any():
            waves.append(Line(model_name(model), gain.index, gain, colour=model_colour(model)))
    usual = flows.loc[flows["within_data"], "flow"].max()
    flow_limits = (0, 1.3 * usual) if usual > 0 else None  # far from the data, a flow can be absurd
    periods = gains["period_s"].agg(["min", "max"])
    waves.append(Line("", periods, [1, 1], colour=GREY, dashed=True))
    for model, own in flows.groupby("model", sort=False):
        steady = own.groupby("speed")[["density", "flow", "within_data"]].mean(skipna=False)
        if steady["flow"].notna().any():
            name, colour = model_name(model), model_colour(model)
            seen = steady[steady["within_data"] > 0]
            curves.append(Line(name, seen["density"], seen["flow"], colour=colour))
            curves.append(Line(name, steady["density"], steady["flow"], colour=colour, dashed=True))
    panels = [
        Panel(
            "Period of the leader's wave, s",
            "Follower's wave ÷ leader's",
            waves,
            title="String stability",
            y_limits=_around_one(gains),
        ),
        Panel(
            "Density, vehicles/km", "Flow, vehicles/h", curves, title="Steady traffic", y_limits=flow_limits
        ),
    ]
    return Chart("How each driver passes on waves, and what flow it carries", panels)
