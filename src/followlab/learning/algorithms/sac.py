"""Soft actor-critic on the tracking reward, with twin critics and a fixed temperature."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from followlab.core.settings import Batch, Few, Repeats, Width
from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import SoftSettings
from followlab.learning.settings import Discount, Share
from followlab.learning.task import Task, Trained
from followlab.simulation.reward_settings import RewardSettings

if TYPE_CHECKING:
    from torch import Tensor


HUBER_DELTA = 1.0  # a larger TD error, as at a crash, counts linearly


class SACSettings(SoftSettings):
    weight_decay: NonNegativeFloat = 2.0
    jitter: NonNegativeFloat = 0.4
    decay_events: PositiveInt | None = 250
    ease_in: Share = 0.4
    discount: Discount = 0.8
    temperature: PositiveFloat = 0.005
    learning_rate: PositiveFloat = 2e-3
    windows: Batch = 128
    rounds: Repeats = 80
    batch: Batch = 512
    critic_width: Width = 32
    critic_learning_rate: PositiveFloat = 1e-2
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    replay_rounds: Few = 5
    reward: RewardSettings = RewardSettings()


def learn(task: Task, settings: SACSettings) -> Trained:
    import torch
    from torch.nn.functional import smooth_l1_loss

    from followlab.learning.rl.experience import TRACKING_INPUTS, Transitions
    from followlab.learning.rl.soft import SoftActorCritic

    sac = SoftActorCritic(task, settings, TRACKING_INPUTS, critics=2)

    def bellman_loss(batch: Transitions, *_: Tensor) -> Tensor:
        values = torch.stack([critic(batch.state, batch.action) for critic in sac.critics])
        return smooth_l1_loss(
            values, (batch.reward + sac.next_value(batch)).expand_as(values), beta=HUBER_DELTA
        )

    for _ in sac.rounds():
        experience = sac.explore(jitter=settings.jitter)
        reward = experience.reward(settings.reward, settings.discount) * (1 - settings.discount)
        replay = sac.replay.add(experience.transitions(experience.tracking_state(), reward))
        for _ in range(settings.updates_per_round):
            sac.update(replay.draw(settings.batch), bellman_loss)
    return sac.result()


ALGORITHM = Algorithm(
    learn,
    SACSettings,
    label="SAC",
    colour="#6f42c1",
    driver="followlab.drivers.policy:SquashedPolicy",
)
