"""The clipped policy update that PPO and GRPO share."""

from collections.abc import Iterator

import torch
from torch import Tensor

from followlab.core.optimiser import Optimiser
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.experience import Experience
from followlab.learning.rl.settings import ClippedSettings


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


def update_policy(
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
        old_log_probability = policy.log_probability(observation, action)
    columns = observation, action, old_log_probability, advantage
    for observations, actions, old_log_probabilities, advantages in minibatches(
        experience.alive, settings, *columns
    ):
        log_ratio = policy.log_probability(observations, actions) - old_log_probabilities
        optimiser.step(clipped_loss(log_ratio, advantages, settings.clip, kl_weight))
