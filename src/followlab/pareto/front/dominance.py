"""The exact Pareto front (eqs. 10 and 11), and how far each point is from it."""

import moocore
import numba
import numpy as np
import pandas as pd

from followlab.pareto.settings import OBJECTIVES

HEADROOMS = [f"headroom_{name}" for name in OBJECTIVES]


def points_of(table: pd.DataFrame) -> np.ndarray:
    return table[list(OBJECTIVES)].to_numpy(float)


def on_front(points: np.ndarray) -> np.ndarray:
    """Which points no other dominates, higher being better. Equal points stay together."""
    return moocore.is_nondominated(points, maximise=True, keep_weakly=True)


def front_of(scores: pd.DataFrame) -> np.ndarray:
    """The distinct points of the egos' front, sorted."""
    points = points_of(scores[scores["role"] == "ego"])
    return np.unique(points[on_front(points)], axis=0)


def headroom(points: np.ndarray, front: np.ndarray) -> np.ndarray:
    """Per objective, the largest gain among front points that are at least as good in all three."""
    return _headroom(np.array(points, float, order="C"), np.array(front, float, order="C"))


@numba.njit(cache=True)
def _headroom(points: np.ndarray, front: np.ndarray) -> np.ndarray:
    room = np.empty_like(points)
    for row in range(len(points)):
        most_a = most_b = most_c = 0.0
        for other in range(len(front)):
            a, b, c = (
                front[other, 0] - points[row, 0],
                front[other, 1] - points[row, 1],
                front[other, 2] - points[row, 2],
            )
            if min(a, b, c) >= 0:
                most_a, most_b, most_c = max(most_a, a), max(most_b, b), max(most_c, c)
        room[row, 0], room[row, 1], room[row, 2] = most_a, most_b, most_c
    return room


def place(scores: pd.DataFrame, front: np.ndarray) -> pd.DataFrame:
    """Add the headrooms and `on_front`, which for any step means that no front point beats it."""
    room = headroom(points_of(scores), front)
    return scores.assign(on_front=~room.any(axis=1), **dict(zip(HEADROOMS, room.T, strict=True)))


def chance_sizes(points: np.ndarray, shuffles: int, seed: int) -> np.ndarray:
    """The front's size when each objective keeps its values, ties included, but they are paired at rng."""
    rng = np.random.default_rng(seed)
    return np.array([on_front(rng.permuted(points, axis=0)).sum() for _ in range(shuffles)])
