"""Means and medians of timesteps in resamples of whole vehicles."""

import numpy as np
import pandas as pd

FEWEST_VEHICLES = 5  # below this, resampling says nothing


def vehicle_numbers(steps: pd.DataFrame) -> np.ndarray:
    """Each step's vehicle, numbered from 0."""
    return steps.groupby(["scene", "ego"]).ngroup().to_numpy()


def resampled_means(values: np.ndarray, vehicles: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean of the values that are not NaN, in each resample; NaN for a resample that has none."""
    known = ~np.isnan(values)
    sums, sizes = (
        counts @ np.bincount(vehicles[known], weights, counts.shape[1]) for weights in (values[known], None)
    )
    return sums / np.where(sizes > 0, sizes, np.nan)


def resampled_medians(values: np.ndarray, vehicles: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(values)
    owners = vehicles[order]
    running = (np.cumsum(drawn[owners]) for drawn in counts)
    return values[order[[np.searchsorted(total, total[-1] / 2) for total in running]]]
