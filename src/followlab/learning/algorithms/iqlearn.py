"""Inverse soft-Q learning (Garg et al., 2021; Wen et al.'s eqs. 13-14): Q is both reward and policy."""

import torch
from torch import Tensor

from followlab.drivers.base import Model
from followlab.drivers.networks import FEATURES, ActionValue
from followlab.drivers.policy import SquashedPolicy
from followlab.learning.rl.experience import Transitions, demonstrations
from followlab.learning.rl.soft import Replay, SoftActorCritic
from followlab.learning.settings import IQLearnSettings
from followlab.learning.task import Task, Trained
from followlab.simulation.kinematics import step

QUADRATURE = 9  # evenly likely actions over which a soft value is averaged


class IQReward(Model):
    """Eq. 14 at the policy's mean action, behind a leader that keeps its speed."""

    def __init__(
        self, width: int, critic_width: int, noise: float, temperature: float, discount: float, hold_s: float
    ) -> None:
        super().__init__(
            width=width,
            critic_width=critic_width,
            noise=noise,
            temperature=temperature,
            discount=discount,
            hold_s=hold_s,
        )
        self.temperature, self.discount, self.hold_s = temperature, discount, hold_s
        self.policy = SquashedPolicy(width, noise)
        self.critic = ActionValue(critic_width)

    def soft_value(self, state: Tensor) -> Tensor:
        quantiles = torch.special.ndtri((torch.arange(QUADRATURE) + 0.5) / QUADRATURE)
        states = state.unsqueeze(-2).expand(*state.shape[:-1], QUADRATURE, FEATURES)
        action, log_density = self.policy.sample(states, quantiles)
        return (self.critic.forward(states, action) - self.temperature * log_density).mean(-1)

    def forward(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        state = self.policy.observe(gap, speed, leader_speed)
        action = self.policy.centre(state)
        after = step(gap, speed, action, leader_speed * self.hold_s, self.hold_s)
        future = self.soft_value(self.policy.observe(*after, leader_speed))
        return self.critic.forward(state, action) - self.discount * future


def inverse_loss(q: Tensor, value: Tensor, future: Tensor, regularisation: float) -> Tensor:
    """Minus eq. 13 with a chi-squared phi. The first half of the rows are the humans', the rest the policy's.

    The penalty covers both halves; on the humans' alone the critic diverges.
    """
    reward = q - future
    return -reward.chunk(2)[0].mean() + (value - future).mean() + regularisation * reward.square().mean()


def learn(task: Task, settings: IQLearnSettings) -> Trained:
    sac = SoftActorCritic(task, settings, FEATURES, critics=1)
    (critic,) = sac.critics
    human_replay = Replay(settings.replay_rounds)
    sac.course.reward = reward = IQReward(
        settings.width,
        settings.critic_width,
        settings.noise,
        settings.temperature,
        settings.discount,
        settings.hold_s,
    )
    reward.add_module("policy", sac.policy)
    reward.add_module("critic", critic)

    # A crash is a state without end that no human visits, and the loss gives such states this reward.
    crash_value = -1 / (2 * settings.regularisation) / (1 - settings.discount)

    def critic_loss(batch: Transitions, action: Tensor, log_density: Tensor) -> Tensor:
        q, own_q = critic.forward(batch.state.expand(2, -1, -1), torch.stack([batch.action, action]))
        return inverse_loss(
            q,
            own_q - settings.temperature * log_density,
            sac.future(batch, crash_value),
            settings.regularisation,
        )

    for _ in sac.course.rounds():
        experience = sac.course.explore(jitter=settings.jitter)
        humans = human_replay.add(demonstrations(sac.policy, experience.windows))
        replay = sac.replay.add(experience.transitions(experience.observation))
        for _ in range(settings.updates_per_round):
            sac.update(
                Transitions.join([humans.draw(settings.batch), replay.draw(settings.batch)]), critic_loss
            )
    return sac.course.result()
