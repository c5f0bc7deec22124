"""Tracks written as Waymo's four raw formats.

Each writer takes `track` (an integer), `time` (10 Hz), `x, y` (box centre), `heading, speed, length, width,
kind, automated`, and optionally `z`. The automated track with the most rows becomes the Waymo car; all others
read as human-driven. `lanes` is a list of (lane type, array of x, y, z points).

Perception sees the world from the car, so it holds only the times at which the car is there, and the car
reads with Waymo's own size (5.286 m) under the id `av`. A tf.Example holds the first 9.1 s only.
"""

import struct

import numpy as np
import pandas as pd

from followlab.sources.waymo.messages import SCHEMA, build_messages
from followlab.sources.waymo.tfrecord import masked_checksum

_STATE = ["x", "y", "z", "length", "width", "height", "heading", "velocity_x", "velocity_y"]
_BOX = ["x", "y", "z", "length", "width", "heading"]
# The reader's schema, with the parts that it leaves as bytes spelled out for the protobuf library
full = build_messages(
    SCHEMA
    | {
        "Scenario": SCHEMA["Scenario"] | {2: "repeated Track tracks"},
        "Track": SCHEMA["Track"] | {3: "repeated State states"},
        "State": {n: f"{'double' if n < 5 else 'float'} {name}" for n, name in enumerate(_STATE, 2)}
        | {11: "bool valid"},
        "MapFeature": {3: "Lane lane", 5: "Edge edge"},
        "Lane": SCHEMA["Lane"] | {8: "repeated Point points"},
        "Edge": {2: "repeated Point points"},
    }
)
START_MICROS = 1_550_000_000_000_000
AXLE_TO_CENTRE = np.array([1.46, 0, 1.165])


def write_records(path, payloads):
    with path.open("wb") as file:
        for payload in payloads:
            for part in (struct.pack("<Q", len(payload)), payload):
                file.write(part + struct.pack("<I", masked_checksum(part)))
    return path


def scenario(tracks, name="scene", lanes=()):
    """The Scenario message; `write_scenario` writes a file of one."""
    states, av = _states(tracks, cyclist=3)
    steps = states["step"].max() + 1
    message = full.Scenario(id=name.encode(), timestamps=np.arange(steps) / 10, map=_map(lanes))
    for position, (number, own) in enumerate(states.groupby("track")):
        observed = dict(zip(own["step"], own[_STATE].to_dict("records"), strict=True))
        track = message.tracks.add(id=number, type=own["type"].iloc[0])
        for step in range(steps):
            track.states.add(**observed.get(step, {}), valid=step in observed)
        if number == av:
            message.av_index = position
    return message


def write_scenario(tracks, path, name="scene", lanes=()):
    return write_records(path, [scenario(tracks, name, lanes).SerializeToString()])


def example(tracks, name="scene", lanes=()):
    states, av = _states(tracks, cyclist=3)
    states = states[states["step"] <= 90].assign(valid=1, bbox_yaw=states["heading"])
    states["timestamp_micros"] = states["step"] * 100_000
    types = states.groupby("track")["type"].first()[:128]
    features = {
        "state/id": _pad(types.index.to_numpy(float)),
        "state/type": _pad(types.to_numpy(float)),
        "state/is_sdc": _pad((types.index == av).astype(int)),
        "roadgraph_samples/xyz": np.concatenate([np.full((1, 3), -1.0), *(points for _, points in lanes)]),
        "roadgraph_samples/type": np.array([-1, *(kind for kind, points in lanes for _ in points)]),
    }
    for key in ("x", "y", "z", "length", "width", "bbox_yaw", "valid", "timestamp_micros"):
        grid = np.full((128, 91), 0 if key == "valid" else -1, states[key].dtype)
        grid[types.index.get_indexer(states["track"]), states["step"]] = states[key]
        for when, part in zip(("past", "current", "future"), np.split(grid, [10, 11], axis=1), strict=True):
            features[f"state/{when}/{key}"] = part
    message = full.Example()
    message.features.entries.add(key=b"scenario/id", value={"texts": {"items": [name.encode()]}})
    for key, values in features.items():
        kind = "floats" if values.dtype.kind == "f" else "integers"
        message.features.entries.add(key=key.encode(), value={kind: {"items": values.ravel().tolist()}})
    return message


def write_example(tracks, path, name="scene", lanes=()):
    return write_records(path, [example(tracks, name, lanes).SerializeToString()])


def write_frames(tracks, path, name="scene", lanes=()):
    """Perception v1."""
    poses, boxes = _seen_from_av(tracks)
    frames = {
        micros: full.Frame(context={"name": name.encode()}, micros=micros, pose={"matrix": matrix})
        for micros, matrix in poses.items()
    }
    for box in boxes.to_dict("records"):
        label = {
            "id": str(box["track"]).encode(),
            "type": box["type"],
            "box": {key: box[key] for key in _BOX},
        }
        frames[box["micros"]].labels.add(**label)
    frames[min(frames)].map.extend(_map(lanes))
    return write_records(path, [frame.SerializeToString() for frame in frames.values()])


def write_parquet(tracks, folder, name="scene"):
    """Perception v2; returns the folder."""
    poses, boxes = _seen_from_av(tracks)
    box_columns = {"type": "type", "box.size.x": "length", "box.size.y": "width", "box.heading": "heading"}
    box_columns |= {f"box.center.{axis}": axis for axis in "xyz"}
    components = {
        "vehicle_pose": {
            "key.frame_timestamp_micros": list(poses),
            "[VehiclePoseComponent].world_from_vehicle.transform": list(poses.values()),
        },
        "lidar_box": {
            "key.frame_timestamp_micros": boxes["micros"],
            "key.laser_object_id": boxes["track"].astype(str),
            **{f"[LiDARBoxComponent].{key}": boxes[column] for key, column in box_columns.items()},
        },
    }
    for component, columns in components.items():
        (folder / component).mkdir(parents=True, exist_ok=True)
        table = pd.DataFrame(columns | {"key.segment_context_name": name})
        table.to_parquet(folder / component / f"{name}.parquet", index=False)
    return folder


def _states(tracks, cyclist):
    types = {"pedestrian": 2, "bicycle": cyclist, "sign": 3, "other": 0}
    states = tracks.assign(
        step=((tracks["time"] - tracks["time"].min()) * 10).round().astype(int),
        type=[types.get(kind, 1) for kind in tracks["kind"]],
        z=tracks.get("z", 0.0),
        height=1.6,
        velocity_x=tracks["speed"] * np.cos(tracks["heading"]),
        velocity_y=tracks["speed"] * np.sin(tracks["heading"]),
    )
    return states, tracks.loc[tracks["automated"] == "yes", "track"].mode()[0]


def _map(lanes):
    return [
        full.MapFeature(lane={"type": kind, "points": [{"x": x, "y": y, "z": z} for x, y, z in points]})
        for kind, points in lanes
    ]


def _pad(values):
    return np.pad(values, (0, 128 - len(values)), constant_values=-1)


def _seen_from_av(tracks):
    states, av = _states(tracks, cyclist=4)
    states["micros"] = START_MICROS + states["step"] * 100_000
    own = states[states["track"] == av].set_index("micros").sort_index()
    cos, sin = np.cos(own["heading"]), np.sin(own["heading"])
    pose = np.tile(np.eye(4), (len(own), 1, 1))
    pose[:, :2, :2] = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1)
    pose[:, :3, 3] = own[["x", "y", "z"]].to_numpy() - pose[:, :3, :3] @ AXLE_TO_CENTRE

    boxes = states[(states["track"] != av) & states["micros"].isin(own.index)].copy()
    frame = own.index.get_indexer(boxes["micros"])
    world = boxes[["x", "y", "z"]].assign(one=1.0).to_numpy()
    boxes[["x", "y", "z"]] = (np.linalg.inv(pose)[frame] @ world[:, :, None])[:, :3, 0]
    boxes["heading"] -= own["heading"].to_numpy()[frame]
    return dict(zip(own.index.tolist(), pose.reshape(-1, 16).tolist(), strict=True)), boxes
