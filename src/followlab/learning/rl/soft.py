"""The soft actor-critic core (Haarnoja et al., 2018). SAC and IQ-Learn differ in the critic's loss."""

import copy
import functools
from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor, nn

from followlab.drivers.networks import FEATURES, ActionValue
from followlab.drivers.policy import SquashedPolicy
from followlab.learning.rl.experience import Transitions
from followlab.learning.rl.policy_trainer import PolicyTrainer
from followlab.learning.rl.settings import SoftSettings
from followlab.learning.task import Task
from followlab.learning.trainer import polyak_update

# (the batch, an action of the policy in each of its states, that action's log-density) -> loss
CriticLoss = Callable[[Transitions, Tensor, Tensor], Tensor]
CRITIC_WARMUP = 50  # updates; an untrained critic would send the actor far from the data
LONGEST_WARMUP = 0.25  # of all updates, so that the actor trains at any budget


def min_q(critics: nn.ModuleList, state: Tensor, action: Tensor) -> Tensor:
    return functools.reduce(torch.minimum, (critic(state, action) for critic in critics))


class Replay:
    def __init__(self, rounds: int) -> None:
        self.recent: deque[Transitions] = deque(maxlen=rounds)

    def add(self, transitions: Transitions) -> Transitions:
        """These transitions and those of the latest rounds."""
        self.recent.append(transitions)
        return Transitions.join(list(self.recent))


class SoftActorCritic(PolicyTrainer):
    """The actor sees the first FEATURES columns of a state; the critics see all of it."""

    settings: SoftSettings
    policy: SquashedPolicy

    def __init__(self, task: Task, settings: SoftSettings, critic_inputs: int, critics: int) -> None:
        super().__init__(task, settings, SquashedPolicy(settings.width, settings.noise))
        self.critics = nn.ModuleList(
            ActionValue(settings.critic_width, critic_inputs) for _ in range(critics)
        )
        self.policy_optimiser = self.optimiser(self.policy, settings.learning_rate, settings.weight_decay)
        self.critic_optimiser = self.optimiser(self.critics, settings.critic_learning_rate)
        self.targets = copy.deepcopy(self.critics)
        self.replay = Replay(settings.replay_rounds)
        self.updates = 0
        budget = settings.rounds * settings.updates_per_round
        self.critic_warmup = min(CRITIC_WARMUP, int(LONGEST_WARMUP * budget))

    @torch.no_grad()
    def next_value(self, batch: Transitions, crash_value: float = 0.0) -> Tensor:
        """The discounted soft value of each next state, by the target critics."""
        action, log_density = self.policy.sample(batch.next_state[:, :FEATURES])
        value = min_q(self.targets, batch.next_state, action) - self.settings.temperature * log_density
        return self.settings.discount * torch.where(batch.crashed, crash_value, value)

    def update(self, batch: Transitions, critic_loss: CriticLoss) -> None:
        action, log_density = self.policy.sample(batch.state[:, :FEATURES])
        self.critic_optimiser.step(critic_loss(batch, action.detach(), log_density.detach()))
        self.updates += 1
        if self.updates > self.critic_warmup:
            value = min_q(self.critics, batch.state, action) - self.settings.temperature * log_density
            self.policy_optimiser.step(-value.mean())
        polyak_update(self.targets, self.critics, self.settings.target_rate)
