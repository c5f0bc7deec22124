"""stable-baselines3 agents on `followlab/CarFollowing-v0`, which see what our learners see."""

import math

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

from followlab.drivers.base import Driver
from followlab.drivers.networks import FEATURES, Scaler, features
from followlab.learning.rl.experience import TRACKING_INPUTS, tracking_state
from followlab.learning.trainer import fit_scaler
from followlab.simulation.spaces import ACTION_UNIT

# m/s² either way: the peer scales its noise to the range, and learns faster in a tight one.
ACTION_RANGE = 3.0


class PeerEnv(VecEnv):
    """Our vectorised environment for the peer, which would otherwise step each episode in a loop."""

    def __init__(self, env, scaler, seed):
        self.env, self.scaler = env, scaler
        env.reset(seed=seed)
        observations = gymnasium.spaces.Box(-np.inf, np.inf, (TRACKING_INPUTS,), np.float32)
        super().__init__(env.num_envs, observations, gymnasium.spaces.Box(-ACTION_RANGE, ACTION_RANGE, (1,)))

    def inputs(self, observation, info):
        gap, speed, closing_speed = torch.from_numpy(observation).T
        errors = (
            gap - torch.from_numpy(info["recorded_gap"]),
            speed - torch.from_numpy(info["recorded_speed"]),
        )
        return tracking_state(
            self.scaler.forward(features(gap, speed, speed - closing_speed)), *errors
        ).numpy()

    def reset(self):
        return self.inputs(*self.env.reset())

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observation, reward, terminated, truncated, info = self.env.step(self.actions / ACTION_UNIT)
        inputs, ended, infos = self.inputs(observation, info), terminated | truncated, [{} for _ in reward]
        for place in np.flatnonzero(ended):
            infos[place] = {"terminal_observation": inputs[place], "TimeLimit.truncated": truncated[place]}
        if ended.any():
            inputs = self.inputs(*self.env.reset(options={"reset_mask": ended}))
        return inputs, reward, ended, infos

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.env, attr_name)] * self.num_envs

    set_attr = env_method = env_is_wrapped = close = None  # training needs none of these


class Inputs(BaseFeaturesExtractor):
    """Hides the errors against the recording from an actor; critics keep them, as ours do."""

    def __init__(self, observation_space):
        super().__init__(observation_space, TRACKING_INPUTS)
        self.mask = torch.ones(TRACKING_INPUTS)

    def forward(self, observations):
        return observations * self.mask


class PeerDriver(Driver):
    def __init__(self, agent, scaler):
        super().__init__()
        self.agent, self.scaler = agent, scaler

    def accelerate(self, gap, speed, leader_speed):
        state = tracking_state(self.scaler(features(gap, speed, leader_speed)), gap * 0, gap * 0)
        return torch.as_tensor(self.agent.predict(state.numpy(), deterministic=True)[0][:, 0])


def make_peer(algorithm, events, settings, seed, environments, **tuned):
    scaler = Scaler()
    fit_scaler(scaler, events)
    task = settings.model_dump(include={"window_s", "hold_s", "reward", "discount"})
    vector = PeerEnv(
        gymnasium.make_vec("followlab/CarFollowing-v0", environments, events=events, **task), scaler, seed
    )
    network = {
        "features_extractor_class": Inputs,
        "share_features_extractor": False,
        "activation_fn": torch.nn.SiLU,
    }
    shared = {"gamma": settings.discount, "seed": seed, "device": "cpu", **tuned}
    if algorithm == "ppo":
        network |= {"net_arch": [settings.width] * 2, "log_std_init": math.log(settings.noise)}
        agent = PPO("MlpPolicy", vector, policy_kwargs=network, **shared)
        agent.policy.pi_features_extractor.mask[FEATURES:] = 0
    else:
        network["net_arch"] = {"pi": [settings.width] * 2, "qf": [settings.critic_width] * 2}
        agent = SAC("MlpPolicy", vector, policy_kwargs=network, **shared)
        agent.actor.features_extractor.mask[FEATURES:] = 0
    return agent, PeerDriver(agent, scaler)
