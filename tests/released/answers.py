"""What a store gives through the documented calls. Release 0.1.0 and today's code both run this file."""

import hashlib
import json

import numpy as np
import pandas as pd
import torch

from followlab.core.errors import Unavailable
from followlab.drivers.store import load_driver
from followlab.pareto.analysis import Analysis
from followlab.simulation.rollout import drive, follow

TIME = np.arange(0, 20, 0.1)
# The leader's speeds, and the follower's first gap and speed.
LEADERS = {
    "stops and goes": (np.interp(TIME, [0, 3, 8, 12, 20], [12, 12, 0, 0, 10]), 20, 12),
    "pulls away": (np.interp(TIME, [0, 20], [8, 25]), 8, 6),
}
GAP, SPEED, LEADER_SPEED = (axis.ravel() for axis in np.meshgrid([4.0, 12, 30], [3.0, 11], [5.0, 10]))


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def summary(value):
    """A short description of a loaded dataset, which changes with any of its content."""
    if isinstance(value, Unavailable):
        return {"unavailable": value.reason}
    if isinstance(value, pd.DataFrame):
        return {
            "rows": len(value),
            "columns": {name: str(dtype) for name, dtype in value.dtypes.items()},
            "content": digest(value.to_csv(float_format="%.9g", lineterminator="\n").encode()),
        }
    if hasattr(value, "concat"):
        return {"partitions": list(value), **summary(value.concat())}
    if isinstance(value, bytes):
        return {"bytes": digest(value)}
    if isinstance(value, dict) and value and all(isinstance(file, bytes) for file in value.values()):
        return {"files": {name: digest(file) for name, file in value.items()}}
    return {"json": digest(json.dumps(value, sort_keys=True).encode())}


def driving(saved, events):
    """Gaps every 2 s: behind each leader, and in the first of `events` after 3 s of warm-up."""
    driver = load_driver(saved)
    trips = [follow(driver, speeds, gap=gap, speed=speed) for speeds, gap, speed in LEADERS.values()]
    trips.append(drive(driver, events[events["event"] == events["event"].iloc[0]], warmup_s=3))
    return [gap for trip in trips for gap in trip["gap"].iloc[::20].tolist()]


def rewarding(reward):
    return reward(*(torch.tensor(x, dtype=torch.float32) for x in (GAP, SPEED, LEADER_SPEED))).tolist()


def judging(saved, tracks):
    """The analysis's scores of fixed states, and its mean scores of `tracks`."""
    # `on_front` is left out: for the front's own points it turns on the last digit.
    analysis = Analysis.load(saved)
    following = analysis.score_following(GAP, SPEED, LEADER_SPEED, acceleration=-0.3, jerk=0.4)
    scored = analysis.score(tracks).objectives
    return {
        "objectives": following.objectives.ravel().tolist(),
        "headroom": following.headroom.ravel().tolist(),
        "tracks": [len(scored), *scored[["safety", "efficiency", "interaction"]].mean()],
    }
