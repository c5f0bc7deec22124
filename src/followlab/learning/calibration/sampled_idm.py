"""The adaptive driver's population, as far as IDM can express it."""

import pandas as pd
import torch

from followlab.drivers.adaptive import FREE_SPEED, AdaptiveDriver
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.idm_fit import fit_each_event
from followlab.simulation.batch import EventSet, steps_in
from followlab.simulation.rollout import as_table, drivable, rollout

SAMPLES = 200
LONGEST_S = 60


@torch.inference_mode()
def sampled_idm(
    driver: AdaptiveDriver, events: pd.DataFrame, warmup_s: float, bounds: IDMSettings, seed: int = 0
) -> pd.DataFrame:
    """Draws a driver for each of some events, drives it behind that leader, and fits IDM to what it did.

    `rmspe_gap` is against the drawn driver, so it says how much is lost in the translation.
    """
    warmup = steps_in(warmup_s)
    chosen = drivable(EventSet.from_table(events), warmup).at_most(SAMPLES)
    windows = chosen.whole(warmup, longest=steps_in(LONGEST_S))
    memory = driver.begin_sampled(windows.history, torch.Generator().manual_seed(seed))
    driven = rollout(driver, windows, memory)
    table = as_table(
        chosen, windows, warmup, gap=driven.gap, speed=driven.speed, leader_speed=windows.leader_speed
    )
    # Following cannot reveal the speed on an empty road, but this driver's is known.
    pinned = bounds.model_copy(update={"desired_speed": (FREE_SPEED, FREE_SPEED)})
    return fit_each_event(EventSet.from_table(table), pinned, seed)
