"""95% intervals from the draws of a bootstrap."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ALPHA = 0.05  # the significance level
QUANTILES = (ALPHA / 2, 1 - ALPHA / 2)


def interval(name: str, draws: ArrayLike) -> dict[str, float]:
    """The central 95% of the draws that are not NaN, as `<name>_low` and `<name>_high`; NaN if none is."""
    low, high = pd.Series(draws, dtype=float).quantile(QUANTILES)
    return {f"{name}_low": low, f"{name}_high": high}


def joint_margins(draws: np.ndarray, units: ArrayLike, comparisons: int) -> np.ndarray:
    """Half-widths that hold for so many `comparisons` at once (Bonferroni), from (resample, ...) draws.

    `units` is how many drivers the rarer side of each has. Resampling so few understates the spread.
    """
    dof = np.maximum(np.asarray(units) - 1, 1)
    spread = pd.DataFrame(draws.reshape(len(draws), -1)).std().to_numpy() * np.sqrt(1 + 1 / dof)
    return stdtrit(dof, 1 - ALPHA / 2 / comparisons) * spread
