"""The clipped policy update that PPO and GRPO share."""

from collections.abc import Iterator

import torch
from torch import Tensor

from followlab.core.optimiser import Optimiser
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.experience import Experience
from followlab.learning.settings import ClippedSettings
from followlab.learning.task import Task
from followlab.learning.trainer import Course, fit_scaler


def start_course(task: Task, settings: ClippedSettings) -> tuple[Course, GaussianPolicy]:
    policy = GaussianPolicy(settings.width, settings.noise)
    fit_scaler(policy.scaler, task.train)
    return Course(task, settings, policy), policy


def discounted_sums(values: Tensor, alive: Tensor, discount: float) -> Tensor:
    """At each step, the discounted sum from there to the end of its episode."""
    steps = torch.arange(len(values), device=values.device)
    return (discount ** (steps - steps[:, None]).clamp(min=0)).triu() @ torch.where(alive, values, 0)


def minibatches(alive: Tensor, settings: ClippedSettings, *columns: Tensor) -> Iterator[list[Tensor]]:
    rows = alive.flatten().nonzero().squeeze(1)
    flat = [column.flatten(0, 1) for column in columns]
    for _ in range(settings.epochs):
        for batch in rows[torch.randperm(len(rows), device=rows.device)].chunk(settings.minibatches):
            yield [column.index_select(0, batch) for column in flat]


def clipped_loss(log_ratio: Tensor, advantage: Tensor, clip: float, kl_weight: float = 0.0) -> Tensor:
    ratio = log_ratio.exp()
    loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
    # This estimate of the divergence from the previous policy is unbiased and never negative.
    return (loss + kl_weight * (ratio - 1 - log_ratio) if kl_weight else loss).mean()


def improve(
    policy: GaussianPolicy,
    optimiser: Optimiser,
    experience: Experience,
    advantage: Tensor,
    settings: ClippedSettings,
    kl_weight: float = 0.0,
) -> None:
    counted = advantage[experience.alive]
    advantage = (advantage - counted.mean()) / (counted.std(correction=0) + 1e-8)
    observation, action = experience.observation[:-1], experience.driven.action
    with torch.no_grad():
        previous = policy.log_probability(observation, action)
    for seen, done, before, gain in minibatches(
        experience.alive, settings, observation, action, previous, advantage
    ):
        optimiser.descend(
            clipped_loss(policy.log_probability(seen, done) - before, gain, settings.clip, kl_weight)
        )
