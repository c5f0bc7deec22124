import numpy as np
import pytest
import torch

from followlab.drivers.store import load_model, to_bytes
from followlab.learning.reward_maps import reward_maps
from followlab.learning.training import train
from tests.known_drivers import simulated_events


def peak_headway(maps):
    """Over the middle speeds, the median headway at which the speed-gap map is highest."""
    plane = maps.query("x_feature == 'speed' and y_feature == 'gap' and 10 < x < 14").dropna(subset="reward")
    peaks = plane.loc[plane.groupby("x")["reward"].idxmax()]
    return (peaks["y"] / peaks["x"]).median()


def test_maps_average_seeds_and_are_blank_where_no_one_drove():
    def reward(gap, speed, leader_speed):
        return -(gap - 1.6 * speed).abs()

    maps = reward_maps([reward, lambda *state: 3 * reward(*state)], simulated_events())
    plane = maps.query("x_feature == 'speed' and y_feature == 'gap'")
    assert peak_headway(maps) == pytest.approx(1.6, rel=0.03)
    np.testing.assert_allclose(plane["agreement"], 1, rtol=1e-5)
    assert plane.query("y < 0.8 * x")["reward"].isna().all() and len(plane.query("y < 0.8 * x"))
    shown = plane.dropna(subset="reward")
    np.testing.assert_allclose(shown["reward"], -2 * (shown["y"] - 1.6 * shown["x"]).abs(), atol=1e-4)


@pytest.mark.parametrize("model", ["iqlearn", "airl"])
def test_a_saved_reward_gives_the_same_values(model):
    reward = train(model, simulated_events(count=5, seconds=4), rounds=2, checks=1).reward
    state = (torch.tensor([20.0, 9.0]), torch.tensor([10.0, 8.0]), torch.tensor([9.0, 9.0]))
    torch.testing.assert_close(load_model(to_bytes(reward))(*state), reward(*state), rtol=0, atol=0)


@pytest.mark.slow
@pytest.mark.parametrize("headway", [1.0, 2.0])
def test_iqlearns_reward_peaks_at_the_preferred_headway(headway):
    events = simulated_events(count=150, seconds=20, headway=headway)
    assert peak_headway(reward_maps([train("iqlearn", events).reward], events)) == pytest.approx(
        headway, rel=0.1
    )
