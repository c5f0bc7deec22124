"""Trains an LSTM through the rollout, on the relative gap error of Wen et al.'s eq. 6."""

from dataclasses import replace

import torch

from followlab.drivers.lstm import LSTMDriver
from followlab.learning.settings import LSTMSettings
from followlab.learning.task import Task, Trained
from followlab.learning.trainer import Course, fit_scaler
from followlab.simulation.rollout import rollout

SMALLEST_DIVISOR = 10.0  # m; or a few steps in a queue would outweigh all others
CLEARANCE = 3.0  # m, or half the recorded gap if that is less
CLOSER, FASTER = 0.4, 2.0  # a close call starts at this share of the gap, and this many m/s faster


def learn(task: Task, settings: LSTMSettings) -> Trained:
    driver = LSTMDriver(settings.width)
    fit_scaler(driver.scaler, task.train)
    course = Course(task, settings, driver)
    optimiser = course.optimiser(driver, settings.learning_rate, settings.weight_decay)
    # Recordings hardly ever come near a crash, so some windows start too close and need only stay clear.
    close_call = torch.arange(settings.windows, device=task.device) < int(
        settings.close_calls * settings.windows
    )
    for _ in course.rounds():
        windows = course.sample(warmup=task.warmup)
        start_gap = windows.gap[:1] * torch.where(close_call, CLOSER, 1)
        start = replace(windows, gap=start_gap, speed=windows.speed[:1] + FASTER * close_call)
        gap = rollout(driver, start).gap
        relative = (gap - windows.gap) / windows.gap.clamp(min=SMALLEST_DIVISOR)
        intrusion = ((windows.gap / 2).clamp(max=CLEARANCE) - gap).relu() / CLEARANCE
        loss = torch.where(close_call, 0, relative.square()) + intrusion
        optimiser.descend(loss[windows.recorded].mean(), largest_norm=0.3)
    return course.result()
