"""Simulated motorway traffic in closed form, so that gaps and speeds are known exactly at any rate.

Each vehicle repeats its leader's motion a little later and further back (Newell's model).
"""

import numpy as np
import pandas as pd

LANE_Y = {1: -2.0, 2: -5.6, 3: -9.2, 4: 2.0, 5: 5.6}  # lanes 4 and 5 run towards -x
DELAY_S, SETBACK_M = 1.4, 12.0
LANE_CHANGE_S = 35.02  # between samples at any rate


def motorway(vehicles=6, lanes=(1, 2, 4), road_m=600.0, rate=10, lane_change=False):
    """Tracks with box centres, y up. In each lane the second vehicle is automated and the fourth a truck.

    With `lane_change`, the third vehicle of lane 2 leaves for lane 3.
    """
    parts = [_vehicle(lane, place, road_m, rate, lane_change) for lane in lanes for place in range(vehicles)]
    tracks = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    return tracks.astype({"kind": "category", "automated": "category"})


def distance_and_speed(lane, place, time):
    """How far along its lane a vehicle's centre is, and its speed."""
    own_time = time - place * DELAY_S - 2.0
    mean_speed, phase = 10.0 + lane, 0.3 * own_time + lane
    return mean_speed * own_time + 8.0 * np.sin(phase) - place * SETBACK_M, mean_speed + 2.4 * np.cos(phase)


def length_of(place):
    return 10.0 if place % 6 == 3 else 4.2 + 0.2 * (place % 6)


def vehicle_id(lane, place):
    return 10 * place + lane


def pairs(tracks):
    """Each vehicle beside the one that entered its lane before it, with the true net gap."""
    ahead = tracks.assign(leader=tracks["track"], track=tracks["track"] + 10)
    ahead = ahead[["track", "time", "leader", "x", "speed", "length", "kind", "automated"]]
    ahead.columns = [*ahead.columns[:3], *(f"leader_{name}" for name in ahead.columns[3:])]
    both = tracks.merge(ahead, on=["track", "time"])
    return both.assign(
        gap=(both["leader_x"] - both["x"]).abs() - (both["length"] + both["leader_length"]) / 2
    )


def _vehicle(lane, place, road_m, rate, lane_change):
    enters = place * (DELAY_S + SETBACK_M / (10.0 + lane))
    time = np.arange(int(enters * rate), int((enters + road_m / 10.0 + 5) * rate)) / rate
    along, speed = distance_and_speed(lane, place, time)
    on_road = (along >= 0) & (along <= road_m)
    time, along, speed = time[on_road], along[on_road], speed[on_road]
    y, lanes = np.full(len(time), LANE_Y[lane]), np.full(len(time), lane)
    if lane_change and (lane, place) == (2, 2):
        y += (LANE_Y[3] - LANE_Y[2]) * (1 + np.tanh((time - LANE_CHANGE_S) / 1.5)) / 2
        lanes[time > LANE_CHANGE_S] = 3
    truck, backwards = place % 6 == 3, lane > 3
    return {
        "track": vehicle_id(lane, place),
        "time": time,
        "x": road_m - along if backwards else along,
        "y": y,
        "heading": np.pi * backwards,
        "speed": speed,
        "length": length_of(place),
        "width": 2.5 if truck else 1.8,
        "kind": "truck" if truck else "car",
        "automated": "yes" if place % 6 == 1 else "no",
        "lane": lanes,
    }
