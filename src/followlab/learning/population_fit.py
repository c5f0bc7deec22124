"""Fits how far the adaptive model's drivers differ from one another."""

import numpy as np
import torch
from torch import Tensor

from followlab.core.optimiser import Optimiser
from followlab.drivers.adaptive import OUTPUTS, AdaptiveDriver
from followlab.drivers.population import LEVEL, band, sampled_gaps
from followlab.learning.algorithms.adaptive import AdaptiveSettings
from followlab.learning.task import Task
from followlab.simulation.batch import steps_in

ROUNDS = 25
BAND_EVENTS, BAND_SAMPLES, BAND_STEPS = 200, 19, 600


def crps(samples: Tensor, truth: Tensor) -> Tensor:
    """CRPS over the last axis: least, in expectation, when samples and truth have one distribution."""
    return (samples - truth).abs().mean(-1) - (samples - samples.roll(1, -1)).abs().mean(-1) / 2


def fit_population(driver: AdaptiveDriver, task: Task, settings: AdaptiveSettings) -> None:
    """Learn in which traits drivers differ, then scale that until the bands cover their share."""
    hold, own = steps_in(settings.hold_s), task.split("train", "validation")
    rng = np.random.default_rng(task.seed)
    log_std = torch.full((OUTPUTS,), -1.2, device=task.device, requires_grad=True)
    optimiser = Optimiser([log_std], 0.08)
    for seed in range(ROUNDS):
        copies = own.sample(
            rng, 128, settings.window_s, hold=hold, warmup=task.warmup, copies=3, device=task.device
        )
        driver.std = log_std.exp()
        score = crps(sampled_gaps(driver, copies, 3, seed), copies.gap.unflatten(1, (-1, 3)))
        optimiser.step(score[copies.recorded[:, ::3]].mean())

    shape = log_std.detach().exp()
    copies = own.at_most(BAND_EVENTS).whole(
        task.warmup, hold=hold, copies=BAND_SAMPLES, longest=BAND_STEPS, device=task.device
    )
    truth, counted = copies.gap[1:, ::BAND_SAMPLES], copies.recorded[1:, ::BAND_SAMPLES]
    narrow, wide = 0.25, 4.0
    with torch.no_grad():
        for _ in range(6):
            scale = (narrow * wide) ** 0.5
            driver.std = shape * scale
            low, high = band(sampled_gaps(driver, copies, BAND_SAMPLES, 0)[1:])
            coverage = ((low <= truth) & (truth <= high))[counted].float().mean()
            narrow, wide = (scale, wide) if coverage < LEVEL else (narrow, scale)
    driver.std = shape * wide
