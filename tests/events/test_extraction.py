import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlab.core.errors import InputError, Unsupported
from followlab.events.extraction import extract_events
from followlab.events.schema import COLUMNS, check_events, join_events, select_pairs
from followlab.events.settings import ExtractionSettings
from followlab.events.stretches import TURN_WINDOW, Stretches
from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import Recording
from followlab.tracks.settings import TrackSettings
from tests.tracks.scenes import LENGTH, bend, car, lane_change, platoon, prepare


def extract(*cars, **rules):
    return extract_events(prepare(*cars), ExtractionSettings(**rules))


def spans(events):
    """(follower, leader, steps) of each event."""
    sizes = events.groupby(["event", "follower", "leader"]).size()
    return [(follower, leader, steps) for (_, follower, leader), steps in sizes.items()]


def test_an_event_holds_the_pair_s_gap_and_speeds():
    events, _ = extract(car("a", automated="no"), car("b", 30, 16, automated="yes"))
    assert tuple(check_events(events).columns) == COLUMNS
    np.testing.assert_allclose(events["time"], np.arange(201) / 10)
    np.testing.assert_allclose(events["gap"], 30 - LENGTH + events["time"])
    np.testing.assert_allclose(events[["speed", "leader_speed", "leader_length"]], [[15, 16, LENGTH]] * 201)
    assert events.iloc[0][["event", "follower_type", "leader_type"]].tolist() == ["s/a-b@0", "human", "av"]


def test_a_cut_in_ends_an_event():
    cutter = car("cutter", 15, y=lane_change(20, 3.5, 0), seconds=40)
    events, _ = extract(cutter, *platoon("p", 0.0, seconds=40))
    (_, first, before), (_, second, after) = sorted(span for span in spans(events) if span[0] == "p0")[::-1]
    assert (first, second) == ("p1", "cutter") and before == pytest.approx(200, abs=2) and 185 < after < 200


def test_a_lane_change_together_ends_an_event_unless_it_is_allowed():
    both = [car(name, start, y=lane_change(20), seconds=40) for name, start in (("a", 300), ("b", 330))]
    cars = [*both, *platoon("p", 0.0, start=130, seconds=40), *platoon("q", 3.5, start=130, seconds=40)]
    counts = [
        sum(span[0] == "a" for span in spans(extract(*cars, allow_lane_changes=allow)[0])) for allow in (0, 1)
    ]
    assert counts == [2, 1]


def test_taking_over_from_the_automation_starts_a_new_event():
    mode = lambda rows: np.where(rows["time"] < 20, "yes", "no")  # noqa: E731
    events, _ = extract(car("a", seconds=40, automated=mode), car("b", 30, seconds=40))
    assert events.groupby("follower_type").size().to_dict() == {"av": 200, "human": 201}


def test_a_jump_in_a_recorded_gap_ends_an_event():
    gap = lambda rows: 26.0 + 5 * (rows["time"] >= 20)  # noqa: E731
    events, _ = extract(car("a", seconds=40, leader="b", gap=gap), car("b", 30, seconds=40))
    assert spans(events) == [("a", "b", 200), ("a", "b", 201)]


def test_the_papers_rules_differ_in_gap_and_in_whose_speed_counts():
    far = car("a"), car("b", 94)
    slow_leader = car("a", speed=3.2), car("b", 40, 2.5)
    assert len(extract(*far, rules="liu")[0]) == len(extract(*slow_leader, rules="wen")[0]) == 201
    with pytest.raises(Unsupported, match='"gap under 85 m".*extraction.max_gap_m'):
        extract(*far, rules="wen")
    with pytest.raises(Unsupported, match='"both over 10 km/h".*extraction.min_speed_kmh'):
        extract(*slow_leader, rules="liu")
    assert len(extract(*far, rules="wen", max_gap_m=95)[0]) == 201


@pytest.mark.parametrize(("degrees", "straight"), [(14, True), (16, False)])
def test_wen_s_rules_need_a_straight_road(degrees, straight):
    cars = [bend(rows, 15 * 15 / np.radians(degrees)) for rows in (car("a", 2600), car("b", 2630))]
    if straight:
        assert len(extract(*cars, rules="wen")[0]) == 201
    else:
        with pytest.raises(Unsupported, match="straight within 15 degrees"):
            extract(*cars, rules="wen")


@given(st.lists(st.tuples(st.integers(1, 200), st.floats(-0.004, 0.004)), min_size=1, max_size=6))
def test_no_window_of_a_straight_stretch_turns_too_far(bends):
    heading = np.cumsum(np.repeat([rate for _, rate in bends], [steps for steps, _ in bends]))
    kept = Stretches(np.array([0]), np.array([len(heading)])).straight(heading, 0.26)
    assert (kept.begin[1:] >= kept.end[:-1]).all()
    for begin, end in zip(*kept, strict=True):
        assert all(np.ptp(heading[row : min(end, row + TURN_WINDOW)]) <= 0.26 for row in range(begin, end))
    if np.ptp(heading) <= 0.26:
        assert kept.steps.tolist() == [len(heading)]


def test_nine_second_clips_cannot_meet_a_fifteen_second_rule():
    cars = car("a", seconds=9), car("b", 30, seconds=9)
    with pytest.raises(
        Unsupported, match='"at least 15 s".*longest track lasts 9.1 s .scene s.*min_duration_s'
    ):
        extract(*cars)
    assert spans(extract(*cars, min_duration_s=8)[0]) == [("a", "b", 91)]


@pytest.mark.parametrize(("seconds", "longest", "steps"), [(129.9, 60, [433, 433, 434]), (24.9, 20, [200])])
def test_long_events_are_cut_into_pieces(seconds, longest, steps):
    events, _ = extract(car("a", seconds=seconds), car("b", 30, seconds=seconds), max_duration_s=longest)
    assert sorted(span[2] for span in spans(events)) == steps


def test_contradictory_durations_are_refused():
    with pytest.raises(InputError, match="max_duration_s is 10"):
        extract(car("a"), car("b", 30), max_duration_s=10)


def test_road_types_select_events():
    cars = [*platoon("f", 0.0, 2, road="freeway"), *platoon("s", 50.0, 2, road="street")]
    assert set(extract(*cars)[0]["road"]) == {"freeway", "street"}
    assert spans(extract(*cars, roads="street")[0]) == [("s0", "s1", 201)]
    with pytest.raises(Unsupported, match="This source has freeway, street"):
        extract(*cars, roads=["motorway"])
    with pytest.raises(Unsupported, match="does not record the type of road"):
        extract(car("a"), car("b", 30), roads="freeway")


def test_the_funnel_says_what_each_rule_removed():
    drifting = car("c", y=50.0), car("d", 94.05, 16, y=50.0)
    events, funnel = extract(
        car("a"), car("b", 30), *drifting, car("walker", speed=1, y=9.0, kind="pedestrian")
    )
    removed = funnel.set_index("rule")["steps_removed"]
    assert removed[removed > 0].to_dict() == {
        "one leader in the same lane": 402,
        "gap under 100 m": 101,
        "at least 15 s": 100,
    }
    assert funnel["steps_left"].iloc[[0, -1]].tolist() == [804, len(events)]


def test_ready_made_pairs_reach_the_events_unchanged():
    rng = np.random.default_rng(0)
    numbers = {name: rng.uniform(0, 3, 90) for name in ("gap", "speed", "leader_speed")}
    ids = {"scene": "day", "follower": np.repeat([7, 7, 8], 30), "leader": np.repeat([8, 9, 9], 30)}
    pairs = pd.DataFrame({**ids, "time": 4.27 + np.tile(np.arange(30) / 10, 3), **numbers})
    pairs = pairs.assign(
        split=np.repeat(["train", "test", "extra"], 30), style="aggressive", leader_length=5.2
    )
    recording = Recording("test", pairs.sample(frac=1, random_state=0), ready_made=True)
    tracks = prepare_tracks(recording, TrackSettings())[0]
    events, funnel = extract_events(tracks)
    assert funnel["steps_left"].eq(90).all()
    kept = [*numbers, "split", "style", "leader_length"]
    assert events[kept].values.tolist() == pairs[kept].values.tolist()
    assert spans(events) == [("7", "8", 30), ("7", "9", 30), ("8", "9", 30)]
    with pytest.raises(Unsupported, match="at least 5 s"):
        extract_events(tracks, ExtractionSettings(min_duration_s=5))


def test_added_data_changes_no_event_and_partitions_join_in_order():
    first, second = (
        [car("a", scene=scene), car("b", 30, scene=scene), car("c", 70, scene=scene)] for scene in ("z", "m")
    )
    joined = join_events([extract(*first)[0], extract(*second)[0]])
    assert joined["event"].astype(str).is_monotonic_increasing
    pd.testing.assert_frame_equal(joined, extract(*first, *second)[0])


@pytest.fixture(scope="module")
def mixed():
    marks = [{"automated": "no"}, {"automated": "yes"}, {"automated": "no", "kind": "truck"}, {}, {}]
    return extract(*(car(str(place), 30 * place, **own) for place, own in enumerate(marks)))[0]


@pytest.mark.parametrize(
    ("pairs", "followers"),
    [
        ("human", "023"),
        ("human_behind_av", "0"),
        ("human_behind_human", "23"),
        ("av_behind_human", "1"),
        ("car", "03"),
        ("truck", "2"),
        ("all", "0123"),
    ],
)
def test_pairs_select_by_who_follows_whom(mixed, pairs, followers):
    assert set(select_pairs(mixed, pairs)["follower"]) == set(followers)


def test_an_empty_selection_lists_the_pairs_that_exist(mixed):
    with pytest.raises(InputError, match=r"pairs=av\. .*pairs=human \(3\), pairs=human_behind_av \(1\)"):
        select_pairs(select_pairs(mixed, "human"), "av")
