import warnings

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from followlab import drive
from followlab.core.errors import InputError
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.experience import explore
from followlab.simulation.batch import EventSet
from followlab.simulation.reward_settings import RewardSettings
from tests.known_drivers import KeepsHeadway, simulated_events

ID = "followlab/CarFollowing-v0"
COAST, FLOOR_IT = np.zeros(1, np.float32), np.ones(1, np.float32)


@pytest.fixture(scope="module")
def events():
    table = simulated_events(count=6, seconds=8)
    splits = dict(zip(table["event"].unique(), [*["train"] * 3, "validation", "test", "extra"], strict=True))
    return table.assign(split=table["event"].map(splits))


def episode(env, act, **reset):
    """The first observation, and then the five results of each step as columns."""
    first, _ = env.reset(**reset)
    steps = [env.step(act(first))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(act(steps[-1][0])))
    return first, *map(np.array, zip(*steps, strict=True))


def keep_headway(observation):
    gap, speed, closing_speed = observation
    return np.array([KeepsHeadway(2.0).accelerate(gap, speed, speed - closing_speed) / 8])


@pytest.mark.parametrize("settings", [{}, {"hold_s": 0.7, "window_s": None, "reward": {"jerk": 1}}])
def test_gymnasium_finds_no_fault(events, settings):
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(ID, events=events, **settings).unwrapped)


def test_an_episode_is_the_rollout_of_drive(events):
    first, observations, _, terminated, truncated, info = episode(
        gym.make(ID, events=events), keep_headway, options={"event": "0-001"}
    )
    driven = drive(KeepsHeadway(2.0), events[events["event"] == "0-001"])
    np.testing.assert_allclose(np.vstack([first, observations])[:, :2], driven[["gap", "speed"]], rtol=1e-5)
    recorded = ["time", "recorded_gap", "recorded_speed"]
    np.testing.assert_allclose(pd.DataFrame(list(info))[recorded], driven[recorded][1:])
    assert truncated[-1] and not terminated.any()


def test_the_reward_is_that_of_ppo(events):
    one, weights = events[events["event"] == "0-001"], {"jerk": 0.3, "ttc": 1.0}
    torch.manual_seed(0)
    experience = explore(GaussianPolicy(8, 0.5), EventSet.from_table(one).whole(hold=5))
    actions = iter(experience.driven.action.numpy() / 8)
    env = gym.make(ID, events=one, hold_s=0.5, window_s=None, reward=weights)
    rewards = episode(env, lambda _: next(actions))[2]
    np.testing.assert_allclose(rewards, experience.reward(RewardSettings(**weights), 0.9)[:, 0], atol=1e-4)


def test_a_crash_terminates_and_is_charged_for_ever(events):
    env = gym.make(ID, events=events, window_s=None, reward={"speed": 0, "gap": 0, "crash": 2}, discount=0.9)
    _, observations, rewards, terminated, truncated, _ = episode(env, lambda _: FLOOR_IT, seed=0)
    assert terminated[-1] and not truncated.any()
    assert observations[-1, 0] == 0 < observations[-2, 0]
    assert rewards[-1] == pytest.approx(-2 / (1 - 0.9)) and not rewards[:-1].any()
    with pytest.raises(ResetNeeded):
        env.step(COAST)


def test_a_window_truncates_and_starts_anywhere(events):
    env = gym.make(ID, events=events, window_s=2, hold_s=0.5)
    infos = [episode(env, keep_headway, seed=seed)[-1] for seed in range(10)]
    assert {len(info) for info in infos} == {4}
    assert len({info[0]["time"] for info in infos}) > 5


def test_a_reward_of_ones_own_is_paid_as_it_is(events):
    env = gym.make(ID, events=events, window_s=None, reward=lambda outcome: -np.abs(outcome.acceleration))
    rewards = episode(env, lambda _: FLOOR_IT, seed=0)[2]
    np.testing.assert_allclose(rewards, -4, rtol=1e-4)


@pytest.mark.parametrize(
    ("as_given", "split", "expected"),
    [
        (lambda table: table, None, "012"),
        (lambda table: table.drop(columns="split"), None, "012345"),
        (lambda table: table.assign(split=table["split"].str.title()), None, "012"),
        (EventSet.from_table, None, "01235"),
        (lambda table: table, "test", "4"),
        (lambda table: table, ["validation", "extra"], "35"),
    ],
)
def test_test_events_are_driven_only_on_request(events, as_given, split, expected):
    _, info = gym.make_vec(ID, 200, events=as_given(events), split=split).reset(seed=0)
    assert {name[-1] for name in info["event"]} == set(expected)


def test_each_of_a_batch_drives_as_one_alone_and_resets_at_the_next_step(events):
    batch, alone = gym.make_vec(ID, 3, events=events, window_s=None), gym.make(ID, events=events)
    assert type(batch).__name__ == "CarFollowingVectorEnv"
    actions = np.array([[1.0], [0.0], [-0.1]], np.float32)
    _, info = batch.reset(seed=1)
    observations, rewards, terminated, truncated, infos = zip(
        *(batch.step(actions) for _ in range(82)), strict=True
    )
    assert all(observation in batch.observation_space for observation in observations)
    lengths = []
    for place, action in enumerate(actions):
        _, *expected, _ = episode(alone, lambda _, a=action: a, options={"event": info["event"][place]})
        lengths.append(steps := len(expected[0]))
        for found, wanted in zip((observations, rewards, terminated, truncated), expected, strict=True):
            np.testing.assert_allclose(np.array(found)[:steps, place], wanted, rtol=1e-5, atol=1e-5)
        assert not (rewards[steps][place] or terminated[steps][place] or truncated[steps][place])
        assert infos[steps]["time"][place] == 0
        assert observations[steps][place, 0] == infos[steps]["recorded_gap"][place]
    assert lengths[0] < lengths[2] == 80


def test_a_batch_repeats_with_its_seed_and_resets_a_part(events):
    batch = gym.make_vec(ID, 8, events=events, window_s=1)

    def run(seed):
        batch.reset(seed=seed)
        return np.array([batch.step(np.zeros((8, 1)))[0] for _ in range(25)])

    first, other, again = run(3), run(4), run(3)
    assert (first == again).all() and (first != other).any()
    mask = np.arange(8) < 3
    after, _ = batch.reset(options={"reset_mask": mask})
    assert ((after != again[-1]).any(1) == mask).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"windows_s": 3}, "Did you mean 'window_s'"),
        ({"hold_s": 0.25}, "hold_s.*multiple of 0.1"),
        ({"hold_s": 9}, "No event outlasts"),
        ({"reward": {"gapp": 1}}, "Did you mean 'reward.gap'"),
        ({"split": "tests"}, "Did you mean 'test'"),
        ({"reward": lambda outcome: outcome.gap * np.nan}, "finite number for each vehicle"),
    ],
)
def test_a_wrong_setting_is_named(events, settings, message):
    with pytest.raises(InputError, match=message):
        episode(gym.make(ID, events=events, **settings), keep_headway)


def test_wrong_events_and_actions_are_named(events):
    with pytest.raises(InputError, match="needs the column gap"):
        gym.make(ID, events=events.drop(columns="gap"))
    with pytest.raises(InputError, match="only test"):
        gym.make(ID, events=events[events["split"] == "test"])
    env = gym.make(ID, events=events).unwrapped
    with pytest.raises(InputError, match="no event '0-004'"):
        env.reset(options={"event": "0-004"})
    with pytest.raises(InputError, match="one number"):
        episode(env, lambda _: COAST * np.nan)
