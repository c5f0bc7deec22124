import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tracks.scenes import LENGTH, bend, car, lane_change, leaders, of, platoon, prepare


def by_y(rows):
    return (rows["y"] / 3.5).round()


@pytest.mark.parametrize("radius", [60, -60, 400])
@pytest.mark.parametrize("lanes", [{}, {"lane": by_y}])
def test_the_gap_follows_the_bend_to_the_last_step(radius, lanes):
    cars = car("a", speed=10, **lanes), car("b", 50, 10, **lanes), car("beside", 20, 10, y=3.5, **lanes)
    tracks = prepare(*(bend(rows, radius) for rows in cars))
    assert leaders(tracks, "a") == ["b"]
    np.testing.assert_allclose(of(tracks, "a")["gap"], 50 - LENGTH, atol=0.06)


def test_a_clip_too_short_for_the_paths_to_meet_is_bridged_by_an_arc():
    tracks = prepare(bend(car("a", seconds=1), 150), bend(car("b", 70, seconds=1), 150))
    np.testing.assert_allclose(of(tracks, "a")["gap"], 70 - LENGTH, atol=0.15)


def crossing(rows):
    return rows.assign(x=rows["y"], y=rows["x"])


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(car("other", 320, -15, y=1.0), id="oncoming"),
        pytest.param(crossing(car("other", -50, 5, y=170.0)), id="crossing"),
        pytest.param(car("other", 20, y=3.2), id="next lane"),
        pytest.param(car("other", 150, 0, y=-1.6), id="parked"),
        pytest.param(car("other", 340, 0, y=-1.0), id="parked beyond the end of the track"),
        pytest.param(car("other", 20, z=6.0), id="on a bridge"),
        pytest.param(car("other", 20, kind="bicycle"), id="not a motor vehicle"),
        pytest.param(car("other", 20, scene="elsewhere"), id="in another scene"),
        pytest.param(car("other", -20), id="behind"),
    ],
)
def test_these_are_not_leaders(other):
    assert leaders(prepare(car("a", z=0.0), car("b", 60, z=0.0), other), "a") == ["b"]


def test_a_leader_needs_no_height():
    assert leaders(prepare(car("a", z=90.0), car("b", 60)), "a") == ["b"]


def test_a_hill_is_not_another_level():
    climb = {"z": lambda rows: 0.08 * rows["x"]}
    assert leaders(prepare(car("a", **climb), car("b", 80, **climb)), "a") == ["b"]


def test_a_car_that_waits_for_the_whole_clip_leads_the_one_that_pulls_up_behind_it():
    arrives = car("a", x=lambda rows: 60 * (1 - np.exp(-rows["time"] / 4)))
    tracks = prepare(arrives, car("waits", 67, 0), car("queues", 74, 0))
    assert leaders(tracks, "a") == ["waits"] and leaders(tracks, "waits") == ["queues"]


def test_no_leader_beyond_the_range():
    assert leaders(prepare(car("a"), car("b", 100, 20)), "a") == ["b", None]


@pytest.mark.parametrize("lanes", [{}, {"lane": by_y}])
@pytest.mark.parametrize("radius", [1e6, 200])
def test_leaders_change_when_the_line_is_crossed_and_not_before(lanes, radius):
    changer = car("changer", 45, y=lane_change(10.05), **lanes)
    cars = [changer, *platoon("right", 0.0, **lanes), *platoon("left", 3.5, **lanes)]
    tracks = prepare(*(bend(rows, radius) for rows in cars))
    turns = {"changer": ["right2", "left2"], "right1": ["changer", "right2"], "left1": ["left2", "changer"]}
    for name, (before, after) in turns.items():
        leader = of(tracks, name)["leader"]
        assert set(leader.loc[:98]) == {before} and set(leader.loc[103:]) == {after}
    changing = tracks[tracks["changing_lane"]]
    assert set(changing["track"]) == {"changer"} and changing["frame"].between(85, 115).all()


def test_with_ids_a_lane_change_is_followed_on_an_empty_road():
    tracks = prepare(car("a", y=lane_change(10.05), lane=by_y), car("b", 60, lane=by_y))
    assert of(tracks, "a")["leader"].loc[:100].eq("b").all()
    assert of(tracks, "a")["leader"].loc[101:].isna().all()


@pytest.mark.parametrize(
    "lane",
    [
        pytest.param(lambda rows: 10 * (rows["x"] // 70) + by_y(rows), id="a new id every 70 m"),
        pytest.param(lambda rows: by_y(rows) + (rows["x"] > 200), id="lanes renumbered"),
    ],
)
def test_a_lane_whose_id_changes_is_still_one_lane(lane):
    tracks = prepare(*platoon("right", 0.0, lane=lane), *platoon("left", 3.5, start=12, lane=lane))
    assert leaders(tracks, "right0") == ["right1"] and leaders(tracks, "left2") == ["left3"]
    assert not tracks["changing_lane"].any()


def test_ids_outweigh_positions_that_are_off_to_the_side():
    cars = car("a", lane=1), car("b", 20, y=3.0, lane=1), car("c", 50, lane=1)
    assert leaders(prepare(*cars), "a") == ["b"]
    assert leaders(prepare(*cars, use_lanes=False), "a") == ["c"]


def test_ids_alone_serve_when_there_is_no_lateral_position():
    moves = car("b", 20, lane=lambda rows: 2 - (rows["time"] > 10))
    assert leaders(prepare(car("a", lane=1), moves, car("c", 50, lane=1)), "a") == ["c", "b"]


def test_a_leader_is_followed_round_a_corner_and_not_straight_on():
    def turn(rows):
        beyond = (rows["x"] - 15 * np.pi / 2).clip(lower=0)
        corner = bend(rows.assign(x=rows["x"].clip(0, 15 * np.pi / 2)), 15)
        return corner.assign(x=corner["x"] + rows["x"].clip(upper=0), y=corner["y"] + beyond)

    tracks = prepare(turn(car("a", -60, 6)), turn(car("b", -35, 6)), car("straight on", 22, 1))
    assert leaders(tracks, "a") == ["b"]
    np.testing.assert_allclose(of(tracks, "a")["gap"], 25 - LENGTH, atol=0.15)


def test_a_leader_on_the_inside_line_has_the_speed_that_explains_the_gap():
    follower = of(prepare(bend(car("a", leader="b"), 80), bend(car("b", 30, y=3.0), 80)), "a")
    np.testing.assert_allclose(
        follower["leader_speed"].iloc[20:150], follower["speed"].iloc[20:150], atol=0.05
    )


def busy_road():
    rng = np.random.default_rng(0)
    cars = [car("changer", 45, y=lane_change(10.05)), *platoon("right", 0.0), *platoon("left", 3.5)]
    cars += [*platoon("oncoming", 7.0, start=300, speed=-12), car("parked", 150, 0, y=-2.6)]
    rows = bend(pd.concat(cars, ignore_index=True).assign(lane=by_y), 150)
    rows[["x", "y"]] += rng.normal(0, 0.05, (len(rows), 2))
    return pd.concat([rows, rows.iloc[:40].assign(x=lambda repeats: repeats["x"] + 0.2)])


@pytest.fixture(scope="module", params=[True, False], ids=["ids", "geometry"])
def busy(request):
    rows = busy_road()
    return rows, request.param, prepare(rows, position="front", use_lanes=request.param)


@settings(max_examples=5)
@given(st.integers(0, 2**32 - 1))
def test_row_order_changes_nothing(busy, seed):
    rows, use_lanes, expected = busy
    shuffled = prepare(rows.sample(frac=1, random_state=seed), position="front", use_lanes=use_lanes)
    pd.testing.assert_frame_equal(shuffled, expected, check_exact=True)


@settings(max_examples=12)
@given(st.floats(-np.pi, np.pi), st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_rotation_and_translation_change_nothing(busy, angle, east, north):
    rows, use_lanes, _ = busy
    rows = rows.drop_duplicates(["track", "time"])
    place = (rows["x"] + 1j * rows["y"]).to_numpy() * np.exp(1j * angle) + east + 1j * north
    kept = ["track", "frame", "speed", "leader", "gap", "leader_speed", "changing_lane"]
    moved, expected = (
        prepare(table, position="front", use_lanes=use_lanes)[kept]
        for table in (rows.assign(x=place.real, y=place.imag), rows)
    )
    pd.testing.assert_frame_equal(moved, expected, atol=1e-5)
