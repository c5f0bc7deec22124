"""Trains an LSTM through the rollout, on the relative gap error of Wen et al.'s eq. 6."""

from dataclasses import replace

from pydantic import PositiveFloat

from followlab.core.settings import Batch, Few, Repeats
from followlab.learning.algorithm import Algorithm
from followlab.learning.settings import NeuralSettings, Seconds, Share
from followlab.learning.task import Task, Trained

SMALLEST_DIVISOR = 10.0  # m; or a few steps in a queue would outweigh all others
CLEARANCE = 3.0  # m, or half the recorded gap if that is less
CLOSER, FASTER = 0.4, 2.0  # a close call starts at this share of the gap, and this many m/s faster


class LSTMSettings(NeuralSettings):
    rounds: Repeats = 60
    checks: Few = 10
    windows: Batch = 128
    window_s: Seconds = 25.0
    close_calls: Share = 0.25  # share of windows
    learning_rate: PositiveFloat = 1e-2


def learn(task: Task, settings: LSTMSettings) -> Trained:
    import torch

    from followlab.drivers.lstm import LSTMDriver
    from followlab.learning.trainer import Trainer, fit_scaler
    from followlab.simulation.rollout import rollout

    driver = LSTMDriver(settings.width)
    fit_scaler(driver.scaler, task.train)
    trainer = Trainer(task, settings, driver)
    optimiser = trainer.optimiser(driver, settings.learning_rate, settings.weight_decay)
    # Recordings hardly ever come near a crash, so some windows start too close and need only stay clear.
    close_call = torch.arange(settings.windows, device=task.device) < int(
        settings.close_calls * settings.windows
    )
    for _ in trainer.rounds():
        windows = trainer.sample(warmup=task.warmup)
        start_gap = windows.gap[:1] * torch.where(close_call, CLOSER, 1)
        start = replace(windows, gap=start_gap, speed=windows.speed[:1] + FASTER * close_call)
        gap = rollout(driver, start).gap
        relative = (gap - windows.gap) / windows.gap.clamp(min=SMALLEST_DIVISOR)
        intrusion = ((windows.gap / 2).clamp(max=CLEARANCE) - gap).relu() / CLEARANCE
        loss = torch.where(close_call, 0, relative.square()) + intrusion
        optimiser.step(loss[windows.recorded].mean(), max_grad_norm=0.3)
    return trainer.result()


ALGORITHM = Algorithm(
    learn,
    LSTMSettings,
    label="LSTM",
    colour="#56B4E9",
    driver="followlab.drivers.lstm:LSTMDriver",
)
