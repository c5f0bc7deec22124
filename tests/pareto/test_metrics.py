import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.pareto.encounters.delay import fit_delay
from followlab.pareto.encounters.tables import trailing_rms
from followlab.pareto.settings import FollowerSettings
from tests.pareto.traffic import encounters, metrics_of, table, track, trio

TIME = np.arange(100) / 10


@pytest.mark.parametrize("gain, delay, window", [(0.8, 1.2, 2.0), (0.8, 1.2, 0.1), (1.4, 2.5, 2.0)])
def test_a_follower_of_known_gain_and_delay_is_measured(gain, delay, window):
    metrics = metrics_of(trio(gain=gain, delay=delay), follower={"gain_window_s": window})
    assert metrics["gain"].count() > 150
    assert metrics["correlation_delay"].dropna().to_numpy() == pytest.approx(delay, abs=0.1)
    assert metrics["delay"].to_numpy() == pytest.approx(delay, abs=0.1)
    assert metrics["gain"].iloc[35:-3].dropna().to_numpy() == pytest.approx(gain, abs=0.05)


def test_a_lag_below_the_limit_is_no_delay():
    assert metrics_of(trio(delay=0.1))["gain"].isna().all()


def test_the_follower_must_follow_the_ego_within_the_spacing_band():
    ego = track("av", 10 * TIME, automated="yes")
    for behind, leader, found in [
        (28.9, "av", True),
        (29.1, "av", False),
        (18.9, "av", False),
        (24, None, False),
    ]:
        steps, _ = encounters(table(ego, track("other", 10 * TIME - behind, leader=leader)))
        assert (steps["follower"].notna() == found).all()


def test_constant_speed_has_no_jerk_or_deceleration_at_any_step():
    metrics = metrics_of(table(track("av", 4e5 + 9 * TIME, 12 * TIME, automated="yes")))
    assert len(metrics) == 100
    assert (metrics[["jerk", "deceleration"]] == 0).all(axis=None)


def test_a_hole_in_a_track_invents_no_jerk():
    assert metrics_of(table(track("av", 9 * TIME, automated="yes").drop(range(40, 50))))["jerk"].max() == 0


def test_a_steady_turn_has_jerk_but_no_deceleration():
    metrics = metrics_of(table(track("av", 20 * np.sin(TIME / 2), 20 * np.cos(TIME / 2), automated="yes")))
    assert metrics["jerk"].to_numpy() == pytest.approx(20 / 8, rel=0.02)
    assert metrics["deceleration"].iloc[7:-7].max() < 1e-3


def test_hard_braking_is_flagged_only_when_sustained():
    acceleration = np.zeros(100)
    acceleration[20:22], acceleration[60:70] = -3.5, -2.5
    position = (20 + acceleration.cumsum() / 10).cumsum() / 10
    metrics = metrics_of(table(track("av", position, automated="yes")), smoothing_s=0)
    assert (metrics["deceleration"].iloc[:40] > 2).any()
    assert metrics["deceleration_flag"].iloc[:40].sum() == 0
    assert metrics["deceleration_flag"].iloc[40:].sum() == 8


@pytest.mark.parametrize(
    "speed, distance, reported_speed, headway",
    [(10, 25, 10, 2.5), (10, 125, 10, np.nan), (10, 25, 15, np.nan)],
)
def test_headway_is_in_time_and_needs_a_near_consistent_leader(speed, distance, reported_speed, headway):
    leader = track("ahead", speed * TIME + distance, speed=reported_speed)
    metrics = metrics_of(table(leader, track("av", speed * TIME, leader="ahead", automated="yes")))
    assert metrics["headway"].to_numpy() == pytest.approx(headway, nan_ok=True)


def test_the_additive_model_finds_a_delay_that_depends_on_context():
    random = np.random.default_rng(0)
    steps = pd.DataFrame(
        random.uniform(0, 30, (2000, 3)), columns=["speed", "follower_speed", "follower_distance"]
    )
    steps = steps.assign(
        acceleration=random.normal(size=2000), lane="1", follower_type=random.choice(["car", "truck"], 2000),
        scene="s", ego=np.arange(2000) // 20, follower="f",
    )  # fmt: skip
    truth = 1 + ((steps["speed"] - 15) / 15) ** 2 + 0.5 * (steps["follower_type"] == "truck")
    model = fit_delay(steps.assign(correlation_delay=truth + random.normal(0, 0.1, 2000)))
    assert model.r2_held_out > 0.85
    assert np.abs(model.predict(steps, FollowerSettings()) - truth).mean() < 0.08
    assert fit_delay(steps.assign(correlation_delay=random.uniform(1, 3, 2000))).r2_held_out < 0.01


def crowd(steps, pairs):
    return pairs[pairs["bearing"].abs() < 90].groupby("step").size()


def too_few(steps, pairs):
    return [1.0]


def endless(steps, pairs):
    return np.full(len(steps), np.inf)


def test_a_users_function_becomes_a_metric():
    tracks = table(
        track("ahead", 8 * TIME[:60] + 24), track("av", 10 * TIME, leader="ahead", automated="yes")
    )
    added = {
        "ttc": {"function": "followlab.pareto.extra_metrics:time_to_collision"},
        "crowd": {"function": f"{__name__}:crowd"},
    }
    metrics = metrics_of(tracks, metrics=added)
    assert metrics["ttc"].to_numpy() == pytest.approx(np.r_[10 - TIME[:60], np.full(40, 10)])
    assert metrics["crowd"].to_numpy() == pytest.approx(np.repeat([1, np.nan], [60, 40]), nan_ok=True)


@pytest.mark.parametrize(
    "name, message",
    [("too_few", "one number for each"), ("endless", "infinite")],
)
def test_a_faulty_metric_is_named(name, message):
    with pytest.raises(InputError, match=f"'mine'.*{message}"):
        metrics_of(trio(), metrics={"mine": {"function": f"{__name__}:{name}"}})


def test_a_missing_module_is_named():
    with pytest.raises(InputError, match="No module named 'nowhere'"):
        metrics_of(trio(), metrics={"mine": {"function": "nowhere:mine"}})


def test_cutting_rows_out_of_the_egos_track_keeps_its_leader_and_delay():
    tracks = trio()
    metrics = metrics_of(tracks[(tracks["track"] != "av") | ~tracks["frame"].between(150, 159)])
    assert len(metrics) == metrics["headway"].count() == 290
    assert metrics["correlation_delay"].dropna().unique().tolist() == [1.2]


def test_trailing_rms_stays_within_its_run():
    rms = trailing_rms(np.array([9.0, 3, 4, 0]), np.array([1, 2, 3]), np.array([1, 1, 1]), 2)
    assert rms == pytest.approx([np.nan, 12.5**0.5, 8**0.5], nan_ok=True)
