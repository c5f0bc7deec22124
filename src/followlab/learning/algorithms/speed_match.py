"""Fits the one constant of speed matching."""

import torch
from scipy.optimize import minimize_scalar

from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.learning.settings import LearnerSettings
from followlab.learning.task import Task, Trained
from followlab.simulation.rollout import in_chunks, rollout

GAINS = (0.01, 10.0)  # 1/s; at the upper end the leader's speed is matched within one step


@torch.inference_mode()
def learn(task: Task, settings: LearnerSettings) -> Trained:
    chunks = [chunk.whole(task.warmup) for chunk in in_chunks(task.events)]

    def gap_error(gain: float) -> float:
        errors = ((rollout(SpeedMatch(gain), each).gap - each.gap)[each.recorded] for each in chunks)
        return sum(error.square().sum().item() for error in errors)

    gain = float(minimize_scalar(gap_error, bounds=GAINS, method="bounded", options={"xatol": 2e-3}).x)
    return Trained(SpeedMatch(gain))
