"""What a policy meets while it explores behind recorded leaders."""

from dataclasses import dataclass

import torch
from torch import Tensor

from followlab.drivers.networks import FEATURES
from followlab.drivers.policy import Policy
from followlab.simulation.batch import History, Windows
from followlab.simulation.kinematics import is_crash
from followlab.simulation.reward_settings import RewardSettings
from followlab.simulation.rewards import Outcome, SurfaceReward, charge_crashes, weighted_terms
from followlab.simulation.rollout import Rollout, rollout

GAP_ERROR_SCALE = 5.0  # m
TRACKING_INPUTS = FEATURES + 2


@dataclass(frozen=True)
class Transitions:
    state: Tensor
    action: Tensor
    next_state: Tensor
    crashed: Tensor
    reward: Tensor

    def __len__(self) -> int:
        return len(self.action)

    def draw(self, count: int) -> "Transitions":
        rows = torch.randint(len(self), (count,), device=self.action.device)
        return Transitions(*(column.index_select(0, rows) for column in vars(self).values()))

    @staticmethod
    def join(parts: "list[Transitions]") -> "Transitions":
        return Transitions(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Experience:
    """(time, window) tensors. A crash ends an episode; the end of a recording only cuts it short."""

    windows: Windows
    driven: Rollout
    observation: Tensor  # one row more than the rest
    alive: Tensor  # the step is recorded, and no crash came before it
    crashed: Tensor  # the step ends in a crash

    def tracking_state(self) -> Tensor:
        return tracking_state(
            self.observation, self.driven.gap - self.windows.gap, self.driven.speed - self.windows.speed
        )

    def transitions(self, state: Tensor, reward: Tensor | None = None) -> Transitions:
        action = self.driven.action
        columns = (state[:-1], action, state[1:], self.crashed, action * 0 if reward is None else reward)
        rows = self.alive.flatten().nonzero().squeeze(1)
        return Transitions(*(column.flatten(0, 1).index_select(0, rows) for column in columns))

    def outcome(self) -> Outcome[Tensor]:
        windows, driven = self.windows, self.driven
        acceleration = driven.speed.diff(dim=0) / windows.dt
        jerk = acceleration.diff(dim=0, prepend=acceleration[:1]) / windows.dt
        states = (driven.gap, driven.speed, windows.leader_speed, windows.gap, windows.speed)
        gap, speed, leader_speed, recorded_gap, recorded_speed = (values[1:] for values in states)
        return Outcome(gap, speed, leader_speed, recorded_gap, recorded_speed, acceleration, jerk)

    def reward(
        self, weights: RewardSettings, discount: float, surface: SurfaceReward | None = None
    ) -> Tensor:
        return self.charge_crashes(weighted_terms(self.outcome(), weights, surface), discount)

    def charge_crashes(self, reward: Tensor, discount: float) -> Tensor:
        return charge_crashes(reward, self.crashed, discount, reward[self.alive].mean())


def tracking_state(observation: Tensor, gap_error: Tensor, speed_error: Tensor) -> Tensor:
    """The observation and the errors against the recording, on which the reward depends. For critics only."""
    return torch.cat([observation, torch.stack([gap_error / GAP_ERROR_SCALE, speed_error], -1).asinh()], -1)


class _Explorer:
    def __init__(self, policy: Policy, jitter: float) -> None:
        self.policy, self.jitter = policy, jitter

    def begin(self, history: History) -> Tensor:
        return self.policy.begin(history)

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        action = self.policy.explore(self.policy.observe(gap, speed, leader_speed))
        return action + self.jitter * torch.randn_like(action) if self.jitter else action, memory


@torch.inference_mode()
def explore(policy: Policy, windows: Windows, jitter: float = 0.0) -> Experience:
    """`jitter`, m/s², is noise on top of the policy's own; only an off-policy learner may ask for it."""
    driven = rollout(_Explorer(policy, jitter), windows)
    contact = is_crash(driven.gap[1:])
    alive = windows.recorded[1:] & (contact.cumsum(0) - contact.int() == 0)
    observation = policy.observe(driven.gap, driven.speed, windows.leader_speed)
    return Experience(windows, driven, observation, alive, contact & alive)


@torch.no_grad()
def demonstrations(policy: Policy, windows: Windows) -> Transitions:
    """The humans' transitions; the action is their mean acceleration.

    Taken from the windows that the policy drove, so that the two differ in the driving alone.
    """
    recorded = Rollout(windows.gap, windows.speed, windows.speed.diff(dim=0) / windows.dt)
    state = policy.observe(windows.gap, windows.speed, windows.leader_speed)
    alive = windows.recorded[1:]
    return Experience(windows, recorded, state, alive, torch.zeros_like(alive)).transitions(state)
