"""The loop that GAIL and AIRL share: a discriminator tells humans from the policy, and PPO fools it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from followlab.drivers.base import Model
from followlab.drivers.networks import FEATURES
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.actor_critic import PPO
from followlab.learning.rl.experience import Transitions, demonstrations
from followlab.learning.rl.settings import AdversarialSettings
from followlab.learning.task import Task, Trained


class Discriminator(nn.Module):
    """D, the sigmoid of `logit`, is always the probability that a transition is a human's."""

    def logit(self, transitions: Transitions, policy: GaussianPolicy) -> Tensor:
        raise NotImplementedError

    def reward(self, logit: Tensor) -> Tensor:
        raise NotImplementedError

    def recovered(self, policy: GaussianPolicy) -> Model | None:
        return None


def discriminator_loss(human_logit: Tensor, policy_logit: Tensor) -> Tensor:
    """Binary cross-entropy: minus log D on humans, minus log (1 - D) on the policy."""
    return softplus(-human_logit).mean() + softplus(policy_logit).mean()


def imitate(
    task: Task, settings: AdversarialSettings, make: Callable[[AdversarialSettings], Discriminator]
) -> Trained:
    ppo = PPO(task, settings, FEATURES)
    policy, discriminator = ppo.policy, make(settings)
    optimiser = ppo.optimiser(discriminator, settings.discriminator_learning_rate)
    ppo.reward = discriminator.recovered(policy)
    for _ in ppo.rounds():
        experience = ppo.explore()
        humans = demonstrations(policy, experience.windows)
        own = experience.transitions(experience.observation)
        for _ in range(settings.discriminator_steps):
            both = Transitions.join([side.draw(settings.discriminator_batch) for side in (humans, own)])
            optimiser.step(discriminator_loss(*discriminator.logit(both, policy).chunk(2)))
        with torch.no_grad():
            scores = discriminator.reward(discriminator.logit(own, policy))
        reward = torch.zeros_like(experience.driven.action)
        reward[experience.alive] = (scores - scores.mean()) / (scores.std(correction=0) + 1e-6)
        ppo.update(experience, experience.observation, experience.charge_crashes(reward, settings.discount))
    return ppo.result()
