"""Scores in resamples of the drivers. The draws depend on the drivers alone, so they pair across models."""

from functools import lru_cache

import numpy as np
import pandas as pd

from followlab.core.intervals import draw_counts
from followlab.scoring.metrics import SUMS, ratios

RESAMPLES = 2000
WEIGHTS_AT_ONCE = 2_000_000


@lru_cache(3)  # every model of a group needs the same ones, and drawing them is most of the work
def driver_weights(drivers: int) -> tuple[np.ndarray, ...]:
    """Blocks of resamples; each row says how often each driver is drawn."""
    rng = np.random.default_rng(0)
    block = max(1, WEIGHTS_AT_ONCE // drivers)
    sizes = (min(block, RESAMPLES - start) for start in range(0, RESAMPLES, block))
    return tuple(draw_counts(drivers, size, rng).astype(np.uint8) for size in sizes)


def resample(event_scores: pd.DataFrame) -> pd.DataFrame:
    """The metrics, as means over seeds, in each resample. Empty with one driver, who has no spread."""
    by_seed = [scores.groupby("driver")[SUMS].sum(skipna=False) for _, scores in event_scores.groupby("seed")]
    sums = np.stack([table.to_numpy(float) for table in by_seed])
    totals = np.concatenate([weights @ sums for weights in driver_weights(sums.shape[1])], axis=1)
    metrics = ratios(dict(zip(SUMS, np.moveaxis(totals, -1, 0), strict=True)))
    resamples = pd.DataFrame({name: values.mean(0) for name, values in metrics.items()})
    return resamples if sums.shape[1] > 1 else resamples[:0]
