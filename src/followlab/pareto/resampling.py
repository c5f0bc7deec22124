"""Intervals by resampling whole vehicles, since one vehicle's timesteps are far from independent."""

import numpy as np
import pandas as pd

FEWEST_VEHICLES = 5  # below this, resampling says nothing


def vehicle_numbers(steps: pd.DataFrame) -> np.ndarray:
    """Each step's vehicle, numbered from 0."""
    return steps.groupby(["scene", "ego"]).ngroup().to_numpy()


def draw_counts(vehicles: int, resamples: int, seed: int) -> np.ndarray:
    """How often each vehicle (column) is drawn in each resample (row)."""
    return np.random.default_rng(seed).multinomial(vehicles, np.full(vehicles, 1 / vehicles), resamples)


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


def interval(name: str, draws: np.ndarray) -> dict[str, float]:
    """The central 95% of the draws, as `<name>_low` and `<name>_high`."""
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return {f"{name}_low": float(low), f"{name}_high": float(high)}
