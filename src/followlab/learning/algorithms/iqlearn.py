"""Inverse soft-Q learning (Garg et al., 2021; Wen et al.'s eqs. 13-14): Q is both reward and policy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import NonNegativeFloat, PositiveFloat

from followlab.core.settings import Few, Repeats
from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import SoftSettings
from followlab.learning.task import Task, Trained

if TYPE_CHECKING:
    from torch import Tensor


class IQLearnSettings(SoftSettings):
    weight_decay: NonNegativeFloat = 2.0
    rounds: Repeats = 60
    checks: Few = 20
    regularisation: PositiveFloat = 0.5


def inverse_loss(q: Tensor, value: Tensor, next_value: Tensor, regularisation: float) -> Tensor:
    """Minus eq. 13 with a chi-squared phi. The first half of the rows are the humans', the rest the policy's.

    The penalty covers both halves; on the humans' alone the critic diverges.
    """
    reward = q - next_value
    return -reward.chunk(2)[0].mean() + (value - next_value).mean() + regularisation * reward.square().mean()


def learn(task: Task, settings: IQLearnSettings) -> Trained:
    import torch

    from followlab.drivers.networks import FEATURES
    from followlab.learning.rl.experience import Transitions, demonstrations
    from followlab.learning.rl.iq_reward import IQReward
    from followlab.learning.rl.soft import Replay, SoftActorCritic

    sac = SoftActorCritic(task, settings, FEATURES, critics=1)
    (critic,) = sac.critics
    human_replay = Replay(settings.replay_rounds)
    sac.reward = IQReward(
        settings.width,
        settings.critic_width,
        settings.noise,
        settings.temperature,
        settings.discount,
        settings.hold_s,
    )
    sac.reward.add_module("policy", sac.policy)
    sac.reward.add_module("critic", critic)

    # A crash is an absorbing state that no human visits, and the loss gives such states this reward.
    crash_value = -1 / (2 * settings.regularisation) / (1 - settings.discount)

    def critic_loss(batch: Transitions, action: Tensor, log_density: Tensor) -> Tensor:
        q, own_q = critic(batch.state.expand(2, -1, -1), torch.stack([batch.action, action]))
        return inverse_loss(
            q,
            own_q - settings.temperature * log_density,
            sac.next_value(batch, crash_value),
            settings.regularisation,
        )

    for _ in sac.rounds():
        experience = sac.explore(jitter=settings.jitter)
        humans = human_replay.add(demonstrations(sac.policy, experience.windows))
        replay = sac.replay.add(experience.transitions(experience.observation))
        for _ in range(settings.updates_per_round):
            sac.update(
                Transitions.join([humans.draw(settings.batch), replay.draw(settings.batch)]), critic_loss
            )
    return sac.result()


ALGORITHM = Algorithm(
    learn,
    IQLearnSettings,
    label="IQ-Learn",
    colour="#0072B2",
    driver="followlab.drivers.policy:SquashedPolicy",
    reward="followlab.learning.rl.iq_reward:IQReward",
)
