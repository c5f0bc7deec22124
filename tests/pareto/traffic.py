"""Small made-up traffic whose answers are known."""

import numpy as np
import pandas as pd

from followlab.pareto.encounters.delay import fit_delay
from followlab.pareto.encounters.egos import analysed, choose_egos, list_vehicles
from followlab.pareto.encounters.tables import find_encounters, join_encounters
from followlab.pareto.metrics import measure
from followlab.pareto.risk.tail import Tail
from followlab.pareto.settings import ParetoSettings

QUICK = {"spacing": {"steps": 150, "batch": 128}, "resamples": 40}


def track(name, x, y=0.0, leader=None, automated="no", scene="s", first_frame=0, **columns):
    x, y = np.broadcast_arrays(np.asarray(x, float), y)
    vx, vy = np.gradient(x) * 10, np.gradient(y.astype(float)) * 10
    return pd.DataFrame(
        {
            "scene": scene, "track": name, "frame": first_frame + np.arange(len(x)), "x": x, "y": y,
            "length": 4.0, "width": 2.0, "kind": "car", "automated": automated, "heading": np.arctan2(vy, vx),
            "speed": np.hypot(vx, vy), "leader": leader, "gap": np.nan, **columns,
        }
    )  # fmt: skip


def table(*tracks):
    rows = pd.concat(tracks, ignore_index=True)
    ahead = rows[["scene", "leader", "frame"]].merge(
        rows[["scene", "track", "frame", "x"]].rename(columns={"track": "leader"}).astype({"leader": object}),
        how="left",
    )
    return rows.assign(gap=ahead["x"] - rows["x"] - 4)


def wobble(time, seed):
    """A smooth departure from steady driving, in metres."""
    random = np.random.default_rng(seed)
    rates = np.array([0.7, 1.1, 1.7]) * random.uniform(0.8, 1.2, 3)
    return (
        random.uniform(0.2, 0.5, 3) / rates**2 * np.sin(np.outer(time, rates) + random.uniform(0, 6, 3))
    ).sum(1)


def trio(scene="s", gain=0.8, delay=1.2, seed=0, seconds=30, speed=10.0, **columns):
    """An AV behind a leader, and a follower that repeats the AV's acceleration with this gain and delay."""
    time = np.arange(seconds * 10) / 10
    steady, spacing = speed * time, 4 + 2 * speed
    shared = {"scene": scene, **columns}
    return table(
        track("ahead", steady + 25 + seed % 7 + wobble(time, seed + 1000), **shared),
        track("av", steady + wobble(time, seed), leader="ahead", automated="yes", **shared),
        track("behind", steady - spacing + gain * wobble(time - delay, seed), leader="av", **shared),
    )


def trios(count=12, **columns):
    return pd.concat(
        [trio(f"s{n}", 0.6 + n / 20, 0.8 + n / 10, n, 15, 8.0 + n, **columns) for n in range(count)],
        ignore_index=True,
    )


def encounters(tracks, egos="automated", **settings):
    chosen = choose_egos([list_vehicles(tracks)], egos, 10**9, 0, 0)
    return join_encounters([find_encounters(tracks, analysed(chosen), ParetoSettings(**settings))])


def metrics_of(tracks, egos="automated", **settings):
    """The metrics, with nearness standing in for the learned risk."""
    steps, pairs = encounters(tracks, egos, **settings)
    no_tail = Tail(quantile=0.97, threshold=0, exceedances=0)
    return measure(
        steps, pairs, -pairs["distance"].to_numpy(), no_tail, fit_delay(steps), ParetoSettings(**settings)
    )
