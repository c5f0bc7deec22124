"""The delay at which a follower repeats its leader's accelerations, by cross-correlation."""

import numba
import numpy as np

from followlab.core.units import RATE
from followlab.pareto.settings import FollowerSettings

EDGE = 3  # frames at a track's end, where acceleration is held rather than measured


def correlation_delays(
    acceleration: np.ndarray,
    ego: np.ndarray,
    ego_first: np.ndarray,
    follower: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    rules: FollowerSettings,
) -> np.ndarray:
    """The lag, in seconds, at which each follower row best repeats its ego row; NaN if there is no clear one.

    The window is centred on the follower's row and cut to `first:stop`, the rows in which it follows.
    """
    # One lag past the limit is tried too, so that a correlation still rising there is not taken for a peak.
    longest = round(rules.max_delay_s * RATE) + 1
    window = round(rules.delay_window_s * RATE)
    earliest = np.maximum(first, follower - (ego - ego_first) + longest) + EDGE
    begin = np.maximum(follower - window // 2, earliest)
    end = np.minimum(follower - window // 2 + window, stop - EDGE)
    usable = np.flatnonzero((follower >= 0) & (end - begin >= 0.6 * window))
    lag, peak = _best_lags(acceleration, begin[usable], end[usable], (ego - follower)[usable], longest)
    clear = (peak >= rules.min_correlation) & (lag >= round(rules.min_delay_s * RATE)) & (lag < longest)
    delays = np.full(len(ego), np.nan)
    delays[usable[clear]] = lag[clear] / RATE
    return delays


@numba.njit(cache=True)
def _best_lags(
    acceleration: np.ndarray, begin: np.ndarray, end: np.ndarray, to_ego: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    lags, peaks = np.empty(len(begin)), np.empty(len(begin))
    for step in range(len(begin)):
        count = end[step] - begin[step]
        lags[step], peaks[step] = 0, -1
        for lag in range(longest + 1):
            sum_e = sum_f = sum_ee = sum_ff = sum_ef = 0.0
            for row in range(begin[step], end[step]):
                e, f = acceleration[row + to_ego[step] - lag], acceleration[row]
                sum_e, sum_f = sum_e + e, sum_f + f
                sum_ee, sum_ff, sum_ef = sum_ee + e * e, sum_ff + f * f, sum_ef + e * f
            spread_e, spread_f = sum_ee - sum_e * sum_e / count, sum_ff - sum_f * sum_f / count
            if min(spread_e, spread_f) > 1e-6:
                correlation = (sum_ef - sum_e * sum_f / count) / np.sqrt(spread_e * spread_f)
                if correlation > peaks[step]:
                    lags[step], peaks[step] = lag, correlation
    return lags, peaks
