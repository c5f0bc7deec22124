"""The loop around every neural learner: rounds, the learning curve, the checkpoint, and divergence."""

import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from followlab.core.errors import InputError
from followlab.core.optimiser import Optimiser
from followlab.drivers.base import Driver, Model
from followlab.drivers.networks import Scaler, features
from followlab.learning.settings import NeuralSettings
from followlab.learning.task import Task, Trained
from followlab.simulation.batch import EventSet, Windows
from followlab.simulation.kinematics import is_crash
from followlab.simulation.rollout import rollout

CHECKED_EVENTS = 512
CHECKED_STEPS = 600
SCALER_ROWS = 200_000
FINAL_RATE = 0.1  # of each learning rate, reached at the last round
AVERAGED_SHARE = 0.15  # of the rounds so far, the horizon of the weights' moving average
DIVERGED_RATIO = 4.0  # a last error this many times the least is reported as divergence


def fit_scaler(scaler: Scaler, events: EventSet) -> None:
    rows = events.rows()
    scaler.fit(features(*torch.as_tensor(events.states[:, rows[:: 1 + len(rows) // SCALER_ROWS]])))


def polyak_update(average: nn.Module, current: nn.Module, tau: float) -> None:
    """Move `average`'s weights `tau` of the way to `current`'s."""
    with torch.no_grad():
        for averaged, weight in zip(average.parameters(), current.parameters(), strict=True):
            averaged.lerp_(weight, tau)


class Trainer:
    """Keeps a moving average of the driver's weights, and of its checkpoints the one that drives best.

    Best is fewest crashes, then least gap error, in closed loop on the training and validation events.
    """

    def __init__(self, task: Task, settings: NeuralSettings, driver: Driver) -> None:
        self.task, self.settings, self.driver = task, settings, driver.to(task.device)
        self.rng = np.random.default_rng(task.seed)
        self.train = task.train
        self.share_done = 0.0
        self.optimisers: dict[Optimiser, tuple[float, float]] = {}  # with their full rate and decay
        self.curve: list[dict[str, float]] = []
        self.checkpoints: list[tuple[Driver, Model | None]] = []
        self.notes: list[str] = []
        self.reward: Model | None = None  # averaged and kept along with the driver

    @property
    def regularisation_warmup(self) -> float:
        """The share of the weight decay and the jitter that applies so far."""
        return min(1, self.share_done / self.settings.ease_in) if self.settings.ease_in else 1

    def optimiser(self, module: nn.Module, rate: float, weight_decay: float = 0.0) -> Optimiser:
        if self.settings.decay_events:
            weight_decay *= min(1, self.settings.decay_events / len(self.train))
        optimiser = Optimiser(module.to(self.task.device).parameters(), rate, weight_decay)
        self.optimisers[optimiser] = rate, weight_decay
        return optimiser

    def sample(self, **options: Any) -> Windows:
        """Windows start at half their length: early errors run away, and long windows only add noise."""
        seconds = self.settings.window_s * min(1, 0.5 + self.share_done)
        return self.train.sample(self.rng, self.settings.windows, seconds, device=self.task.device, **options)

    def rounds(self) -> Iterator[int]:
        """Yields once per round; the caller trains the driver in between."""
        total = self.settings.rounds
        checks = set(np.linspace(0, total, self.settings.checks + 1)[1:].round().astype(int).clip(1))
        average, average_reward = copy.deepcopy(self.driver), copy.deepcopy(self.reward)
        for number in range(1, total + 1):
            for optimiser, (rate, weight_decay) in self.optimisers.items():
                optimiser.learning_rate = rate * (1 - (1 - FINAL_RATE) * number / total)
                optimiser.weight_decay = weight_decay * self.regularisation_warmup
            yield number
            self.share_done = number / total
            tau = 1 / (1 + AVERAGED_SHARE * number)
            polyak_update(average, self.driver, tau)
            if self.reward and average_reward:
                polyak_update(average_reward, self.reward, tau)
            if self.task.on_round:
                self.task.on_round(average, self.share_done)
            if number in checks and not self._check(average, average_reward, number):
                self.notes.append(f"diverged by round {number} of {total}")
                return

    def _check(self, driver: Driver, reward: Model | None, number: int) -> bool:
        events = self.task.split("train", "validation").at_most(CHECKED_EVENTS)
        windows = events.whole(self.task.warmup, device=self.task.device, longest=CHECKED_STEPS)
        with torch.inference_mode():
            gap = rollout(driver, windows).gap
        error = torch.where(windows.recorded, gap - windows.gap, 0).square().sum(0).cpu().numpy()
        steps = windows.recorded.sum(0).cpu().numpy()
        if not math.isfinite(error.sum()):
            return False
        split = events.index["split"].to_numpy()
        self.curve.append(
            {
                "round": number,
                "crashes": int((is_crash(gap) & windows.recorded).any(0).sum()),
                "mse_gap": error.sum() / steps.sum(),
                **{
                    f"{name}_mse_gap": error[split == name].sum() / steps[split == name].sum()
                    for name in np.unique(split)
                },
            }
        )
        self.checkpoints.append(copy.deepcopy((driver, reward)))
        return True

    def result(self, choose: bool = True, imitates: bool = True) -> Trained:
        """The best checkpoint or, if not asked to choose, the last.

        Unless the learner only `imitates`, a rising gap error is no sign of divergence.
        """
        if not self.curve:
            raise InputError("Training diverged before its first checkpoint. Lower the learning rates.")
        curve = pd.DataFrame(self.curve)
        # Checkpoints from the regularisation warm-up, or soon after, rank last.
        early = curve["round"] < 1.5 * self.settings.ease_in * self.settings.rounds
        ranked = curve.assign(early=early).sort_values(["crashes", "early", "mse_gap"])
        best = ranked.index[0] if choose else curve.index[-1]
        if imitates and curve["mse_gap"].iloc[-1] > DIVERGED_RATIO * curve["mse_gap"].min():
            self.notes.append(f"diverged late, so the driver is that of round {curve['round'][best]}")
        driver, reward = self.checkpoints[best]
        return Trained(
            driver.cpu(),
            curve.assign(chosen=curve.index == best),
            reward.cpu() if reward else None,
            notes=tuple(self.notes),
        )
