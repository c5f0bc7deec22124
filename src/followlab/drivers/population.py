"""Prediction bands from a population of varied drivers."""

import pandas as pd
import torch
from torch import Tensor

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.simulation.batch import EventSet, Windows, steps_in
from followlab.simulation.rollout import CELLS_AT_ONCE, as_table, drivable, in_chunks, rollout

LEVEL = 0.9


def sampled_gaps(driver: AdaptiveDriver, copies: Windows, samples: int, seed: int) -> Tensor:
    """(time, window, sample) gaps, for windows that each stand `samples` times in a row."""
    memory = driver.begin_varied(copies.history, torch.Generator().manual_seed(seed))
    return rollout(driver, copies, memory).gap.unflatten(1, (-1, samples))


def band(gaps: Tensor) -> tuple[Tensor, Tensor]:
    """The order statistics between which one more sample falls with probability LEVEL."""
    outside = max(1, round((gaps.shape[-1] + 1) * (1 - LEVEL) / 2))
    ordered = gaps.sort(-1).values
    return ordered[..., outside - 1], ordered[..., -outside]


@torch.inference_mode()
def bands(
    driver: AdaptiveDriver, events: pd.DataFrame, warmup_s: float = 0.0, samples: int = 99, seed: int = 0
) -> pd.DataFrame:
    """The 90% band of the gap at each step after the first, and whether it covers the recorded gap."""
    warmup = steps_in(warmup_s)
    tables = []
    for chunk in in_chunks(drivable(EventSet.from_table(events), warmup), CELLS_AT_ONCE // samples):
        windows = chunk.whole(warmup)
        copies = chunk.whole(warmup, copies=samples)
        low, high = band(sampled_gaps(driver, copies, samples, seed))
        covered = (low <= windows.gap) & (windows.gap <= high)
        tables.append(as_table(chunk, windows, warmup, gap_low=low, gap_high=high, covered=covered))
    table = pd.concat(tables).sort_values(["event", "time"], ignore_index=True)
    return table[table["event"].duplicated()].reset_index(drop=True)
