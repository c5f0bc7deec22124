"""A model that infers the driver's traits from the warm-up, and then follows a stable law."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from followlab.core.units import DT, MIN_ACCELERATION
from followlab.drivers.base import Driver
from followlab.drivers.networks import FEATURES, MLP, Scaler, features
from followlab.simulation.batch import History

# name: (lowest, typical, highest). Any values within these make the law settle behind a steady leader.
TRAITS = {
    "headway": (0.3, 1.2, 8.0),  # s; the preferred gap is headway x (speed + speed_offset)
    "speed_offset": (1.5, 4.0, 15.0),  # m/s
    "gap_rate": (0.01, 0.06, 0.5),  # 1/s; target speed per metre of surplus gap
    "speed_gain": (0.1, 0.6, 2.5),  # 1/s
    "lag": (0.3, 0.6, 1.5),  # s
    "settled_headway": (0.3, 1.2, 8.0),  # s; the headway relaxes to this one
    "settling": (4.0, 25.0, 200.0),  # s; the time constant of that relaxation
}
LATENT = 3  # further traits, read by the learned correction alone
OUTPUTS = len(TRAITS) + 1 + LATENT  # one is the acceleration at the start
LOOKBACKS = 5  # moments of the warm-up that the encoder compares with the present
# The weight of the present gap, before any learning, in the estimate of the preferred one
GAP_WEIGHTS = {"headway": 0.9, "settled_headway": 0.4}
TREND_S = 1.0  # time constant of the filter on the leader's speed
CATCH_UP = 4.0  # m/s; the surplus gap's pull saturates here
REACH_M, REACH_S = 60.0, 2.0  # a leader beyond this distance plus time stops holding the driver back
FREE_SPEED = 36.0  # m/s, or the starting speed if higher
COMFORTABLE_ACCELERATION = 2.5
RESTING_GAP = 2.0  # m; it brakes so as to have stopped closing by here
MARGIN_M, MARGIN_S = 0.5, 0.3


def safe_speed(gap: Tensor, leader_speed: Tensor) -> Tensor:
    """The highest speed from which full braking stops short of a leader that brakes fully now."""
    braking = -MIN_ACCELERATION
    room = (2 * braking * (gap - MARGIN_M) + leader_speed.square()).clamp(min=0)
    return (room + (braking * MARGIN_S) ** 2).sqrt() - braking * MARGIN_S


def smoothing(delay: Tensor, dt: float) -> Tensor:
    """A first-order filter's share per step, so that filter and hold delay by `delay` at any `dt`."""
    return dt / (delay + dt / 2)


class Encoders(nn.Module):
    """Several small networks at once, each over its own rows."""

    def __init__(self, members: int, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Parameter(torch.randn(members, inputs, width) / math.sqrt(2 * inputs))
        self.hidden_bias = nn.Parameter(torch.zeros(members, 1, width))
        self.output = nn.Parameter(torch.zeros(members, width + inputs, OUTPUTS))
        self.output_bias = nn.Parameter(torch.zeros(members, 1, OUTPUTS))

    def forward(self, summary: Tensor) -> Tensor:
        hidden = silu(summary @ self.hidden + self.hidden_bias)
        return torch.cat([hidden, summary], -1) @ self.output * 0.3 + self.output_bias


class AdaptiveDriver(Driver):
    """An ensemble encodes each driver; the code sets the law's traits and steers a bounded correction."""

    std: Tensor
    ranges: Tensor
    gap_weights: Tensor

    def __init__(self, width: int, members: int, warmup: int, correction: float) -> None:
        super().__init__(width=width, members=members, warmup=warmup, correction=correction)
        self.members, self.bound = members, correction
        self.lookbacks = (
            np.unique(np.geomspace(1, warmup, LOOKBACKS).round()).astype(int).tolist() if warmup else []
        )
        inputs = FEATURES + 2 * len(self.lookbacks)
        self.summary_scaler, self.scaler = Scaler(inputs), Scaler()
        self.encoders = Encoders(members, inputs + 1, width)
        self.correction = MLP(FEATURES + 2 + LATENT, width // 2 + 1)
        self.register_buffer("std", torch.zeros(OUTPUTS))  # of the code, among drivers with one history
        self.register_buffer("ranges", torch.tensor(list(TRAITS.values())).log().T.contiguous())
        self.register_buffer("gap_weights", torch.tensor([GAP_WEIGHTS.get(name, 0.0) for name in TRAITS]))

    def summarise(self, history: History) -> Tensor:
        """The present state, and both vehicles' mean accelerations since each lookback."""
        present = features(history.gap[-1], history.speed[-1], history.leader_speed[-1])
        backs = [min(lookback, len(history.gap) - 1) for lookback in self.lookbacks]
        changes = [
            (speeds[-1] - speeds[-1 - back]).unsqueeze(-1) / (max(back, 1) * DT)
            for speeds in (history.speed, history.leader_speed)
            for back in backs
        ]
        return torch.cat([present, *changes], -1)

    def encoder_input(self, history: History, is_extra: Tensor | None = None) -> Tensor:
        """`is_extra` marks, in training, the windows from outside this driver's group."""
        # Bounded, so that a state far from the data gives the traits of the data's edge.
        summary = 3 * torch.tanh(self.summary_scaler(self.summarise(history)) / 3)
        return torch.cat([summary, (summary[:, 0] * 0 if is_extra is None else is_extra).unsqueeze(-1)], -1)

    def code(self, history: History) -> Tensor:
        return self.encoders(self.encoder_input(history).expand(self.members, -1, -1)).mean(0)

    def traits(self, history: History, code: Tensor) -> Tensor:
        """(vehicle, trait) in the order and units of TRAITS."""
        low, typical, high = self.ranges
        observed = (history.gap[-1].clamp(min=1) / (history.speed[-1] + typical[1].exp())).log() - typical[0]
        shift = code[:, : len(TRAITS)] + self.gap_weights * observed.unsqueeze(-1)
        share = (typical - low) / (high - low)
        squashed = torch.sigmoid((share / (1 - share)).log() + shift / ((high - low) * share * (1 - share)))
        return (low + (high - low) * squashed).exp()

    def start(self, history: History, code: Tensor) -> Tensor:
        """The memory of a driver with this code."""
        headway, offset, gap_rate, gain, lag, settled, settling = self.traits(history, code).unbind(-1)
        speed, leader_speed = history.speed, history.leader_speed
        back = min(2, len(speed) - 1)
        acceleration, leader_acceleration = (
            (each[-1] - each[-1 - back]) / (max(back, 1) * DT) for each in (speed, leader_speed)
        )
        drift, share, free_speed = (
            history.dt / settling,
            smoothing(lag, history.dt),
            speed[-1].clamp(min=FREE_SPEED),
        )
        constants = (settled, drift, offset, gap_rate, gain, share, free_speed)
        variables = (
            acceleration + code[:, len(TRAITS)],
            leader_speed[-1] - leader_acceleration * TREND_S,
            headway,
        )
        columns = [
            *variables,
            *constants,
            torch.full_like(headway, history.dt),
            *code[:, -LATENT:].tanh().unbind(-1),
        ]
        return torch.stack(columns).T  # each column then lies together in memory, which is far quicker

    def begin(self, history: History) -> Tensor:
        return self.start(history, self.code(history))

    def begin_sampled(self, history: History, generator: torch.Generator | None = None) -> Tensor:
        """Like `begin`, but each vehicle's traits are sampled from the population, given its history."""
        code = self.code(history)
        return self.start(history, code + self.std * torch.randn(code.shape, generator=generator).to(code))

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        previous, filtered_leader_speed, headway, *constants = memory.T.unbind()
        settled, drift, offset, gap_rate, gain, share, free_speed, dt, *latent = constants
        pull = CATCH_UP * torch.tanh(gap_rate * (gap - headway * (speed + offset)) / CATCH_UP)
        out_of_reach = (gap - REACH_M - REACH_S * speed).relu() / (4 * REACH_S)
        target_speed = torch.minimum(leader_speed + pull + out_of_reach, free_speed)

        trend = (leader_speed - filtered_leader_speed) / (TREND_S + dt / 2)
        observation = self.scaler(features(gap, speed, leader_speed)).clamp(-4, 4)
        inputs = torch.cat([observation, torch.stack([trend, pull, *latent], -1)], -1)
        braking = (speed - leader_speed).relu().square() / (2 * (gap - RESTING_GAP).clamp(min=MARGIN_M))
        command = gain * (target_speed - speed) - braking + self.bound * self.correction(inputs).tanh()

        lagged = torch.lerp(previous, command.clamp(MIN_ACCELERATION, COMFORTABLE_ACCELERATION), share)
        acceleration = torch.minimum(lagged, (safe_speed(gap, leader_speed) - speed) / dt)
        variables = (lagged, filtered_leader_speed + trend * dt, torch.lerp(headway, settled, drift))
        return acceleration, torch.stack([*variables, *constants]).T
