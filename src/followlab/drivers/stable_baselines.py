"""The deterministic actor of a stable-baselines3 model, as a plain torch module."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from followlab.core.errors import InputError
from followlab.events.digests import EventDigests
from followlab.simulation.spaces import EXAMPLES, action_space, observation_space


def made(thing: object) -> bool:
    """Whether this comes from stable-baselines3, which need not be installed."""
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(thing).__mro__)


class _Normalise(nn.Module):
    """What `VecNormalize` does to an observation."""

    mean: Tensor
    std: Tensor

    def __init__(self, wrapper: Any) -> None:
        super().__init__()
        self.limit = float(wrapper.clip_obs)
        self.register_buffer("mean", torch.tensor(wrapper.obs_rms.mean).float())
        self.register_buffer("std", torch.tensor(wrapper.obs_rms.var + wrapper.epsilon).sqrt().float())

    def forward(self, observations: Tensor) -> Tensor:
        return ((observations - self.mean) / self.std).clamp(-self.limit, self.limit)


def actor_of(model: Any) -> nn.Module:
    """A copy of the layers between observation and action, checked against the model's own `predict`."""
    if isinstance(model, nn.Module) or not hasattr(model, "policy"):
        raise InputError(f"Give the stable-baselines3 model itself, not its {type(model).__name__}.")
    otherwise = "Wrap it in a function of the environment's observation, and give that to as_driver."
    if (model.observation_space, model.action_space) != (observation_space(), action_space()):
        raise InputError(f"This model has other spaces than followlab/CarFollowing-v0. {otherwise}")
    wrapper = model.get_vec_normalize_env()
    examples = np.array(EXAMPLES, np.float32)
    scaled = wrapper is not None and wrapper.norm_obs
    expected, _ = model.predict(wrapper.normalize_obs(examples) if scaled else examples, deterministic=True)
    try:
        layers = [*([_Normalise(wrapper)] if scaled else []), *copy.deepcopy(_layers(model.policy))]
        actor = nn.Sequential(*layers).cpu().eval().requires_grad_(False)
        np.testing.assert_allclose(actor(torch.from_numpy(examples)).clamp(-1, 1), expected, atol=1e-4)
    except (AttributeError, AssertionError, RuntimeError, TypeError) as error:
        kind = type(model.policy).__name__
        raise InputError(f"A {kind} is not built like PPO's, SAC's or TD3's policy. {otherwise}") from error
    return actor


def _layers(policy: Any) -> list[nn.Module]:
    squash = [nn.Tanh()] if policy.squash_output else []
    if hasattr(policy, "action_net"):  # PPO and A2C
        return [policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net, *squash]
    if hasattr(policy.actor, "latent_pi"):  # SAC
        return [policy.actor.features_extractor, policy.actor.latent_pi, policy.actor.mu, *squash]
    return [policy.actor.features_extractor, policy.actor.mu]  # TD3 and DDPG, whose `mu` ends in tanh


def learned_from(model: Any) -> EventDigests | None:
    """The events of the model's environment, if it still has one. Then it is never scored on them."""
    env = model.get_env()
    if env is None or not env.has_attr("driven_events"):
        return None
    return env.get_attr("driven_events", 0)[0].digests().thinned()
