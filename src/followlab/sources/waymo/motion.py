"""The Waymo Open Motion Dataset: Scenario and tf.Example records, one scene each."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from followlab.core.errors import InputError
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.waymo import LEADER_CAVEAT
from followlab.sources.waymo.messages import messages, parse_records
from followlab.sources.waymo.scenes import Scene, join_scenes, kind_codes, lane_points, road_codes
from followlab.sources.waymo.wire import decode_repeated
from followlab.tracks.schema import Recording

ROWS_PER_RECORDING = 500_000  # so that memory does not follow the size of a shard
MAX_SCENE_S = 3600  # Waymo's last 9 or 20 s
CYCLIST = 3
_STATES = 3  # the field of a Track that holds them
_STATE_FIELDS = {"x": 2, "y": 3, "z": 4, "length": 5, "width": 6, "heading": 8, "valid": 11}
_EXAMPLE_KEYS = {**{name: name for name in _STATE_FIELDS}, "heading": "bbox_yaw", "time": "timestamp_micros"}


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    scenes: list[Scene] = []
    rows, first = 0, 1
    for scene in parse_records(file.path, {"Scenario": read_scenario, "Example": read_example}):
        if rows >= ROWS_PER_RECORDING:
            yield join_scenes(f"{file.name}/records-{first}", scenes)
            scenes, rows, first = [], 0, first + len(scenes)
        scenes.append(scene)
        rows += len(scene.is_av)
    yield join_scenes(file.name if first == 1 else f"{file.name}/records-{first}", scenes)


def read_scenario(payload: bytes) -> Scene:
    scenario = messages.Scenario.FromString(payload)
    serialised, times = list(scenario.tracks), np.array(scenario.timestamps)
    if not 0 <= scenario.av_index < len(serialised):
        raise InputError(
            f"the AV is at position {scenario.av_index}, but there are {len(serialised)} tracks."
        )
    table, counts = decode_repeated(serialised, _STATES, max(_STATE_FIELDS.values()))
    if (counts != len(times)).any():
        raise InputError(f"a track has {counts[counts != len(times)][0]} states for {len(times)} timestamps.")
    ids, types = np.array([(track.id, track.type) for track in map(messages.Track.FromString, serialised)]).T
    states = {name: table[field].reshape(len(ids), len(times)) for name, field in _STATE_FIELDS.items()}
    states["time"] = np.broadcast_to(times, (len(ids), len(times)))
    is_av = np.arange(len(ids)) == scenario.av_index
    return _scene(scenario.id, ids, types, is_av, states, lane_points(scenario.map))


def read_example(payload: bytes) -> Scene:
    features = {
        entry.key.decode(): entry.value for entry in messages.Example.FromString(payload).features.entries
    }
    if "scenario/id" not in features or not features["scenario/id"].texts.items:
        raise InputError("it has no `scenario/id`, so it is not from the Waymo Open Motion Dataset.")
    ids = _numbers(features, "state/id", -1)
    types, is_av = (_numbers(features, f"state/{key}", len(ids)) for key in ("type", "is_sdc"))
    periods = {"past": 10, "current": 1, "future": 80}
    if "state/future/x" not in features:  # withheld in the testing split
        del periods["future"]
    states = {
        name: np.hstack(
            [_numbers(features, f"state/{when}/{key}", len(ids), steps) for when, steps in periods.items()]
        )
        for name, key in _EXAMPLE_KEYS.items()
    }
    states["time"] /= 1e6
    lane_types = _numbers(features, "roadgraph_samples/type", -1)
    lanes = _numbers(features, "roadgraph_samples/xyz", len(lane_types), 3), lane_types
    return _scene(features["scenario/id"].texts.items[0], ids, types, is_av == 1, states, lanes)


def _numbers(features: dict[str, Any], key: str, *shape: int) -> np.ndarray:
    if key not in features:
        raise InputError(f"it has no `{key}`.")
    values = np.array(features[key].floats.items or features[key].integers.items, float)
    if shape != (-1,) and len(values) != prod(shape):
        raise InputError(f"`{key}` holds {len(values):,} numbers, not {prod(shape):,}.")
    return values.reshape(shape)


def _scene(
    name: bytes,
    ids: np.ndarray,
    types: np.ndarray,
    is_av: np.ndarray,
    states: dict[str, np.ndarray],
    lanes: tuple[np.ndarray, np.ndarray],
) -> Scene:
    """From (tracks, steps) arrays. Only the flag says what was observed: other states can look plausible."""
    if not name:
        raise InputError("the scene has no id.")
    valid = states.pop("valid") == 1
    steps = valid.sum(axis=1)
    columns = {key: values[valid] for key, values in states.items()}
    if valid.any() and np.ptp(columns["time"]) > MAX_SCENE_S:
        raise InputError(
            f"the scene lasts {np.ptp(columns['time']):,.0f} s, and the limit is {MAX_SCENE_S:,} s."
        )
    columns["track"] = np.repeat(ids, steps)
    columns["kind"] = kind_codes(np.repeat(types, steps), columns["length"], CYCLIST)
    columns["road"] = road_codes(columns, *lanes)
    return Scene(name.decode(), columns, np.repeat(is_av, steps), {"not observed": int((~valid).sum())})


READER = Reader(
    patterns=("*.tfrecord*",),
    read=read,
    how_to_get="Register at https://waymo.com/open, download shards of `scenario/training_20s`, "
    "and pass raw=<folder>; see docs/waymo.md.",
    leader_caveat=LEADER_CAVEAT,
)
