"""Known values of the sample files in Waymo's own repository."""

import shutil

import pytest

from followlab.sources.waymo.messages import messages
from followlab.sources.waymo.tfrecord import read_records
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.waymo_writers import write_parquet

SEGMENT = "10023947602400723454_1120_000_1140_000"


@pytest.fixture
def samples(waymo_data):
    return waymo_data / "samples"


@pytest.mark.parametrize(
    ("file", "scene", "counts", "av", "start", "speed"),
    [
        ("motion_data_one_scenario", "637f20cafde22ff8", (83, 70, 4596), 2406, (-7785.917, -6683.406), 0.0),
        ("womd_scenario_input", "ee519cf571686d19", (257, 189, 8568), 2893, (6397.946, 795.470), 3.20),
        ("motion_data_one_example", "a3bb37c25ce56418", (128, 119, 6228), 336, (-341.730, -393.476), 5.89),
    ],
)
def test_motion_scenes(samples, file, scene, counts, av, start, speed):
    path = samples / f"{file}.tfrecord"
    rows = reading.rows("waymo_motion", path)
    vehicles = rows[rows["kind"].isin(["car", "truck"])]
    own = rows[rows["automated"] == "yes"]
    assert set(rows["scene"]) == {scene}
    assert (rows["track"].nunique(), vehicles["track"].nunique(), len(rows)) == counts
    assert (set(own["track"]), len(own)) == ({av}, 91)
    assert own[["x", "y", "length", "width"]].iloc[0].tolist() == pytest.approx(
        [*start, 5.286, 2.332], abs=1e-3
    )
    # Ours comes from positions, and the known value is the stored velocity.
    derived = reading.tracks("waymo_motion", path).query("automated == 'yes'")["speed"].iloc[0]
    assert derived == pytest.approx(speed, abs=0.15)


@pytest.mark.parametrize(("file", "lanes"), [("motion_data_one_scenario", 199), ("womd_scenario_input", 114)])
def test_lanes(samples, file, lanes):
    (record,) = read_records(samples / f"{file}.tfrecord")
    assert sum(bool(feature.lane) for feature in messages.Scenario.FromString(record.payload).map) == lanes


def test_who_follows_whom(samples):
    tracks = reading.tracks("waymo_motion", samples / "motion_data_one_scenario.tfrecord")
    seconds = tracks.groupby(["vehicle", "leader"]).size() / 10
    assert seconds["1641", "2406"] == 9.1
    assert seconds["1678", "1670"] == pytest.approx(8.4, abs=0.5)


def test_a_perception_frame(samples):
    (recording,) = reading.recordings("waymo_perception", samples / "pvps_data_one_frame.tfrecord")
    rows = recording.rows.set_index("track")
    labels = rows.drop("av")
    assert len(labels) + recording.dropped["road sign"] == 75
    assert labels["kind"].isin(["car", "truck"]).sum() == 37
    label = labels.loc["fk2z6Qs72Aa8DSKI9S60Xw", ["x", "y", "heading", "length"]].tolist()
    assert label == pytest.approx([-25155.719, 42412.043, 0.81371, 4.373], abs=1e-3)
    assert rows.loc["av", "heading"] == pytest.approx(-0.76421, abs=1e-5)
    # 1.46 m ahead of the pose at (-25211.259, 42391.081)
    assert rows.loc["av", ["x", "y"]].tolist() == pytest.approx([-25210.205, 42390.071], abs=0.03)


def test_v2_poses(samples, tmp_path, monkeypatch):
    """No real `lidar_box` file is published with the poses, so an empty one stands in."""
    from followlab.sources.waymo.perception import AV_BOX

    for axis in "xz":
        monkeypatch.setitem(AV_BOX, axis, 0.0)
    write_parquet(motorway(2, lanes=(1,)).query("automated == 'yes'"), tmp_path, SEGMENT)
    shutil.copy(samples / f"{SEGMENT}.parquet", tmp_path / "vehicle_pose")
    rows = reading.rows("waymo_perception", tmp_path).sort_values("time")
    step = rows[["x", "y", "time"]].diff().iloc[1]
    assert (set(rows["scene"]), len(rows)) == ({SEGMENT}, 199)
    assert rows[["x", "y"]].iloc[0].tolist() == pytest.approx([860.595, 15568.675], abs=1e-3)
    assert (step["x"] ** 2 + step["y"] ** 2) ** 0.5 / step["time"] == pytest.approx(1.893, abs=0.002)
