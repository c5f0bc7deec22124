"""95% intervals from resampling whole drivers or vehicles, whose own steps are far from independent."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

QUANTILES = (0.025, 0.975)


def draw_counts(units: int, resamples: int, seed: int | np.random.Generator) -> np.ndarray:
    """How often each unit (column) is drawn in each resample (row)."""
    return np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), resamples)


def interval(name: str, draws: ArrayLike) -> dict[str, float]:
    """The central 95% of the draws that are not NaN, as `<name>_low` and `<name>_high`; NaN if none is."""
    low, high = pd.Series(draws, dtype=float).quantile(QUANTILES)
    return {f"{name}_low": low, f"{name}_high": high}
