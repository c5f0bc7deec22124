"""A recovered reward over two features at a time, as in Wen et al.'s Fig. 3."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from followlab.drivers.base import Model

FEATURES = ("speed", "gap", "closing_speed")
PLANES = (("speed", "closing_speed"), ("speed", "gap"), ("gap", "closing_speed"))
CELLS = 30
SHOWN_QUANTILES = (0.01, 0.99)
FEWEST_STEPS = 5  # in a cell and its neighbours, for the reward there to count as identified


def near_mean(states: pd.DataFrame, held: str) -> pd.DataFrame:
    """The states that a plane stands for: those within a standard deviation of the held feature's mean."""
    return states[(states[held] - states[held].mean()).abs() <= states[held].std(ddof=0) + 1e-9]


def _plane(rewards: Sequence[Model], states: pd.DataFrame, across: str, up: str) -> pd.DataFrame:
    (held,) = set(FEATURES) - {across, up}
    level, nearby = states[held].mean(), near_mean(states, held)
    shown = [tuple(states[name].quantile(SHOWN_QUANTILES)) for name in (across, up)]
    counts, *edges = np.histogram2d(nearby[across], nearby[up], CELLS, shown)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 1), (3, 3)).sum((-1, -2))
    x, y = (
        axis.ravel() for axis in np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in edges), indexing="ij")
    )
    point = {across: x, up: y, held: np.full_like(x, level)}
    speed, gap, closing_speed = (torch.as_tensor(point[name], dtype=torch.float32) for name in FEATURES)
    with torch.inference_mode():
        by_seed = np.stack([reward(gap, speed, speed - closing_speed).numpy() for reward in rewards])
    driven = around.ravel() >= FEWEST_STEPS
    agreement = np.nan
    if len(rewards) > 1 and driven.sum() > 1:
        agreement = np.corrcoef(by_seed[:, driven])[np.triu_indices(len(rewards), 1)].mean()
    return pd.DataFrame(
        {
            "x_feature": across,
            "y_feature": up,
            "held_feature": held,
            "held_at": level,
            "x": x,
            "y": y,
            "reward": np.where(driven, by_seed.mean(0), np.nan),
            "seeds": len(rewards),
            "agreement": agreement,
        }
    )


def reward_maps(rewards: Sequence[Model], events: pd.DataFrame) -> pd.DataFrame:
    """The mean over seeds on three planes, the third feature held at its mean; blank where no one drove.

    `agreement` is the mean correlation between the seeds' maps.
    """
    states = events[["speed", "gap"]].assign(closing_speed=events["speed"] - events["leader_speed"])
    return pd.concat([_plane(rewards, states, *plane) for plane in PLANES], ignore_index=True)
