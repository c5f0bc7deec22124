"""The cluster bootstrap: resamples of whole drivers or vehicles, whose own steps are far from independent.

Clusters are numbered from 0. `counts` is what `draw_counts` gives, and `clusters` holds each row's number.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

RESAMPLES = 2000
COUNTS_AT_ONCE = 2_000_000  # drawing and summing widen a count from one byte to eight


@lru_cache(3)  # every model of a group needs the same ones, and drawing them is most of the work
def draw_counts(size: int, resamples: int = RESAMPLES, seed: int = 0) -> np.ndarray:
    """How often each of `size` clusters (column) is drawn in each resample (row).

    The draws depend on the arguments alone, so they pair across models.
    """
    rng, counts = np.random.default_rng(seed), np.empty((resamples, size), np.uint8)
    for block in _blocks(counts):
        block[:] = rng.multinomial(size, np.full(size, 1 / size), len(block))
    counts.flags.writeable = False
    return counts


def _blocks(counts: np.ndarray) -> list[np.ndarray]:
    return np.array_split(counts, 1 + counts.size // COUNTS_AT_ONCE)


def resampled_totals(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From (cluster, ...) sums, the (resample, ...) totals."""
    return np.concatenate([np.tensordot(block, sums, 1) for block in _blocks(counts)])


def resampled_means(values: np.ndarray, clusters: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean of the values that are not NaN, in each resample; NaN for a resample that has none."""
    known = ~np.isnan(values)
    totals, sizes = (
        resampled_totals(np.bincount(clusters[known], weights, counts.shape[1]), counts)
        for weights in (values[known], None)
    )
    return totals / np.where(sizes > 0, sizes, np.nan)


def resampled_medians(values: np.ndarray, clusters: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The lower median of the values in each resample."""
    order = np.argsort(values)
    owners = clusters[order]
    running = (np.cumsum(drawn[owners], dtype=np.int64) for drawn in counts)
    return values[order[[np.searchsorted(total, total[-1] / 2) for total in running]]]


def resampled_rows(labels: pd.Series, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """For a statistic that must be refitted: the positions of each resample's rows, clustered by label."""
    rows, rng = list(labels.groupby(labels).indices.values()), np.random.default_rng(seed)
    for _ in range(resamples):
        yield np.concatenate([rows[cluster] for cluster in rng.integers(len(rows), size=len(rows))])
