"""Confidence limits for ratios of sums over drivers, by a studentised bootstrap of their logarithms.

A score is such a ratio (errors over steps), and so is a comparison (one model's errors over another's).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from followlab.core.bootstrap import RESAMPLES, draw_counts, resampled_totals
from followlab.core.intervals import ALPHA

FEWEST_DRIVERS = 10  # with fewer, equal models too often fall in the same order on every driver
HEAVY_TAIL = 3  # times Student's quantile
FURTHEST = np.log(1000)  # a limit this far from its estimate says only that there is none
TINY = 1e-12  # keeps a perfect model's logarithm finite, and rounding from telling equal models apart
RATIOS_AT_ONCE = 256


def ratio_limits(
    sums: Sequence[np.ndarray],
    top: np.ndarray,
    bottom: np.ndarray,
    alpha: float = ALPHA,
    jointly: bool = False,
) -> np.ndarray:
    """The lower and the upper limit of each `sums[top] / sums[bottom]`, as factors of its estimate.

    Each of `sums` is finite, with a row per seed and a column per driver. `alpha` is the chance that an
    interval misses or, if `jointly`, that any does (max-t). With too few drivers the limits are NaN.
    """
    drivers = sums[0].shape[1]
    if drivers < FEWEST_DRIVERS:
        return np.full((2, len(top)), np.nan)
    sums = [each + TINY for each in sums]
    shares = np.column_stack([each.sum(0) / each.sum() for each in sums])
    seed_variance, seed_shifts, seed_variances = _seed_variation(sums)

    variance, extremes = np.empty(len(top)), np.empty((2, len(top)))
    t = np.empty((RESAMPLES, len(top)))
    for start in range(0, len(top), RATIOS_AT_ONCE):
        part = slice(start, start + RATIOS_AT_ONCE)
        a, b = top[part], bottom[part]
        influence = shares[:, a] - shares[:, b]
        variance[part] = drivers * influence.var(0, ddof=1) + seed_variance[a] + seed_variance[b]
        extremes[:, part] = -influence.min(0), influence.max(0)
        shifts, variances = _resampled(shares, a, b)
        t[:, part] = (shifts + seed_shifts[:, a] - seed_shifts[:, b]) / np.sqrt(
            variances + seed_variances[:, a] + seed_variances[:, b] + TINY
        )

    # A small sample of skewed errors tends to lack its worst driver, whom no resample can bring back.
    # So each limit allows for one more driver like the one with most influence in its direction.
    margins = extremes + _critical_values(t, drivers, alpha, jointly) * np.sqrt(variance + extremes**2 + TINY)
    return np.exp(np.minimum(margins, FURTHEST) * [[-1], [1]])


def _resampled(shares: np.ndarray, top: np.ndarray, bottom: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each resample of the drivers: how far each log ratio moves, and its variance."""
    drivers, count = shares.shape
    terms = np.hstack([shares, shares**2, shares[:, top] * shares[:, bottom]])
    summed = resampled_totals(terms, draw_counts(drivers))
    totals, squares, products = np.split(summed, [count, 2 * count], axis=1)
    logs, own = np.log(totals), squares / totals**2
    variances = own[:, top] + own[:, bottom] - 2 * products / (totals[:, top] * totals[:, bottom])
    return logs[:, top] - logs[:, bottom], variances.clip(0) * drivers / (drivers - 1)


def _seed_variation(sums: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The variance over seeds of each log total; and for each resample, the shift and variance of new seeds.

    A handful of seeds is too few to resample, so new ones are drawn from a normal distribution.
    """
    seeds = np.array([len(each) for each in sums])
    dof = np.maximum(seeds - 1, 1)
    variance = np.array([np.var(each.sum(1) / each.sum(1).mean()) for each in sums]) / dof
    rng, shape = np.random.default_rng(1), (RESAMPLES, len(sums))
    return (
        variance,
        rng.normal(0, np.sqrt(variance), shape),
        variance * rng.chisquare(dof, shape) / dof,
    )


def _critical_values(t: np.ndarray, drivers: int, alpha: float, jointly: bool) -> np.ndarray:
    """For the lower and the upper limits, from the resamples' t statistics; never under Student's."""
    # With Bonferroni's correction: max-t alone is too bold for models whose errors move in lockstep.
    student = stdtrit(drivers - 1, 1 - alpha / 2 / (t.shape[1] if jointly else 1))
    # One runaway event gives its model's ratios a huge t, which must widen their limits alone.
    tails = np.quantile(t, [1 - ALPHA / 2, ALPHA / 2], axis=0) * [[1], [-1]]
    scales = np.maximum(1, tails / (HEAVY_TAIL * stdtrit(drivers - 1, 1 - ALPHA / 2)))
    sizes = np.maximum(t / scales[0], -t / scales[1])
    return scales * np.maximum(student, np.quantile(sizes.max(1) if jointly else sizes, 1 - alpha, axis=0))
