"""A smooth surface through the front as it is stored, and the convex hull to compare it with."""

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from followlab.pareto.settings import OBJECTIVES
from followlab.pareto.stored import Stored

FLAT = 1e-6


class Surface(Stored):
    """Interaction given safety and efficiency. Without `parameters` there is none, and `note` says why."""

    points: np.ndarray
    parameters: dict[str, np.ndarray] = {}
    rmse_left_out: float | None = None
    note: str = ""


def dimensions(points: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(points - points.mean(0), tol=FLAT))


def describe_surface(surface: Surface, grid: pd.DataFrame) -> dict[str, float]:
    """The fit's error, and how far the supported part of the grid overshoots the best possible score of 1."""
    if not grid["supported"].any():
        return {}
    excess = grid["interaction"][grid["supported"]].to_numpy() - 1
    over = excess[excess > 0]
    return {
        "points": len(surface.points),
        "rmse_left_out": surface.rmse_left_out or 0.0,
        "front_sd": surface.points[:, 2].std(),
        "supported_share": grid["supported"].mean(),
        "overshoot_share": len(over) / len(excess),
        "overshoot_max": over.max(initial=0),
        "overshoot_mean": over.sum() / max(len(over), 1),
    }


def hull_faces(front: np.ndarray) -> pd.DataFrame:
    """Three rows, its corners, for each triangle of the front's convex hull; none if the front is flat."""
    corners = front[ConvexHull(front).simplices.ravel()] if dimensions(front) == 3 else np.empty((0, 3))
    return pd.DataFrame(corners, columns=list(OBJECTIVES)).assign(face=np.arange(len(corners)) // 3)
