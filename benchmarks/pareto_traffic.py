"""Simulated motorway traffic in the proportions of the paper's data, and a pandas loop that analyses it."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from followlab.pareto.settings import ParetoSettings

STEPS = 250  # of each track: 500 m at 20 m/s
WAVES = np.array([0.31, 0.67, 1.13])  # rad/s


def motorway(vehicles: int, one_av_in: int, seed: int) -> pd.DataFrame:
    """Three lanes in which each driver repeats the waves of the one ahead 1.2 s later, in their own way."""
    random = np.random.default_rng(seed)
    number = np.arange(vehicles)
    lane, place = number % 3, number // 3
    entry = 22 * place + 7 * lane + random.integers(-2, 3, vehicles)
    frame = entry[:, None] + np.arange(STEPS)
    x = np.tile(2.0 * np.arange(STEPS), (vehicles, 1))
    for rate in WAVES:
        phase = rate * (frame / 10 - 1.2 * place[:, None]) + lane[:, None]
        x += random.uniform(0.2, 0.35, (vehicles, 1)) / rate**2 * np.sin(phase)
    y = 3.6 * lane[:, None] + 0.1 * np.sin(frame / 25 + random.uniform(0, 6, (vehicles, 1)))
    automated = (number % one_av_in == one_av_in // 2).astype(np.int8)
    rows = pd.DataFrame({"frame": frame.ravel(), "x": x.ravel(), "y": y.ravel()})
    return rows.assign(
        track=number.repeat(STEPS),
        lane=lane.repeat(STEPS),
        length=random.uniform(4, 5.5, vehicles).repeat(STEPS),
        automated=pd.Categorical.from_codes(automated.repeat(STEPS), ["no", "yes"]),
    )


def pandas_loop(tracks: pd.DataFrame, settings: ParetoSettings) -> pd.DataFrame:
    """Pairs and metrics one ego timestep at a time, with the frames and tracks indexed beforehand."""
    tracks = tracks.astype({"track": str, "leader": object}).reset_index(drop=True)
    motion = np.empty((len(tracks), 2))
    positions = tracks[["x", "y"]].to_numpy()
    for rows in tracks.groupby("track").indices.values():
        velocity = np.gradient(gaussian_filter1d(positions[rows], 1.0, axis=0), 0.1, axis=0)
        acceleration = np.gradient(velocity, 0.1, axis=0)
        motion[rows, 0] = (acceleration * velocity).sum(axis=1) / np.hypot(*velocity.T)
        motion[rows, 1] = np.hypot(*np.gradient(acceleration, 0.1, axis=0).T)
    tracks[["acceleration", "jerk"]] = motion
    frames, along, results = tracks.groupby("frame").indices, motion[:, 0], []
    for ego in tracks[tracks["automated"] == "yes"].itertuples():
        around = tracks.take(frames[ego.frame])
        dx, dy = around["x"] - ego.x, around["y"] - ego.y
        distance, bearing = np.hypot(dx, dy), np.degrees(np.arctan2(dy, dx) - ego.heading)
        seen = np.any(
            [
                (distance.to_numpy() <= zone.range_m)
                & ((bearing.to_numpy() - zone.from_deg) % 360 <= zone.to_deg - zone.from_deg)
                for zone in settings.zones.values()
            ],
            axis=0,
        )
        pairs = around.assign(distance=distance, bearing=bearing)[seen & (around.index != ego.Index)]
        leader = pairs["distance"][(pairs["track"] == ego.leader) & (pairs["distance"] < 120)]
        follower = pairs.index[
            (pairs["leader"] == ego.track) & ((pairs["distance"] - 4 - 2 * ego.speed).abs() <= 5)
        ]
        delay = gain = np.nan
        if len(follower) and ego.Index > 70 and follower[0] + 25 < len(along):
            row = follower[0]
            earlier = np.lib.stride_tricks.sliding_window_view(along[ego.Index - 66 : ego.Index + 25], 50)[
                ::-1
            ]
            lag = np.corrcoef(along[row - 25 : row + 25], earlier)[0, 1:].argmax()
            cause = along[ego.Index - lag - 19 : ego.Index - lag + 1]
            delay, gain = lag / 10, np.linalg.norm(along[row - 19 : row + 1]) / np.linalg.norm(cause)
        headway = leader.min() / ego.speed
        results.append(
            (ego.track, ego.frame / 10, len(pairs), headway, delay, gain, ego.jerk, max(-ego.acceleration, 0))
        )
    columns = ["ego", "time", "agents", "headway", "correlation_delay", "gain", "jerk", "deceleration"]
    return pd.DataFrame(results, columns=columns)
