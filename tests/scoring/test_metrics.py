import numpy as np
import pandas as pd
import pytest

from followlab.events.screening import replay_error
from followlab.scoring.metrics import score, score_events
from followlab.simulation.rollout import drive
from tests.known_drivers import Constant, simulated_events, steady_event


def driven(name, gap, speed, recorded_gap, leader_speed=10.0):
    return steady_event(gap, speed, leader_speed, len(gap), name).assign(
        recorded_gap=recorded_gap, recorded_speed=10.0
    )


def test_rmspe_is_one_ratio_of_sums_over_all_steps():
    scores = score(pd.concat([driven("a", [11.0] * 3, 10.0, 10.0), driven("b", [24.0] * 6, 10.0, 20.0)]))
    assert scores["rmspe_gap"] == pytest.approx(((3 + 6 * 16) / (300 + 6 * 400)) ** 0.5)
    assert scores["mse_gap"] == pytest.approx(11)


def test_jerk_is_absolute_and_never_spans_two_events():
    table = pd.concat(
        [driven("a", [9.0] * 4, [10, 10, 10.01, 10.01], 9.0), driven("b", [9.0] * 4, 30.0, 9.0)]
    )
    assert score(table)["jerk"] == pytest.approx((1 + 1 + 0 + 0) / 4)


def test_ttc_is_the_median_of_each_closing_events_least():
    speeds = {"a": 12.0, "b": 11.0, "c": 10.5, "opening": 9.0}
    assert (
        score(pd.concat([driven(name, [12.0, 8.0, 9.0], speed, 9.0) for name, speed in speeds.items()]))[
            "ttc"
        ]
        == 8
    )


def test_a_crash_is_counted_once_and_the_rest_is_still_scored():
    table = drive(Constant(0.0), steady_event(2.0, 12.0, 10.0))
    assert score(table)["crashes"] == 1
    assert score(table)["mse_gap"] == pytest.approx(np.mean((2 * np.arange(31) / 10) ** 2), rel=1e-4)


def test_a_driver_that_gives_no_number_gets_no_score():
    assert np.isnan(score(drive(Constant(np.nan), steady_event(20.0, 10.0, 10.0)))["mse_gap"])


def test_recorded_jerk_is_the_humans_whatever_the_model():
    events = simulated_events(count=2)
    scores = score_events(drive(Constant(0.0), events), events)
    assert (scores["jerk_sum"] == 0).all() and (scores["recorded_jerk_sum"] > 1).all()


def test_replay_error_exposes_speeds_that_disagree_with_gaps():
    events = simulated_events(count=4)
    assert replay_error(events) < 1e-6
    assert replay_error(events.assign(speed=events["speed"] + 1)) == pytest.approx(75.25, rel=0.01)
