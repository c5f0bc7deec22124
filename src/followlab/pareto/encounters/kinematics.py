"""Velocity, acceleration and jerk from positions, with nothing invented at the ends of a track."""

import numba
import numpy as np

from followlab.core.units import DT

# np.gradient applied once, twice and three times.
STENCILS = {
    1: np.array([-1.0, 0, 1]) / 2,
    2: np.array([1.0, 0, -2, 0, 1]) / 4,
    3: np.array([-1.0, 0, 3, 0, -3, 0, 1]) / 8,
}


def derivative(position: np.ndarray, starts: np.ndarray, order: int, smoothing_s: float) -> np.ndarray:
    """The Gaussian-smoothed derivative of each track `position[starts[i]:starts[i + 1]]`.

    Differences are taken first and only those that lie inside the track are averaged. Away from its ends
    that equals smoothing first; at the ends it needs no padding. A track too short for one gives NaN.
    """
    sigma = max(smoothing_s / DT, 1e-3)
    reach = int(4 * sigma + 0.5)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return _smoothed_differences(np.array(position, float), starts, STENCILS[order] / DT**order, weights)


@numba.njit(cache=True)
def _smoothed_differences(
    values: np.ndarray, starts: np.ndarray, stencil: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    half, reach = len(stencil) // 2, len(weights) // 2
    differences, smooth = np.empty(len(values)), np.empty(len(values))
    for track in range(len(starts) - 1):
        first, last = starts[track] + half, starts[track + 1] - 1 - half
        for row in range(first, last + 1):
            total = 0.0
            for tap in range(len(stencil)):
                total += stencil[tap] * (values[row + tap - half] - values[row])
            differences[row] = total
        for row in range(starts[track], starts[track + 1]):
            centre = min(max(row, first), last)
            total = weight = 0.0
            for other in range(max(centre - reach, first), min(centre + reach, last) + 1):
                total += weights[other - centre + reach] * differences[other]
                weight += weights[other - centre + reach]
            smooth[row] = total / weight if weight > 0 else np.nan
    return smooth


def trailing_rms(values: np.ndarray, rows: np.ndarray, first: np.ndarray, window: int) -> np.ndarray:
    """The RMS of the `window` values that end at each of `rows`; NaN if they begin before `first`."""
    squares = np.zeros(len(rows))
    for back in range(window):
        squares += values[np.maximum(rows - back, 0)] ** 2
    return np.where(rows - window + 1 >= first, np.sqrt(squares / window), np.nan)
