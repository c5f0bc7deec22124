import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followlab.core.errors import InputError
from followlab.tracks.kinematics import smooth
from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import Recording, check_tracks, is_ready_made, leader_rows
from followlab.tracks.settings import TrackSettings
from tests.tracks.scenes import LENGTH, car, leaders, of, prepare


def account_of(rows, **options):
    return prepare_tracks(Recording("test", rows, **options), TrackSettings())


@pytest.mark.parametrize("rate", [1, 2.5, 10, 25, 29.97])
def test_any_rate_becomes_ten_hertz(rate):
    tracks = check_tracks(prepare(car("a", rate=rate), car("b", 30, rate=rate)))
    follower = of(tracks, "a")
    assert follower.index.tolist() == list(range(len(follower))) and len(follower) >= 200
    np.testing.assert_allclose(follower["x"], 1.5 * follower.index, atol=0.01)
    np.testing.assert_allclose(follower["speed"], 15, atol=0.01)
    np.testing.assert_allclose(follower["gap"], 30 - LENGTH, atol=0.01)


def test_a_clock_that_jitters_and_counts_from_1970_loses_no_step():
    time = 1.7e9 + np.arange(201) / 10 + np.random.default_rng(0).uniform(-0.02, 0.02, 201)
    tracks = prepare(car("a").assign(time=time, x=15 * (time - 1.7e9)))
    assert len(tracks) == 201
    np.testing.assert_allclose(tracks["speed"], 15, atol=0.02)


def test_a_short_hole_is_bridged_and_a_long_one_splits_the_track():
    tracks, account = account_of(car("a").drop(index=[*range(50, 53), *range(100, 120)]))
    spans = tracks.groupby("track")["frame"].agg(["min", "max"])
    assert spans.to_dict("split") == {
        "index": ["a", "a~2"],
        "columns": ["min", "max"],
        "data": [[0, 99], [120, 200]],
    }
    assert set(tracks["vehicle"]) == {"a"} and account.counts["splits at holes and jumps"] == 1


def test_a_teleport_splits_the_track_and_makes_no_speed():
    tracks = prepare(car("a", x=lambda rows: rows["x"] % 200))
    assert tracks["track"].nunique() == 2
    np.testing.assert_allclose(tracks["speed"], 15)


def test_every_row_is_accounted_for():
    rows = car("a")
    broken = [rows.iloc[:5], rows.iloc[5:8].assign(y=np.nan), rows.iloc[:2].assign(track=None)]
    tracks, account = account_of(
        pd.concat([rows, *broken, car("b", seconds=0)]), dropped={"by the reader": 4}
    )
    assert account.rows_read == 201 + 5 + 3 + 2 + 1 + 4
    assert +account.dropped == {
        "by the reader": 4,
        "repeat of an id and time": 5,
        "empty time, x or y": 3,
        "no id": 2,
        "track of a single step": 1,
    }
    assert len(tracks) == 201


@settings(max_examples=20)
@given(st.integers(4, 80), st.floats(-3, 3), st.floats(0.1, 1.5))
def test_smoothing_keeps_constant_acceleration_to_the_ends_of_each_track(steps, acceleration, sigma_s):
    time = np.arange(steps) / 10
    positions = np.concatenate([20 * time + acceleration * time**2 / 2, 5000 - 3 * time])
    np.testing.assert_allclose(
        smooth(positions, np.array([0, steps, 2 * steps]), sigma_s), positions, atol=1e-6
    )


def test_speed_is_right_at_the_ends_of_a_braking_track():
    tracks = prepare(car("a", seconds=8, x=lambda rows: 25 * rows["time"] - rows["time"] ** 2))
    np.testing.assert_allclose(tracks["speed"], 25 - 0.2 * tracks["frame"], atol=1e-6)


def test_smoothing_removes_the_accelerations_that_noise_invents():
    noise = np.random.default_rng(0).normal(0, 0.1, 201)
    tracks, account = account_of(car("a", x=lambda rows: rows["x"] + noise))
    assert account.counts["implausible accelerations before smoothing"] > 20
    assert account.counts["implausible accelerations after smoothing"] == 0
    assert (tracks["speed"] - 15).std() < 0.15


def test_heading_is_held_while_a_car_stands_and_jitters():
    rows, rng = car("a"), np.random.default_rng(0)
    along = 5 * rows["time"].clip(upper=6) + 5 * (rows["time"] - 14).clip(lower=0)
    tracks = prepare(rows.assign(x=rng.normal(0, 0.03, 201), y=-along + rng.normal(0, 0.03, 201)))
    np.testing.assert_allclose(tracks["heading"], -np.pi / 2, atol=0.15)
    assert tracks["speed"].iloc[80:120].max() < 0.1


def test_a_car_that_never_moves_points_as_the_traffic_beside_it():
    tracks = prepare(car("a", 300, -15), car("standing", 100, 0, y=3))
    np.testing.assert_allclose(np.abs(of(tracks, "standing")["heading"]), np.pi)


def test_a_given_heading_is_interpolated_the_short_way_round():
    heading = np.where(np.arange(101) % 2, np.pi - 0.01, -np.pi + 0.01)
    assert np.cos(prepare(car("a", speed=-15, rate=5, heading=heading))["heading"]).max() < -0.999


@pytest.mark.parametrize(("position", "gap"), [("front", 18), ("centre", 22), ("rear", 26)])
def test_positions_become_box_centres_in_either_direction(position, gap):
    for sign in (1, -1):
        cars = car("a", 0, 15 * sign), car("b", 30 * sign, 15 * sign, length=12.0, kind="truck")
        np.testing.assert_allclose(of(prepare(*cars, position=position), "a")["gap"], gap)


def test_a_track_has_one_size_and_one_kind():
    wobble = car("a", length=np.where(np.arange(201) < 30, 7.0, 4.2), kind=["truck"] * 30 + ["car"] * 171)
    tracks = prepare(wobble, car("b", 50, length=0.0, width=np.nan, kind="bus"))
    assert tracks[["length", "width", "kind"]].drop_duplicates().values.tolist() == [
        [4.2, 1.8, "car"],
        [12.0, 2.5, "bus"],
    ]


def test_a_source_s_own_leaders_and_gaps_are_kept():
    far = car(1, 60).drop(index=range(100, 120))
    cars = car(3, leader=1.0, gap=12.25), car(2, 30, leader=0.0, gap=5.0), far
    tracks = prepare(*cars)
    assert leaders(tracks, "3") == ["1", None, "1~2"] and leaders(tracks, "2") == [None]
    assert set(of(tracks, "3")["gap"].dropna()) == {12.25}
    assert leaders(prepare(*cars, use_leaders=False), "3") == ["2"]

    rows = leader_rows(tracks)
    ahead, behind = tracks.iloc[rows[rows >= 0]], tracks[rows >= 0]
    assert ahead[["track", "frame"]].values.tolist() == behind[["leader", "frame"]].values.tolist()


def test_a_named_leader_s_gap_is_measured_if_the_source_has_none():
    tracks = prepare(car("a", leader="c"), car("b", 30), car("c", 60))
    np.testing.assert_allclose(of(tracks, "a")["gap"], 60 - LENGTH)


def test_ready_made_pairs_are_marked_and_not_smoothed():
    speed = np.random.default_rng(0).uniform(9, 11, 50)
    pair = pd.DataFrame({"scene": "p", "time": 0.05 + np.arange(50) / 10, "gap": 20.0, "speed": speed})
    tracks, account = account_of(pair.assign(leader_speed=10.0), ready_made=True)
    assert is_ready_made(check_tracks(tracks)) and account.rows_read == 50
    assert tracks.loc[tracks["leader"].notna(), "speed"].tolist() == speed.tolist()


FEET = 1 / 0.3048


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (car("a", width=1.8 * FEET), "5.9 m wide.*feet"),
        (car("a", length=4.5 * FEET).drop(columns="width"), "14.8 m long.*feet"),
        (car("a", speed=25 * FEET), "over 82 m/s.*feet"),
        (
            car("a", seconds=90, x=lambda rows: FEET * (8 * rows["time"] + 20 * np.sin(rows["time"] / 3))),
            "feet",
        ),
        (car("a", time=lambda rows: rows["time"] * 1000), "100 s apart.*milliseconds"),
        (car("a", time=lambda rows: rows["time"] + 1.7e9 * (rows.index > 0)), "Scene s spans 19,676 days"),
        (pd.concat([car("a"), car("a", 500)]), "201 of 402 rows repeat.*track a"),
        (car("a", heading=90.0), "radians"),
        (car("a", kind="lorry"), "kind is 'lorry'"),
        (car("a").drop(columns="y"), "no column for y"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rows, message):
    with pytest.raises(InputError, match=message):
        prepare(rows)


def test_long_trucks_pass_and_the_unit_check_can_be_switched_off():
    assert len(prepare(car("a", length=16.5, width=2.5)))
    assert len(prepare(car("a", speed=80), check_units=False))


@pytest.mark.parametrize("slow_scene", ["s", "other"])
def test_a_run_at_one_hertz_is_read_beside_one_at_ten(slow_scene):
    slow = [car(name, start, y=20.0, rate=1, scene=slow_scene) for name, start in (("c", 0), ("d", 40))]
    tracks = prepare(car("a"), car("b", 30), *slow)
    assert tracks.groupby("track").size().tolist() == [201] * 4
    np.testing.assert_allclose(of(tracks, "c")["gap"], 40 - LENGTH, atol=0.01)
