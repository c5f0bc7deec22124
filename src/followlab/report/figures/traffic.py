"""Figures of the models in traffic: a platoon's waves, string stability and flow."""

import numpy as np
import pandas as pd

from followlab.report.figures.charts import Chart, Heat, Line, Panel
from followlab.report.legend import GREY, Legend
from followlab.report.text.vocabulary import main_group, quantity

POSITIONS = 90


def platoon(trajectories: pd.DataFrame, legend: Legend) -> Chart:
    """A time-space diagram for each model, coloured by speed."""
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
        title = legend[model].label + (": crashes" if own["crashed"].any() else "")
        panels.append(Panel(quantity("time"), "Position, km", [heat], title=title))
    return Chart("A platoon behind a car that slows down briefly", panels, 4, alike=True)


def stability(gains: pd.DataFrame, flows: pd.DataFrame, legend: Legend) -> Chart:
    """Means over seeds. A point is left out if any seed has no stable gap there."""
    waves, curves, peaks = [], [], [1.0]
    gains = main_group(gains)
    flows = flows[(flows["group"] == gains["group"].iloc[0]) | (flows["model"] == "recorded")]
    for model, own in gains.groupby("model", sort=False):
        gain = own.groupby("period_s")["gain"].mean(skipna=False)
        if gain.notna().any():
            waves.append(Line(legend[model].label, gain.index, gain, colour=legend[model].colour))
            peaks.append(gain.max())
    around_one = min(peaks) - 0.05, max(peaks) + 0.01  # most peaks lie within a few hundredths of 1
    usual = flows.loc[flows["within_data"], "flow"].max()
    flow_limits = (0, 1.3 * usual) if usual > 0 else None  # far from the data, a flow can be absurd
    periods = gains["period_s"].agg(["min", "max"])
    waves.append(Line("", periods, [1, 1], colour=GREY, dashed=True))
    for model, own in flows.groupby("model", sort=False):
        steady = own.groupby("speed")[["density", "flow", "within_data"]].mean(skipna=False)
        if steady["flow"].notna().any():
            name, colour = legend[model]
            seen = steady[steady["within_data"] > 0]
            curves.append(Line(name, seen["density"], seen["flow"], colour=colour))
            curves.append(Line(name, steady["density"], steady["flow"], colour=colour, dashed=True))
    wave_axes = "Period of the leader's wave, s", "Follower's wave ÷ leader's"
    flow_axes = "Density, vehicles/km", "Flow, vehicles/h"
    panels = [
        Panel(*wave_axes, waves, title="String stability", y_limits=around_one),
        Panel(*flow_axes, curves, title="Steady traffic", y_limits=flow_limits),
    ]
    return Chart("How each model passes on waves, and what flow it carries", panels)
