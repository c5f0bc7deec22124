"""Prediction bands of saved drivers on test events, and how much of the recorded gaps they cover."""

from typing import Any

import pandas as pd

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.base import Driver
from followlab.drivers.population import bands_of
from followlab.learning.saved_drivers import for_each_driver


def _bands(driver: Driver, events: pd.DataFrame, warmup_s: float, identity: dict[str, Any]) -> pd.DataFrame:
    assert isinstance(driver, AdaptiveDriver)
    return bands_of(driver, events, warmup_s, seed=identity["seed"]).assign(**identity)


def score_bands(
    drivers: dict[str, bytes], events: pd.DataFrame, warmup_s: float, label: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = pd.concat(for_each_driver(_bands, drivers, [], events, warmup_s))
    widths = table.assign(width=table["gap_high"] - table["gap_low"]).groupby(
        ["model", "group"], as_index=False
    )
    coverage = widths.agg(coverage=("covered", "mean"), mean_width=("width", "mean"))
    return table.reset_index(drop=True), coverage.assign(warmup_s=warmup_s, data=label)
