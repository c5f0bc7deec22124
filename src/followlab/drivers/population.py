"""Prediction bands from a population of sampled drivers."""

import pandas as pd
import torch
from torch import Tensor

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.events.checks import checked
from followlab.events.digests import refuse_learned
from followlab.simulation.batch import EventSet, Windows, steps_in
from followlab.simulation.rollout import CELLS_AT_ONCE, as_table, drivable, in_chunks, learned_events, rollout

LEVEL = 0.9


def sampled_gaps(driver: AdaptiveDriver, copies: Windows, samples: int, seed: int) -> Tensor:
    """(time, window, sample) gaps, for windows that each stand `samples` times in a row."""
    memory = driver.begin_sampled(copies.history, torch.Generator().manual_seed(seed))
    return rollout(driver, copies, memory).gap.unflatten(1, (-1, samples))


def band(gaps: Tensor) -> tuple[Tensor, Tensor]:
    """The order statistics between which one more sample falls with probability LEVEL."""
    outside = max(1, round((gaps.shape[-1] + 1) * (1 - LEVEL) / 2))
    ordered = gaps.sort(-1).values
    return ordered[..., outside - 1], ordered[..., -outside]


def bands(
    driver: AdaptiveDriver,
    events: pd.DataFrame,
    warmup_s: float = 0.0,
    samples: int = 99,
    seed: int = 0,
    *,
    check_units: bool = True,
) -> pd.DataFrame:
    """The 90% band of the gap at each step after the first, and whether it covers the recorded gap."""
    return bands_of(
        driver, checked(events, check_units=check_units, start_states=True), warmup_s, samples, seed
    )


@torch.inference_mode()
def bands_of(
    driver: AdaptiveDriver, events: pd.DataFrame, warmup_s: float, samples: int = 99, seed: int = 0
) -> pd.DataFrame:
    """`bands`, for events that have been checked."""
    warmup = steps_in(warmup_s)
    chosen, tables = drivable(EventSet.from_table(events), warmup), []
    refuse_learned(len(learned_events(driver, chosen)), len(chosen))
    for chunk in in_chunks(chosen, CELLS_AT_ONCE // samples):
        windows = chunk.whole(warmup)
        copies = chunk.whole(warmup, copies=samples)
        low, high = band(sampled_gaps(driver, copies, samples, seed))
        covered = (low <= windows.gap) & (windows.gap <= high)
        tables.append(as_table(chunk, windows, warmup, gap_low=low, gap_high=high, covered=covered))
    table = pd.concat(tables).sort_values(["event", "time"], ignore_index=True)
    return table[table["event"].duplicated()].reset_index(drop=True)
