"""A scene that is under `raw=` twice counts once."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from followlab.core.errors import InputError
from tests.sources import reading, waymo_writers, writers
from tests.sources.traffic import motorway

TRAFFIC = motorway(vehicles=3, lanes=(1,), road_m=300)
REPEATS = "rows dropped: repeat of another scene"
NAMES = ("scene", "time", "spacing", "speed", "leader_speed")
PAIRS = {"layout": "pairs", "length_unit": "m", "spacing": "net", "columns": {name: name for name in NAMES}}


def pairs(*scenes):
    time = np.arange(50) / 10
    speeds = [(scene, (10.0005 + scene + np.sin(time)).round(4)) for scene in scenes]
    return pd.concat(
        pd.DataFrame({"scene": scene, "time": time, "spacing": 20.0, "speed": speed, "leader_speed": speed})
        for scene, speed in speeds
    )


def matlab(path):
    cells = [pairs(n)[["spacing", "speed", "time", "leader_speed"]].to_numpy() for n in range(3)]
    savemat(path, {"validationData": np.array([*cells, None], dtype=object)[:-1]})


COPIES = {
    "table": ("pairs.parquet", "pairs (1).parquet", lambda path: pairs(1, 2).to_parquet(path)),
    "tgsim": (
        "i90.csv",
        "Copy of i90.csv",
        lambda path: writers.write_csv(writers.tgsim_table(TRAFFIC), path),
    ),
    "ngsim": ("i80.csv", "i80 - Copy.csv", lambda path: writers.write_ngsim(TRAFFIC, path)),
    "openacc": (
        "run.csv",
        "backup/run.csv",
        lambda p: writers.write_openacc(writers.openacc_table(TRAFFIC), p),
    ),
    "ngsim_events": ("testSet.mat", "old/testSet.mat", matlab),
}


@pytest.mark.parametrize("env", COPIES)
def test_a_copy_changes_no_track_and_is_counted_and_named(tmp_path, caplog, env):
    name, copy, write = COPIES[env]
    table = PAIRS if env == "table" else None
    write(tmp_path / name)
    alone, counts, _ = reading.ingested(env, tmp_path, table)
    (tmp_path / copy).parent.mkdir(exist_ok=True)
    shutil.copy(tmp_path / name, tmp_path / copy)
    tracks, twice, files = reading.ingested(env, tmp_path, table)

    pd.testing.assert_frame_equal(tracks, alone)
    assert len(reading.tracks(env, tmp_path, table)) == len(alone)
    same = ["rows kept", "scenes", "tracks", "steps at 10 Hz", "files read"]
    assert twice[same].tolist() == counts[same].tolist()
    assert twice["rows read"] == 2 * counts["rows read"] and twice[REPEATS] >= counts["rows kept"]
    assert twice.filter(like="dropped").sum() + twice["rows kept"] == twice["rows read"]
    assert files.loc[copy].tolist() == ["repeat", f"the same scenes as {name}", counts["rows read"], 0]
    assert f"{copy} (the same scenes as {name})" in caplog.text


def test_files_of_one_name_count_once_if_alike_and_both_if_not(tmp_path):
    pairs(1).to_csv(tmp_path / "a.csv")
    pairs(1)[::-1].to_csv(tmp_path / "a.csv.gz")
    pairs(2).assign(scene=1).to_parquet(tmp_path / "a.parquet")
    tracks, _, files = reading.ingested("table", tmp_path, PAIRS)
    assert set(tracks["scene"]) == {"a/1", "a.parquet/1"}
    assert files["outcome"].tolist() == ["read", "repeat", "read"]


def test_a_scene_is_known_among_other_scenes_and_under_another_name(tmp_path):
    pairs(1, 2, 3).to_csv(tmp_path / "a.csv")
    pairs(0, 3, 4).replace({"scene": {3: 33}}).to_csv(tmp_path / "b.csv")
    tracks, counts, files = reading.ingested("table", tmp_path, PAIRS)
    assert set(tracks["scene"]) == {"a/1", "a/2", "a/3", "b/0", "b/4"}
    assert counts[["rows read", REPEATS, "rows kept", "scenes"]].tolist() == [300, 50, 250, 5]
    assert files.loc["b.csv", "why"] == "1 of its scenes left out, as repeats of scenes in a.csv"


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("split", ("train", "test")),
        ("style", ("aggressive", "non_aggressive")),
        ("automated", ("yes", "no")),
        ("spacing", (20.0, 20.01)),
    ],
)
def test_scenes_that_differ_in_a_label_or_a_centimetre_are_no_copies(tmp_path, column, values):
    for name, value in zip("ab", values, strict=True):
        pairs(1).assign(**{column: value}).to_csv(tmp_path / f"{name}.csv")
    table = PAIRS | {"columns": PAIRS["columns"] | {column: column}}
    assert set(reading.tracks("table", tmp_path, table)["scene"]) == {"a/1", "b/1"}


def test_a_waymo_scene_in_two_shards_counts_once_and_two_versions_of_it_are_refused(tmp_path):
    traffic = motorway(vehicles=4, lanes=(1,))

    def shard(number, **starts):
        clips = {name: traffic[traffic["time"].between(at, at + 3)] for name, at in starts.items()}
        scenes = [waymo_writers.scenario(clip, name).SerializeToString() for name, clip in clips.items()]
        waymo_writers.write_records(tmp_path / f"training.tfrecord-0000{number}-of-00002", scenes)

    shard(0, a=12, shared=16)
    shard(1, b=20, c=24, shared=16)
    tracks, counts, files = reading.ingested("waymo_motion", tmp_path)
    assert counts["scenes"] == 4 and not tracks.duplicated(["scene", "track", "frame"]).any()
    assert counts[REPEATS] == (tracks["scene"] == "shared").sum()
    assert "training.tfrecord-00000-of-00002" in files["why"].iloc[1]
    shard(1, shared=17)
    with pytest.raises(InputError, match="Scene shared is in both .*00000.* and .*00001.*differ"):
        reading.ingested("waymo_motion", tmp_path)
