"""Our training task as a gymnasium environment, with stable-baselines3 agents that see what ours see."""

import math

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from followlab.drivers.base import Driver
from followlab.drivers.networks import FEATURES, Scaler, features
from followlab.learning.rl.experience import TRACKING_INPUTS, tracking_state
from followlab.learning.trainer import fit_scaler
from followlab.simulation.batch import steps_in
from followlab.simulation.rewards import Outcome, weighted_terms

ACTION_RANGE = (
    3.0  # m/s² either way: the peer scales its noise to the range, and learns faster in a tight one
)


class Windows:
    """Hands out our sampler's windows one at a time."""

    def __init__(self, events, settings, seed):
        self.events, self.settings, self.rng, self.ready = events, settings, np.random.default_rng(seed), []

    def next(self):
        if not self.ready:
            drawn = self.events.sample(
                self.rng, 512, self.settings.window_s, hold=steps_in(self.settings.hold_s)
            )
            columns = (drawn.gap, drawn.speed, drawn.leader_speed, drawn.leader_travel, drawn.recorded.sum(0))
            self.ready = list(zip(*(column.t().tolist() for column in columns), strict=True))
        return self.ready.pop()


class Following(gymnasium.Env):
    """In plain floats, the quickest way to write one; `check` holds it to our reward and inputs."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (TRACKING_INPUTS,), np.float32)
    action_space = gymnasium.spaces.Box(-ACTION_RANGE, ACTION_RANGE, (1,), np.float32)

    def __init__(self, windows, scaler, settings):
        self.windows, self.settings = windows, settings
        self.scales = list(zip(scaler.mean.tolist(), scaler.std.tolist(), strict=True))

    def reset(self, *, seed=None, options=None):
        self.gaps, self.speeds, self.leader_speeds, self.travel, self.rows = self.windows.next()
        self.row, self.gap, self.speed = 0, self.gaps[0], self.speeds[0]
        return self.observe(), {}

    def observe(self):
        gap, speed, row = max(self.gap, 0.1), self.speed, self.row
        raw = (math.log(gap), speed, speed - self.leader_speeds[row], math.log(gap / (speed + 2)))
        scaled = [(value - mean) / spread for value, (mean, spread) in zip(raw, self.scales, strict=True)]
        errors = [math.asinh((self.gap - self.gaps[row]) / 5), math.asinh(speed - self.speeds[row])]
        return np.array(scaled + errors, np.float32)

    def step(self, action):
        dt, weights = self.settings.hold_s, self.settings.reward
        speed = max(self.speed + float(action[0]) * dt, 0.0)
        self.gap += self.travel[self.row] - (self.speed + speed) * dt / 2
        self.speed, self.row = speed, self.row + 1
        recorded = self.speeds[self.row]
        reward = weights.gap * 8 * (1 - math.sqrt(1 + ((self.gap - self.gaps[self.row]) / 10) ** 2))
        reward -= weights.speed * math.log(max(abs(speed - recorded) / max(recorded, 1.0), 0.01))
        crashed = self.gap <= 0
        if crashed:
            reward = (reward - weights.crash) / (1 - self.settings.discount)
        return self.observe(), reward, crashed, self.row + 1 >= self.rows, {}

    def check(self, scaler):
        self.reset()
        state, reward, *_ = self.step([0.2])
        now = (self.gap, self.speed, self.leader_speeds[1], self.gaps[1], self.speeds[1], 0.2, 0.0)
        ours = Outcome(*torch.tensor(now)[:, None])
        seen = scaler(features(ours.gap, ours.speed, ours.leader_speed))
        errors = (ours.gap - ours.recorded_gap, ours.speed - ours.recorded_speed)
        np.testing.assert_allclose(state, tracking_state(seen, *errors)[0], atol=1e-4)
        np.testing.assert_allclose(reward, weighted_terms(ours, self.settings.reward), atol=1e-4)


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
    windows = Windows(events, settings, seed)
    Following(windows, scaler, settings).check(scaler)
    vector = DummyVecEnv([lambda: Following(windows, scaler, settings)] * environments)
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
