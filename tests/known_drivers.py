"""Simulated events whose true driver is known."""

import numpy as np
import pandas as pd

from followlab.drivers.base import Driver
from followlab.simulation.rollout import drive


class KeepsHeadway(Driver):
    """Prefers a gap of `headway` seconds."""

    def __init__(self, headway=1.5):
        super().__init__(headway=headway)
        self.headway = headway

    def accelerate(self, gap, speed, leader_speed):
        return 0.15 * (gap - self.headway * speed) + 0.5 * (leader_speed - speed)


def simulated_events(driver=None, count=60, seconds=15, seed=0, headway=1.5):
    """`driver` behind leaders that swing gently, from gaps within 40% of `headway`."""
    rng = np.random.default_rng(seed)
    time = np.arange(seconds * 10 + 1) / 10
    tables = []
    for number in range(count):
        leader_speed = rng.uniform(8, 16) + rng.uniform(0.5, 2) * np.sin(
            time / rng.uniform(2, 4) + rng.uniform(0, 7)
        )
        speed = leader_speed[0] + rng.normal(0, 0.5)
        state = {"gap": speed * headway * rng.uniform(0.6, 1.4), "speed": speed, "leader_speed": leader_speed}
        tables.append(pd.DataFrame({"event": f"{seed}-{number:03}", "time": time, **state}))
    events = drive(driver or KeepsHeadway(headway), pd.concat(tables))
    split = np.where(events["event"].str[-1].isin(["0", "5"]), "validation", "train")
    return events.drop(columns=["recorded_gap", "recorded_speed"]).assign(
        driver=events["event"], split=split, style=None
    )


def steady_event(gap, speed, leader_speed, steps=31, name="steady"):
    states = {"gap": gap, "speed": speed, "leader_speed": leader_speed}
    return pd.DataFrame({"event": name, "driver": name, "time": np.arange(steps) / 10, **states})


class Constant(Driver):
    def __init__(self, acceleration):
        super().__init__(acceleration=acceleration)

    def accelerate(self, gap, speed, leader_speed):
        return gap * 0 + self.arguments["acceleration"]
