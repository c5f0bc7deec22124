"""A recurrent driver."""

import torch
from torch import Tensor, nn

from followlab.drivers.base import Driver
from followlab.drivers.networks import FEATURES, Scaler, features
from followlab.simulation.batch import History


class LSTMDriver(Driver):
    """One LSTM layer whose state runs through the warm-up and the whole event."""

    def __init__(self, width: int) -> None:
        super().__init__(width=width)
        self.width = width
        self.scaler = Scaler()
        self.cell = nn.LSTMCell(FEATURES, width)
        self.head = nn.Linear(width, 1)

    def begin(self, history: History) -> Tensor:
        memory = history.gap.new_zeros(history.gap.shape[1], 2 * self.width)
        for row in range(len(history.gap) - 1):
            memory = self(history.gap[row], history.speed[row], history.leader_speed[row], memory)[1]
        return memory

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        observation = self.scaler(features(gap, speed, leader_speed))
        hidden, cell = self.cell(observation, memory.chunk(2, dim=-1))
        return self.head(hidden).squeeze(-1), torch.cat([hidden, cell], dim=-1)
