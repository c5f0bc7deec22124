"""The error of driving the recorded speeds, which says how well a source's speeds and gaps agree."""

import pandas as pd
import torch
from torch import Tensor

from followlab.core.units import DT
from followlab.simulation.batch import EventSet, History
from followlab.simulation.rollout import in_chunks, rollout


class _Replay:
    def __init__(self, speed: Tensor) -> None:
        self.next_speeds = iter(speed[1:])

    def begin(self, history: History) -> Tensor:
        return torch.empty(0)

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        return (next(self.next_speeds) - speed) / DT, memory


@torch.inference_mode()
def replay_error(events: pd.DataFrame) -> float:
    """Gap MSE, m², of driving the recorded speeds: the floor under every score on these events."""
    error = 0.0
    for chunk in in_chunks(EventSet.from_table(events)):
        windows = chunk.whole()
        difference = rollout(_Replay(windows.speed), windows).gap - windows.gap
        error += difference[windows.recorded].double().square().sum().item()
    return error / len(events)
