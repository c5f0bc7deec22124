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
from followlab.drivers.policy import Policy
from followlab.learning.rl.experience import Experience, explore
from followlab.learning.settings import NeuralSettings, PolicySettings
from followlab.learning.task import Task, Trained
from followlab.simulation.batch import EventSet, Windows, steps_in
from followlab.simulation.kinematics import is_crash
from followlab.simulation.rollout import rollout

CHECKED_EVENTS = 512
CHECKED_STEPS = 600
SCALER_ROWS = 200_000
FINAL_RATE = 0.1  # of each learning rate, reached at the last round
AVERAGED_SHARE = 0.15  # of the rounds so far, the memory of the averaged driver
RELAPSE = 4.0  # a last error this many times the least is reported as divergence


def fit_scaler(scaler: Scaler, events: EventSet) -> None:
    rows = events.rows()
    scaler.fit(features(*torch.as_tensor(events.states[:, rows[:: 1 + len(rows) // SCALER_ROWS]])))


def blend(average: nn.Module, current: nn.Module, share: float) -> None:
    """Move `average`'s weights that share of the way to `current`'s."""
    with torch.no_grad():
        torch._foreach_lerp_(list(average.parameters()), list(current.parameters()), share)


class Course:
    """Keeps a running average of the driver, and of those averages the one that drives best.

    Best is fewest crashes, then least gap error, in closed loop on the training and validation events.
    """

    def __init__(self, task: Task, settings: NeuralSettings, driver: Driver) -> None:
        self.task, self.settings, self.driver = task, settings, driver.to(task.device)
        self.rng = np.random.default_rng(task.seed)
        self.train = task.train
        self.share_done = 0.0
        self.optimisers: dict[Optimiser, tuple[float, float]] = {}  # with their full rate and decay
        self.curve: list[dict[str, float]] = []
        self.kept: list[tuple[Driver, Model | None]] = []
        self.notes: list[str] = []
        self.reward: Model | None = None  # averaged and kept along with the driver

    @property
    def caution(self) -> float:
        """How much of the weight decay and the jitter applies by now."""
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

    def explore(self, copies: int = 1, jitter: float = 0.0) -> Experience:
        """One round of driving by a policy, with `copies` rollouts of each window."""
        settings, policy = self.settings, self.driver
        assert isinstance(settings, PolicySettings) and isinstance(policy, Policy)
        return explore(
            policy, self.sample(hold=steps_in(settings.hold_s), copies=copies), jitter * self.caution
        )

    def rounds(self) -> Iterator[int]:
        """Yields once per round; the caller trains the driver in between."""
        total = self.settings.rounds
        checks = set(np.linspace(0, total, self.settings.checks + 1)[1:].round().astype(int).clip(1))
        average, average_reward = copy.deepcopy(self.driver), copy.deepcopy(self.reward)
        for done in range(1, total + 1):
            for optimiser, (rate, weight_decay) in self.optimisers.items():
                optimiser.rate = rate * (1 - (1 - FINAL_RATE) * done / total)
                optimiser.weight_decay = weight_decay * self.caution
            yield done
            self.share_done = done / total
            share = 1 / (1 + AVERAGED_SHARE * done)
            blend(average, self.driver, share)
            if self.reward and average_reward:
                blend(average_reward, self.reward, share)
            if self.task.on_round:
                self.task.on_round(average, self.share_done)
            if done in checks and not self._check(average, average_reward, done):
                self.notes.append(f"diverged by round {done} of {total}")
                return

    def _check(self, driver: Driver, reward: Model | None, done: int) -> bool:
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
                "round": done,
                "crashes": int((is_crash(gap) & windows.recorded).any(0).sum()),
                "mse_gap": error.sum() / steps.sum(),
                **{
                    f"{name}_mse_gap": error[split == name].sum() / steps[split == name].sum()
                    for name in np.unique(split)
                },
            }
        )
        self.kept.append(copy.deepcopy((driver, reward)))
        return True

    def result(self, choose: bool = True) -> Trained:
        """The best checkpoint or, if not asked to choose, the last."""
        if not self.curve:
            raise InputError("Training diverged before its first checkpoint. Lower the learning rates.")
        curve = pd.DataFrame(self.curve)
        # Checkpoints that the decay has not yet shaped come after the others.
        early = curve["round"] < 1.5 * self.settings.ease_in * self.settings.rounds
        ranked = curve.assign(early=early).sort_values(["crashes", "early", "mse_gap"])
        best = ranked.index[0] if choose else curve.index[-1]
        # The Pareto term raises the gap error on purpose.
        if not self.task.surface and curve["mse_gap"].iloc[-1] > RELAPSE * curve["mse_gap"].min():
            self.notes.append(f"diverged late, so the driver is that of round {curve['round'][best]}")
        driver, reward = self.kept[best]
        return Trained(
            driver.cpu(),
            curve.assign(chosen=curve.index == best),
            reward.cpu() if reward else None,
            notes=tuple(self.notes),
        )
