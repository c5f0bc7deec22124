"""The eight features by which Wen et al. tell driving styles apart."""

import pandas as pd

from followlab.core.units import RATE

FEATURES = [
    "max_speed",
    "min_speed",
    "mean_speed",
    "speed_sd",
    "acceleration",
    "deceleration",
    "spacing",
    "headway",
]
CRAWL = 1.0  # m/s; the floor on speed in the headway, which has no bound at a stop


def measure_features(events: pd.DataFrame) -> pd.DataFrame:
    """One row per event. Acceleration and deceleration are means over the steps that have them."""
    event = events["event"]
    speed = events["speed"].groupby(event)
    change = speed.diff() * RATE
    features = pd.DataFrame(
        {
            "max_speed": speed.max(),
            "min_speed": speed.min(),
            "mean_speed": speed.mean(),
            "speed_sd": speed.std(ddof=0),
            "acceleration": change.where(change > 0).groupby(event).mean(),
            "deceleration": -change.where(change < 0).groupby(event).mean(),
            "spacing": events["gap"].groupby(event).mean(),
        }
    )
    front_to_front = features["spacing"] + events["leader_length"].groupby(event).mean()
    return features.assign(headway=front_to_front / features["mean_speed"].clip(lower=CRAWL)).fillna(0.0)
