import subprocess
import sys

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from stable_baselines3 import A2C, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch import nn

from followlab import as_driver, drive, load_driver, save_driver, score
from followlab.core.errors import InputError
from followlab.drivers import store
from followlab.export.bundles import onnx_bundle
from followlab.simulation.conditions import Conditions
from followlab.simulation.stress import stress_test
from followlab.simulation.stress_settings import StressSettings
from tests.known_drivers import KeepsHeadway, simulated_events

EVENTS, OTHER_EVENTS = (simulated_events(count=3, seconds=5, seed=seed) for seed in (0, 1))
FACTS = {"model": "mine", "group": "all", "seed": 0, "warmup_s": 0}
FACTS |= dict.fromkeys(("trained_on", "credit", "licence"), "")


@as_driver
def keeps_headway(observation, headway=2.0):
    gap, speed, closing_speed = observation.T
    return (0.15 * (gap - headway * speed) - 0.5 * closing_speed) / 8


class HeadwayModule(nn.Module):
    def __init__(self):
        super().__init__()
        self.gains = nn.Parameter(torch.tensor([0.15, -0.3, -0.5]))

    def forward(self, observations):
        return (observations * self.gains).sum(1) / 8


class Network(nn.Module):
    """With state, dropout, a constant, a reshape and an unused head, and no argument that could be saved."""

    def __init__(self, activation):
        super().__init__()
        self.body = nn.Sequential(nn.BatchNorm1d(3), nn.Linear(3, 8), activation, nn.Dropout(0.5))
        self.head, self.critic = nn.Sequential(nn.LayerNorm(8), nn.Linear(8, 1)), nn.Linear(8, 1)
        self.body[0].running_mean += 0.3

    def forward(self, observations):
        scaled = observations.view(observations.shape[0], 3) / torch.tensor([20.0, 10.0, 2.0])
        return self.head(self.body(scaled)).tanh() / 20


class Branches(nn.Module):
    def forward(self, observations):
        return observations[:, 2] * (-0.1 if observations[:, 0].min() < 10 else -0.05)


def environment():
    return gym.make("followlab/CarFollowing-v0", events=EVENTS)


def assert_drives_alike(one, other):
    pd.testing.assert_frame_equal(drive(one, OTHER_EVENTS), drive(other, OTHER_EVENTS), rtol=1e-4)


@pytest.mark.parametrize(
    "driver", [keeps_headway, as_driver(keeps_headway, vectorized=True), as_driver(HeadwayModule())]
)
def test_a_policy_drives_as_its_formula(driver):
    assert_drives_alike(driver, KeepsHeadway(2.0))


def test_a_function_is_saved_by_its_name_and_settings(tmp_path):
    path = save_driver(as_driver(keeps_headway, headway=np.float32(1.25)), tmp_path / "a.safetensors")
    assert_drives_alike(load_driver(path), KeepsHeadway(1.25))


@pytest.mark.parametrize("name", ["builtins:print", "this:s", f"{__name__}:environment"])
def test_a_file_can_name_no_function_that_was_not_made_a_driver(name):
    saved = store.to_bytes(keeps_headway, arguments={"name": name, "vectorized": False, "settings": {}})
    with pytest.raises(InputError, match="must define it under `@followlab.as_driver`"):
        load_driver(saved)
    assert "this" not in sys.modules


@pytest.mark.slow
def test_a_module_is_saved_without_its_code_and_exported(tmp_path):
    torch.manual_seed(0)
    driver = as_driver(module := Network(nn.GELU()))
    path = save_driver(driver, tmp_path / "a.safetensors")
    assert module.training
    assert sum(each.numel() for each in load_driver(path).buffers()) == 4 * 3 + 3 + 4 * 8 + 2 * 8 + 9
    OTHER_EVENTS.to_parquet(tmp_path / "events")
    code = (
        "import followlab as fl, pandas as pd;"
        "fl.drive(fl.load_driver('a.safetensors'), pd.read_parquet('events')).to_parquet('driven')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "driven"), drive(driver, OTHER_EVENTS), rtol=1e-4
    )

    files = [store.to_bytes(each, **FACTS) for each in (driver, keeps_headway)]
    exported, function = onnx_bundle(files, simulated_events(count=5, seconds=5, seed=2)).rows
    assert exported["file"] and exported["difference_m"] < 1e-3, exported["note"]
    assert not function["file"] and "write the policy as a torch module" in function["note"]


@pytest.mark.parametrize("operator", ["from_file.default", "_print.default", "__class__", "eval"])
def test_a_saved_graph_holds_arithmetic_alone(operator):
    graph = {"nodes": [["value0", operator, ["x"], []]], "weights": {}}
    saved = store.to_bytes(
        keeps_headway, **{"class": "followlab.drivers.adapters:GraphDriver"}, arguments=graph
    )
    with pytest.raises(InputError, match="not among the operators"):
        load_driver(saved)


@pytest.mark.parametrize(
    ("policy", "advice"),
    [
        (lambda observation: 0.0, "top level of a module under `@followlab.as_driver`"),
        pytest.param(Branches(), "no `if` on a tensor", marks=pytest.mark.slow),
    ],
)
def test_a_policy_that_cannot_be_saved_drives_and_says_how(policy, advice, tmp_path):
    assert len(drive(as_driver(policy), EVENTS)) == len(EVENTS)
    with pytest.raises(InputError, match=advice):
        save_driver(as_driver(policy), tmp_path / "a.safetensors")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "options"), [(PPO, {}), (PPO, {"use_sde": True}), (A2C, {}), (SAC, {}), (TD3, {})]
)
@pytest.mark.parametrize("normalised", [False, True])
def test_an_agent_drives_as_it_acts_in_the_environment(kind, options, normalised):
    env = VecNormalize(DummyVecEnv([environment]), norm_obs=normalised, clip_obs=2)
    model = kind("MlpPolicy", env, seed=0, policy_kwargs={"net_arch": [8]}, **options)
    env.reset()
    for _ in range(40):
        env.step(np.zeros((1, 1)))
    alone = environment()
    observation, _ = alone.reset(options={"event": "0-001"})
    gaps, over = [observation[0]], False
    while not over:
        action, _ = model.predict(env.normalize_obs(observation), deterministic=True)
        observation, _, terminated, truncated, _ = alone.step(action)
        gaps, over = [*gaps, observation[0]], terminated or truncated
    driven = drive(as_driver(model), EVENTS[EVENTS["event"] == "0-001"])
    np.testing.assert_allclose(driven["gap"].clip(0)[: len(gaps)], gaps, atol=2e-3)


def test_an_agent_is_not_scored_on_the_events_of_its_environment():
    driver = as_driver(PPO("MlpPolicy", environment(), seed=0))
    with pytest.raises(InputError, match="learned from 2 of these 3"):  # the third is for validation
        score(drive(driver, EVENTS))
    assert score(drive(driver, OTHER_EVENTS))["events"] == 3


@pytest.mark.slow
def test_a_policy_meets_the_stress_test_as_its_formula_does():
    def summary(driver):
        return stress_test(driver, Conditions.of(EVENTS), StressSettings(cars=5))["summary"]

    expected = summary(KeepsHeadway(2.0))
    for driver in (as_driver(keeps_headway, vectorized=True), as_driver(HeadwayModule())):
        # The observation has a top speed, which this driver passes on a free road.
        pd.testing.assert_frame_equal(
            *(t.drop(columns="free_speed") for t in (summary(driver), expected)), rtol=1e-2
        )


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: as_driver("idm"), "A str cannot drive"),
        (lambda: as_driver(HeadwayModule(), gain=1), "takes no `gain`"),
        (lambda: as_driver(PPO("MlpPolicy", "Pendulum-v1")), "other spaces"),
        (lambda: as_driver(PPO("MlpPolicy", environment()).policy), "model itself"),
        (lambda: drive(as_driver(nn.Linear(3, 2)), EVENTS), r"one action for each of 3 .*\(3, 2\)"),
        (lambda: drive(as_driver(lambda observation: None), EVENTS), "a number as its action, not None"),
        (lambda: drive(PPO("MlpPolicy", environment()), EVENTS), r"as_driver\(policy\)"),
    ],
)
def test_a_wrong_policy_is_named(use, message):
    with pytest.raises(InputError, match=message):
        use()
