"""Fits the one constant of speed matching."""

from followlab.learning.algorithm import Algorithm
from followlab.learning.settings import LearnerSettings
from followlab.learning.task import Task, Trained

GAINS = (0.01, 10.0)  # 1/s; at the upper end the leader's speed is matched within one step


def learn(task: Task, settings: LearnerSettings) -> Trained:
    import torch
    from scipy.optimize import minimize_scalar

    from followlab.drivers.classic.speed_match import SpeedMatch
    from followlab.simulation.rollout import in_chunks, rollout

    chunks = [chunk.whole(task.warmup) for chunk in in_chunks(task.events)]

    @torch.inference_mode()
    def gap_error(gain: float) -> float:
        errors = ((rollout(SpeedMatch(gain), each).gap - each.gap)[each.recorded] for each in chunks)
        return sum(error.square().sum().item() for error in errors)

    gain = float(minimize_scalar(gap_error, bounds=GAINS, method="bounded", options={"xatol": 2e-3}).x)
    return Trained(SpeedMatch(gain))


ALGORITHM = Algorithm(
    learn,
    label="Speed matching",
    colour="#9aa0a8",
    classic=True,
    driver="followlab.drivers.classic.speed_match:SpeedMatch",
)
