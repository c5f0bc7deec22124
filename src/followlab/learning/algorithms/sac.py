"""Soft actor-critic on the tracking reward, with twin critics and a fixed temperature."""

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from followlab.learning.rl.experience import TRACKING_INPUTS, Transitions
from followlab.learning.rl.rewards import reward_of
from followlab.learning.rl.soft import SoftActorCritic
from followlab.learning.settings import SACSettings
from followlab.learning.task import Task, Trained

SQUARED_UP_TO = 1.0  # a larger Bellman error, as at a crash, counts linearly


def learn(task: Task, settings: SACSettings) -> Trained:
    sac = SoftActorCritic(task, settings, TRACKING_INPUTS, critics=2)

    def bellman_loss(batch: Transitions, *_: Tensor) -> Tensor:
        values = torch.stack([critic.forward(batch.state, batch.action) for critic in sac.critics])
        return smooth_l1_loss(
            values, (batch.reward + sac.future(batch)).expand_as(values), beta=SQUARED_UP_TO
        )

    for _ in sac.course.rounds():
        experience = sac.course.explore(jitter=settings.jitter)
        reward = reward_of(experience, settings.reward, settings.discount) * (1 - settings.discount)
        replay = sac.replay.add(experience.transitions(experience.tracking_state(), reward))
        for _ in range(settings.updates_per_round):
            sac.update(replay.draw(settings.batch), bellman_loss)
    return sac.course.result()
