"""Trains the adaptive driver by back-propagation through the simulator, then the spread of its population."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from followlab.core.optimiser import Optimiser
from followlab.drivers.adaptive import OUTPUTS, AdaptiveDriver
from followlab.drivers.population import LEVEL, band, sampled_gaps
from followlab.learning.settings import AdaptiveSettings
from followlab.learning.task import Task, Trained
from followlab.learning.trainer import Course, fit_scaler
from followlab.simulation.batch import steps_in
from followlab.simulation.rollout import rollout

SQUARED_UP_TO = 8.0  # m; beyond it an error counts linearly, so a driver who simply left teaches little
SPREAD_ROUNDS = 25
BAND_EVENTS, BAND_SAMPLES, BAND_STEPS = 200, 19, 600


def energy_score(samples: Tensor, truth: Tensor) -> Tensor:
    """CRPS over the last axis: least, in expectation, when the samples and the truth are alike in law."""
    return (samples - truth).abs().mean(-1) - (samples - samples.roll(1, -1)).abs().mean(-1) / 2


def fit_spread(driver: AdaptiveDriver, task: Task, settings: AdaptiveSettings) -> None:
    """Learn in which traits drivers differ, then scale that until the bands cover their share."""
    hold, own = steps_in(settings.hold_s), task.split("train", "validation")
    course = Course(task, settings, driver)
    log_spread = torch.full((OUTPUTS,), -1.2, device=task.device, requires_grad=True)
    optimiser = Optimiser([log_spread], 0.08)
    for done in range(SPREAD_ROUNDS):
        copies = own.sample(
            course.rng, 128, settings.window_s, hold=hold, warmup=task.warmup, copies=3, device=task.device
        )
        driver.spread = log_spread.exp()
        score = energy_score(sampled_gaps(driver, copies, 3, done), copies.gap.unflatten(1, (-1, 3)))
        optimiser.descend(score[copies.recorded[:, ::3]].mean())

    shape = log_spread.detach().exp()
    copies = own.at_most(BAND_EVENTS).whole(
        task.warmup, hold=hold, copies=BAND_SAMPLES, longest=BAND_STEPS, device=task.device
    )
    truth, counted = copies.gap[1:, ::BAND_SAMPLES], copies.recorded[1:, ::BAND_SAMPLES]
    narrow, wide = 0.25, 4.0
    with torch.no_grad():
        for _ in range(6):
            scale = (narrow * wide) ** 0.5
            driver.spread = shape * scale
            low, high = band(sampled_gaps(driver, copies, BAND_SAMPLES, 0)[1:])
            coverage = ((low <= truth) & (truth <= high))[counted].float().mean()
            narrow, wide = (scale, wide) if coverage < LEVEL else (narrow, scale)
    driver.spread = shape * wide


def learn(task: Task, settings: AdaptiveSettings) -> Trained:
    driver = AdaptiveDriver(settings.width, settings.members, task.warmup, settings.correction)
    course = Course(task, settings, driver)
    events, hold = task.events, steps_in(settings.hold_s)
    fit_scaler(driver.scaler, events)
    driver.summary_scaler.fit(
        driver.summarise(events.sample(course.rng, 4096, 1, warmup=task.warmup, device=task.device).history)
    )
    is_extra = torch.as_tensor((events.index["split"] == "extra").to_numpy(copy=True), device=task.device)
    optimiser = course.optimiser(driver, settings.learning_rate, settings.weight_decay)
    for _ in course.rounds():
        windows = events.sample(
            course.rng,
            settings.windows * settings.members,
            settings.window_s,
            hold=hold,
            warmup=task.warmup,
            anywhere=settings.every_window,
            device=task.device,
        )
        summary = driver.encoder_input(windows.history, is_extra[windows.event].float())
        code = driver.encoders.forward(summary.unflatten(0, (settings.members, -1))).flatten(0, 1)
        gap = rollout(driver, windows, driver.start(windows.history, code)).gap
        error = huber_loss(gap, windows.gap, reduction="none", delta=SQUARED_UP_TO)
        optimiser.descend(error[windows.recorded].mean(), largest_norm=10.0)
    trained = course.result(choose=False)
    assert isinstance(trained.driver, AdaptiveDriver)
    fit_spread(trained.driver, task, settings)
    trained.driver.cpu()
    # It has learned from the validation events too, so their error is no validation.
    return replace(
        trained, curve=trained.curve.drop(columns=["train_mse_gap", "validation_mse_gap"], errors="ignore")
    )
