import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.sources.waymo import motion as waymo_motion
from tests.sources import reading
from tests.sources import waymo_writers as write
from tests.sources.traffic import motorway

AV = 11  # the second vehicle of lane 1; 21 follows it
FORMATS = {
    "scenario": ("waymo_motion", write.write_scenario),
    "example": ("waymo_motion", write.write_example),
    "frames": ("waymo_perception", write.write_frames),
    "parquet": ("waymo_perception", write.write_parquet),
}


@pytest.fixture(scope="module")
def traffic():
    """20 s in one lane, turned and far from the origin, as Waymo's scenes are."""
    tracks = motorway(vehicles=4, lanes=(1,)).query("12 <= time < 32")
    place = (tracks["x"] + 1j * tracks["y"]) * np.exp(2.5j) + (3000 - 2000j)
    return tracks.assign(
        x=np.real(place),
        y=np.imag(place),
        heading=2.5 + 4 * np.pi,
        time=(tracks["time"] - 12).round(1),
        length=tracks["length"].mask(tracks["track"] == AV, 5.286),
        kind=tracks["kind"].astype(str),
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shard.tfrecord-00000-of-01000"


def lane_along(traffic, kind, aside=0.0, above=0.0):
    own = traffic[traffic["track"] == AV]
    return kind, np.column_stack([own["x"] + aside, own["y"], np.full(len(own), above)])


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_back_its_traffic(traffic, path, name):
    env, writer = FORMATS[name]
    kinds = traffic["kind"].mask(traffic["track"] == 1, "bicycle")
    rows = reading.rows(env, writer(traffic.assign(kind=kinds), path))
    rows["track"] = rows["track"].replace("av", AV).astype(int)
    rows = rows.sort_values(["track", "time"])
    expected = traffic.assign(kind=kinds).query("time < 9.05" if name == "example" else "time >= 0")
    numbers = ["track", "time", "x", "y", "length"]
    assert rows[numbers].to_numpy() == pytest.approx(expected[numbers].to_numpy(), abs=1e-3)
    assert np.exp(1j * rows["heading"].to_numpy()) == pytest.approx(np.exp(2.5j), abs=1e-5)
    assert (
        rows[["kind", "automated"]].to_numpy().tolist() == expected[["kind", "automated"]].to_numpy().tolist()
    )


@pytest.mark.parametrize("name", ["scenario", "frames", "parquet"])
def test_twenty_seconds_give_the_event_behind_the_av(traffic, path, name):
    env, writer = FORMATS[name]
    event = reading.events(env, writer(traffic, path)).query("leader_type == 'av'")
    own, av = (traffic[traffic["track"] == track].reset_index() for track in (21, AV))
    gap = np.hypot(av["x"] - own["x"], av["y"] - own["y"]) - (av["length"] + own["length"]) / 2
    assert set(event["follower"]) == {"21"}
    assert event["gap"].to_numpy() == pytest.approx(gap.to_numpy(), abs=0.05)
    assert event["speed"].to_numpy() == pytest.approx(own["speed"].to_numpy(), abs=0.1)


def test_nine_second_clips_are_explained(traffic, path):
    with pytest.raises(InputError, match=r"at least 15 s.*9\.1 s"):
        reading.events("waymo_motion", write.write_example(traffic, path))


def test_only_the_flag_says_what_was_observed(traffic, path):
    scenario = write.scenario(traffic)
    for state in scenario.tracks[0].states[50:80]:
        state.valid = False
    (recording,) = reading.recordings(
        "waymo_motion", write.write_records(path, [scenario.SerializeToString()])
    )
    assert (len(recording.rows), recording.dropped) == (770, {"not observed": 30})


def test_signs_are_counted_and_left_out(traffic, path):
    signed = traffic.assign(kind=traffic["kind"].mask(traffic["track"] == 1, "sign"))
    (recording,) = reading.recordings("waymo_perception", write.write_frames(signed, path))
    assert (len(recording.rows), recording.dropped["road sign"]) == (600, 200)


@pytest.mark.parametrize("name", ["scenario", "example", "frames"])
def test_the_road_is_the_nearest_lane_but_no_bike_lane_or_bridge(traffic, path, name):
    env, writer = FORMATS[name]
    lanes = [lane_along(traffic, 3), lane_along(traffic, 2, above=7), lane_along(traffic, 1, aside=1.5)]
    assert set(reading.rows(env, writer(traffic, path, lanes=lanes)).query("automated == 'yes'")["road"]) == {
        "freeway"
    }
    assert set(reading.rows(env, writer(traffic, path, lanes=lanes[:2]))["road"]) == {"surface_street"}
    assert reading.rows(env, writer(traffic, path))["road"].isna().all()


def test_a_large_shard_comes_in_parts_of_whole_scenes(traffic, path, monkeypatch):
    monkeypatch.setattr(waymo_motion, "ROWS_PER_RECORDING", 1000)
    write.write_records(path, [write.scenario(traffic, name).SerializeToString() for name in "abcde"])
    parts = reading.recordings("waymo_motion", path.parent)
    assert ["".join(part.rows["scene"].unique()) for part in parts] == ["ab", "cd", "e"]
    assert len({part.name for part in parts}) == 3


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda scenario: scenario.tracks[0].states.pop(), "199 states for 200 timestamps"),
        (lambda scenario: setattr(scenario, "av_index", 9), "position 9, but there are 4 tracks"),
        (lambda scenario: scenario.ClearField("id"), "no id"),
        (lambda scenario: scenario.timestamps.__setitem__(199, 1e9), "the limit is 3,600 s"),
        (lambda scenario: setattr(scenario, "id", b"\xff"), "no valid Waymo Scenario"),
    ],
)
def test_a_bad_scenario_is_named_with_its_place(traffic, path, spoil, message):
    good, bad = write.scenario(traffic, "good"), write.scenario(traffic, "bad")
    spoil(bad)
    write.write_records(path, [good.SerializeToString(), bad.SerializeToString()])
    with pytest.raises(InputError, match=f"{path.name}, record 2 at byte .*{message}"):
        reading.rows("waymo_motion", path)


@pytest.mark.parametrize(
    ("payload", "message"), [(b"\x0a\x00", "no `scenario/id`"), (b"\xff\xff", "no valid Waymo")]
)
def test_records_that_are_not_waymos_are_refused(path, payload, message):
    with pytest.raises(InputError, match=message):
        reading.rows("waymo_motion", write.write_records(path, [payload]))


def test_an_example_with_a_short_array_names_it(traffic, path):
    example = write.example(traffic)
    next(entry for entry in example.features.entries if entry.key == b"state/past/x").value.floats.items.pop()
    with pytest.raises(InputError, match="`state/past/x` holds 1,279 numbers, not 1,280"):
        reading.rows("waymo_motion", write.write_records(path, [example.SerializeToString()]))


def test_the_wrong_source_names_the_right_one(traffic, path):
    with pytest.raises(InputError, match="--env=waymo_perception"):
        reading.rows("waymo_motion", write.write_frames(traffic, path))
    with pytest.raises(InputError, match="--env=waymo_motion"):
        reading.rows("waymo_perception", write.write_scenario(traffic, path))


def rewrite(change):
    return lambda file: change(pd.read_parquet(file)).to_parquet(file)


@pytest.mark.parametrize(
    ("component", "spoil", "message"),
    [
        ("vehicle_pose", lambda file: file.unlink(), "needs both"),
        ("vehicle_pose", rewrite(lambda table: table.shift(1)), "a pose of 16 numbers"),
        ("lidar_box", lambda file: file.write_bytes(file.read_bytes()[:-50]), "is cut or is no Parquet"),
        ("lidar_box", rewrite(lambda table: table.iloc[:, 1:]), "no column key.frame_timestamp_micros"),
        ("lidar_box", rewrite(lambda table: table.replace("scene", "other")), "boxes of segment other"),
    ],
)
def test_bad_v2_files_are_named(traffic, tmp_path, component, spoil, message):
    spoil(write.write_parquet(traffic, tmp_path) / component / "scene.parquet")
    with pytest.raises(InputError, match=message):
        reading.rows("waymo_perception", tmp_path)


def test_v2_rows_and_columns_may_come_in_any_order(traffic, tmp_path):
    clean = reading.tracks("waymo_perception", write.write_parquet(traffic, tmp_path))
    for file in tmp_path.glob("*/*.parquet"):
        rewrite(lambda table: table.assign(extra=1).sample(frac=1, random_state=0).iloc[:, ::-1])(file)
    pd.testing.assert_frame_equal(reading.tracks("waymo_perception", tmp_path), clean)
