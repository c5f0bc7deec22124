"""Resamples of the drivers. The draws depend on their number alone, so they pair across models."""

from functools import lru_cache

import numpy as np

from followlab.core.intervals import draw_counts

RESAMPLES = 2000
WEIGHTS_AT_ONCE = 2_000_000


@lru_cache(3)  # every model of a group needs the same ones, and drawing them is most of the work
def driver_weights(drivers: int) -> tuple[np.ndarray, ...]:
    """Blocks of resamples; each row says how often each driver is drawn."""
    rng = np.random.default_rng(0)
    block = max(1, WEIGHTS_AT_ONCE // drivers)
    sizes = (min(block, RESAMPLES - start) for start in range(0, RESAMPLES, block))
    return tuple(draw_counts(drivers, size, rng).astype(np.uint8) for size in sizes)
