"""Small scenes in closed form, whose leaders and gaps are known."""

import numpy as np
import pandas as pd

from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import Recording
from followlab.tracks.settings import TrackSettings

LENGTH = 4.0


def car(name, start=0.0, speed=15.0, y=0.0, seconds=20.0, rate=10, **columns):
    """A car that drives along x. `y` and the other columns may be functions of the car's table."""
    time = np.arange(round(seconds * rate) + 1) / rate
    rows = pd.DataFrame({"scene": "s", "track": name, "time": time, "x": start + speed * time})
    return rows.assign(**{"y": y, "length": LENGTH, "width": 1.8, **columns})


def lane_change(at_s, old=0.0, new=3.5, seconds=4.0):
    """The `y` of a car that crosses the line at `at_s`."""
    return lambda rows: (
        old + (new - old) * (1 + np.sin(np.pi * ((rows["time"] - at_s) / seconds).clip(-0.5, 0.5))) / 2
    )


def bend(rows, radius):
    """The same traffic on a circle that turns left; y = 0 keeps its length."""
    angle, distance = rows["x"] / radius, radius - rows["y"]
    return rows.assign(x=distance * np.sin(angle), y=radius - distance * np.cos(angle))


def prepare(*cars, position="centre", **settings):
    rows = pd.concat(cars, ignore_index=True)
    return prepare_tracks(Recording("test", rows, position=position), TrackSettings(**settings))[0]


def of(tracks, name):
    """One track, indexed by frame."""
    return tracks[tracks["track"] == name].set_index("frame")


def leaders(tracks, name):
    """A track's leaders in turn; None while it has none."""
    column = of(tracks, name)["leader"].astype(object).fillna("")
    return [leader or None for leader in column[column != column.shift()]]


def platoon(name, y, count=4, start=0.0, **columns):
    return [car(f"{name}{place}", start + 30.0 * place, y=y, **columns) for place in range(count)]
