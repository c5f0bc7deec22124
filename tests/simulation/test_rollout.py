import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from followlab.core.errors import InputError
from followlab.drivers.idm import IDM
from followlab.learning.training import train
from followlab.simulation import rollout as simulator
from followlab.simulation.batch import EventSet
from followlab.simulation.rollout import drive, follow, rollout, simulate
from tests.known_drivers import Constant, KeepsHeadway, simulated_events, steady_event


def test_constant_acceleration_follows_newton():
    driven = drive(Constant(1.0), steady_event(30.0, 10.0, 10.0))
    np.testing.assert_allclose(driven["speed"], 10 + driven["time"], atol=1e-4)
    np.testing.assert_allclose(driven["gap"], 30 - driven["time"] ** 2 / 2, atol=1e-3)


@given(st.floats(-50, 50))
def test_acceleration_and_speed_keep_their_limits(asked):
    speed = drive(Constant(asked), steady_event(30.0, 10.0, 10.0))["speed"].to_numpy()
    np.testing.assert_allclose(speed[1], 10 + np.clip(asked, -8, 4) / 10, atol=1e-5)
    assert speed.min() >= 0


def test_driving_starts_from_the_recorded_state_after_the_warm_up():
    events = simulated_events(count=3)
    first = drive(Constant(0.0), events, warmup_s=3).groupby("event").first()
    assert (first["time"] == 3).all()
    np.testing.assert_array_equal(first["gap"], events.loc[events["time"] == 3, "gap"])


def test_a_warm_up_longer_than_every_event_is_refused():
    with pytest.raises(InputError, match="warmup_s"):
        drive(Constant(0.0), steady_event(30.0, 10.0, 10.0), warmup_s=5)


def test_company_row_order_and_chunks_change_no_event(monkeypatch):
    short, long = simulated_events(count=3, seconds=5), simulated_events(count=2, seconds=9, seed=1)
    driver = IDM(1, 1.5, 30, 2, 1.2)
    apart = pd.concat([drive(driver, short), drive(driver, long)], ignore_index=True)
    mixed = pd.concat([short, long]).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(drive(driver, mixed), apart)
    monkeypatch.setattr(simulator.in_chunks, "__defaults__", (100,))
    pd.testing.assert_frame_equal(drive(driver, mixed), apart)


def test_a_held_action_moves_the_follower_as_single_steps_do():
    events = EventSet.from_table(simulated_events(count=4))
    fine, held = (rollout(Constant(-0.2), events.whole(hold=hold)) for hold in (1, 5))
    torch.testing.assert_close(held.gap, fine.gap[::5], atol=2e-3, rtol=0)


def test_sampled_windows_stay_inside_their_events():
    events = pd.concat([steady_event(10.0 + n, 5.0, 5.0, steps=45 + 20 * n, name=str(n)) for n in range(5)])
    windows = EventSet.from_table(events).sample(np.random.default_rng(0), 300, 6, warmup=30, hold=5)
    expected = torch.tensor(10.0 + windows.event, dtype=torch.float32)
    assert (windows.gap == expected).all() and (windows.history.gap == expected).all()
    assert windows.recorded[1].all() and not windows.recorded.all()


def test_following_a_leader_of_ones_own_settles_at_the_preferred_gap():
    assert follow(KeepsHeadway(2.0), np.full(900, 10.0), gap=40, speed=12)["gap"].iloc[-1] == pytest.approx(
        20, abs=0.01
    )


@pytest.mark.parametrize("model", ["adaptive", "lstm", "grpo"])
def test_the_future_changes_no_earlier_action(model):
    events = simulated_events(count=6, seconds=8)
    driver = train(model, events, warmup_s=3, rounds=2, checks=1, windows=8).driver
    before = simulate(driver, events, 3)

    follower = events.copy()
    follower.loc[follower["time"] > 3, ["gap", "speed"]] += 3
    pd.testing.assert_frame_equal(simulate(driver, follower, 3)[["gap", "speed"]], before[["gap", "speed"]])

    leader = events.copy()
    leader.loc[leader["time"] > 5, "leader_speed"] -= 3
    changed = simulate(driver, leader, 3)["speed"] != before["speed"]
    # The action taken at 5.0 s shows in the speed at 5.1 s.
    assert before.loc[changed, "time"].min() == pytest.approx(5.2)
