"""Smooth positions, and the speed and heading that follow from them."""

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from followlab.core.units import DT, RATE
from followlab.tracks.kernels import kernel, read_only

_STEADY_SPEED = 1.0  # m/s; below it, the direction of one step is mostly noise
_HEADING_BASE_M = 1.0


def smooth(values: np.ndarray, starts: np.ndarray, sigma_s: float) -> np.ndarray:
    """Fit a Gaussian-weighted parabola around every step of every track.

    Nothing is padded, so constant acceleration comes through exactly, up to a track's first and last step.
    """
    radius = round(3 * sigma_s * RATE)
    if radius < 2:
        return values
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) * DT / sigma_s) ** 2)
    return _fit_parabolas(read_only(values), starts, bell)


@njit(fastmath=True)
def _parabola_weights(bell: np.ndarray, before: int, after: int) -> np.ndarray:
    """What each step from `-before` to `after` adds to the fitted value at step 0."""
    radius = len(bell) // 2
    m0 = m1 = m2 = m3 = m4 = 0.0
    for k in range(-before, after + 1):
        w = bell[radius + k]
        m0, m1, m2, m3, m4 = m0 + w, m1 + w * k, m2 + w * k**2, m3 + w * k**3, m4 + w * k**4
    c0, c1, c2 = m2 * m4 - m3 * m3, m2 * m3 - m1 * m4, m1 * m3 - m2 * m2
    weights = np.empty(before + after + 1)
    for k in range(-before, after + 1):
        weights[before + k] = bell[radius + k] * (c0 + c1 * k + c2 * k * k) / (m0 * c0 + m1 * c1 + m2 * c2)
    return weights


@njit(cache=True, fastmath=True)
def _fit_parabolas(values: np.ndarray, starts: np.ndarray, bell: np.ndarray) -> np.ndarray:
    radius, fitted = len(bell) // 2, values.copy()
    inner = _parabola_weights(bell, radius, radius)
    for track in range(len(starts) - 1):
        begin, end = starts[track], starts[track + 1]
        if end - begin <= 3:
            continue
        for row in range(begin, end):
            before, after = min(radius, row - begin), min(radius, end - 1 - row)
            weights = inner if before + after == 2 * radius else _parabola_weights(bell, before, after)
            window, here, change = values[row - before : row + after + 1], values[row], 0.0
            for k in range(len(window)):
                change += weights[k] * (window[k] - here)
            fitted[row] = here + change
    return fitted


def derivative(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Change per second by central differences; second order at a track's ends too. NaN for a single step."""
    rate = np.empty(len(values))
    np.subtract(values[2:], values[:-2], out=rate[1:-1])
    rate[1:-1] *= RATE / 2
    first, last = starts[:-1], starts[1:] - 1
    rate[first] = np.nan
    first, last = first[last > first], last[last > first]
    rate[first] = (values[first + 1] - values[first]) * RATE
    rate[last] = (values[last] - values[last - 1]) * RATE
    first, last = first[last - first >= 2], last[last - first >= 2]
    rate[first], rate[last] = 2 * rate[first] - rate[first + 1], 2 * rate[last] - rate[last - 1]
    return rate


def smoothed_derivative(values: np.ndarray, starts: np.ndarray, order: int, sigma_s: float) -> np.ndarray:
    """The Gaussian mean of the `derivative` of this order, over the steps where its differences are central.

    Away from a track's ends that equals smoothing first; at the ends nothing is padded or extrapolated.
    A track with no such step gives NaN.
    """
    for _ in range(order):
        values = derivative(values, starts)
    sigma = max(sigma_s / DT, 1e-3)
    radius = int(4 * sigma + 0.5)
    return _inner_means(values, starts, order, np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2))


@kernel
def _inner_means(values: np.ndarray, starts: np.ndarray, edge: int, bell: np.ndarray) -> np.ndarray:
    radius, means = len(bell) // 2, np.empty(len(values))
    for track in range(len(starts) - 1):
        first, last = starts[track] + edge, starts[track + 1] - 1 - edge
        for row in range(starts[track], starts[track + 1]):
            centre = min(max(row, first), last)
            total = weight = 0.0
            for other in range(max(centre - radius, first), min(centre + radius, last) + 1):
                total += bell[other - centre + radius] * values[other]
                weight += bell[other - centre + radius]
            means[row] = total / weight if weight > 0 else np.nan
    return means


@kernel
def chords(
    x: np.ndarray, y: np.ndarray, starts: np.ndarray, least_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut each path into chords of at least `least_m`, which jitter at a standstill cannot make.

    Returns each chord's first and last row, and the chord that leads to each row: -1 if the track has none.
    """
    first, last, chord = np.empty(len(x), np.int64), np.empty(len(x), np.int64), np.full(len(x), -1)
    count = 0
    for track in range(len(starts) - 1):
        anchor = starts[track]
        for row in range(anchor + 1, starts[track + 1]):
            dx, dy = x[row] - x[anchor], y[row] - y[anchor]
            if dx * dx + dy * dy >= least_m * least_m:
                first[count], last[count] = anchor, row
                for covered in range(anchor + (anchor > starts[track]), row + 1):
                    chord[covered] = count
                anchor, count = row, count + 1
        for covered in range(anchor, starts[track + 1]):
            chord[covered] = chord[anchor]
    return first[:count], last[:count], chord


def heading_and_speed(x: np.ndarray, y: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Direction of travel, held through stops and NaN for what never moves; and speed in that direction."""
    vx, vy = derivative(x, starts), derivative(y, starts)
    heading, speed = np.arctan2(vy, vx), np.sqrt(vx * vx + vy * vy)
    slow = np.flatnonzero(speed < _STEADY_SPEED)
    first, last, chord = chords(read_only(x), read_only(y), starts, _HEADING_BASE_M)
    heading[slow[chord[slow] < 0]] = np.nan
    slow = slow[chord[slow] >= 0]
    first, last = first[chord[slow]], last[chord[slow]]
    held = np.arctan2(y[last] - y[first], x[last] - x[first])
    speed[slow] *= np.maximum(np.cos(heading[slow] - held), 0)
    heading[slow] = held
    return heading, speed


def borrow_headings(heading: np.ndarray, x: np.ndarray, y: np.ndarray, scenes: np.ndarray) -> None:
    """Give what never moves the heading of the nearest traffic; `scenes` are the scenes' row bounds."""
    unknown = np.isnan(heading)
    for scene in np.flatnonzero(np.logical_or.reduceat(unknown, scenes[:-1])):
        rows = np.arange(scenes[scene], scenes[scene + 1])
        standing, moving = rows[unknown[rows]], rows[~unknown[rows]][::5]
        if len(moving):
            tree = KDTree(np.column_stack([x[moving], y[moving]]), balanced_tree=False)
            heading[standing] = heading[moving[tree.query(np.column_stack([x[standing], y[standing]]))[1]]]
        else:
            heading[standing] = 0.0
