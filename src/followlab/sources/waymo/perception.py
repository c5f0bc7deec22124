"""The Waymo Open Perception Dataset: v1 frames in TFRecords, and v2 Parquet. A segment is one scene."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from followlab.core.errors import InputError
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.waymo import LEADER_CAVEAT
from followlab.sources.waymo.messages import messages, parse_records
from followlab.sources.waymo.scenes import Scene, join_scenes, kind_codes, lane_points, road_codes
from followlab.tracks.schema import Recording

SIGN, CYCLIST = 3, 4
# The AV has no label. Its size is that in the Motion set; its pose is the ground under the rear axle, and the
# 1.46 m from there to its centre is an estimate from the mounts of the front and rear lidars.
AV_BOX = {
    "track": "av",
    "type": 1,
    "x": 1.46,
    "y": 0.0,
    "z": 1.165,
    "length": 5.286,
    "width": 2.332,
    "heading": 0.0,
}
_KEYS = {"key.segment_context_name": "segment", "key.frame_timestamp_micros": "micros"}
_POSE_COLUMNS = {**_KEYS, "[VehiclePoseComponent].world_from_vehicle.transform": "matrix"}
_BOX_COLUMNS = {
    **_KEYS,
    "key.laser_object_id": "track",
    "[LiDARBoxComponent].type": "type",
    **{f"[LiDARBoxComponent].box.center.{axis}": axis for axis in "xyz"},
    "[LiDARBoxComponent].box.size.x": "length",
    "[LiDARBoxComponent].box.size.y": "width",
    "[LiDARBoxComponent].box.heading": "heading",
}


@dataclass
class Segment:
    """The AV's pose (16 numbers) by time stamp, boxes in the AV's frame, and the map's lanes if any."""

    poses: dict[int, list[float]] = field(default_factory=dict)
    boxes: list[tuple] = field(default_factory=list)  # the time stamp, then as AV_BOX
    lanes: tuple[np.ndarray, np.ndarray] = field(default_factory=lambda: lane_points([]))

    def to_scene(self, name: str) -> Scene:
        own = [(micros, *AV_BOX.values()) for micros in self.poses]
        boxes = pd.DataFrame(own + self.boxes, columns=["micros", *AV_BOX])
        frame = pd.Index(self.poses).get_indexer(boxes["micros"])
        is_sign = (boxes["type"] == SIGN).to_numpy()
        kept = ~is_sign & (frame >= 0)
        boxes, pose = boxes[kept], np.reshape(list(self.poses.values()), (-1, 4, 4))[frame[kept]]

        local = boxes[["x", "y", "z"]].to_numpy(float)
        world = np.einsum("nij,nj->ni", pose[:, :3, :3], local) + pose[:, :3, 3]
        columns = {key: boxes[key].to_numpy() for key in ("track", "length", "width")}
        columns.update(zip("xyz", world.T, strict=True))
        columns["time"] = (boxes["micros"].to_numpy() - min(self.poses)) / 1e6
        columns["heading"] = boxes["heading"].to_numpy() + np.arctan2(pose[:, 1, 0], pose[:, 0, 0])
        columns["kind"] = kind_codes(boxes["type"].to_numpy(), columns["length"], CYCLIST)
        columns["road"] = road_codes(columns, *self.lanes)
        dropped = {"road sign": int(is_sign.sum()), "no pose at that time": int((~kept & ~is_sign).sum())}
        return Scene(name, columns, boxes.index.to_numpy() < len(own), dropped)


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    segments = _read_tables(file.path, *file.companions) if file.companions else _read_frames(file.path)
    yield join_scenes(file.name, [segment.to_scene(name) for name, segment in segments.items()])


def _read_frames(path: Path) -> dict[str, Segment]:
    segments: dict[str, Segment] = defaultdict(Segment)

    def add(payload: bytes) -> None:
        frame = messages.Frame.FromString(payload)
        if len(frame.pose.matrix) != 16 or not frame.context.name:
            raise InputError("the frame lacks its segment's name, or a pose of 16 numbers.")
        segment = segments[frame.context.name.decode()]
        segment.poses[frame.micros] = list(frame.pose.matrix)
        for label in frame.labels:
            box = label.box
            sizes = box.x, box.y, box.z, box.length, box.width, box.heading
            segment.boxes.append((frame.micros, label.id.decode(), label.type, *sizes))
        if frame.map:
            (points, types), offset = lane_points(frame.map), frame.map_offset
            segment.lanes = points - [offset.x, offset.y, offset.z], types

    list(parse_records(path, {"Frame": add}))
    return segments


def _read_tables(box_path: Path, pose_path: Path) -> dict[str, Segment]:
    poses, boxes = _read_table(pose_path, _POSE_COLUMNS), _read_table(box_path, _BOX_COLUMNS)
    if poses.empty or poses.isna().any(axis=None) or (poses["matrix"].map(np.size) != 16).any():
        raise InputError(f"{pose_path} must hold a pose of 16 numbers for each time stamp.")
    if strangers := set(boxes["segment"]) - set(poses["segment"]):
        raise InputError(
            f"{box_path} has boxes of segment {strangers.pop()}, but {pose_path} has no pose of it."
        )
    return {
        name: Segment(
            dict(zip(own["micros"], own["matrix"].map(np.ndarray.tolist), strict=True)),
            list(boxes.loc[boxes["segment"] == name, ["micros", *AV_BOX]].itertuples(index=False)),
        )
        for name, own in poses.groupby("segment")
    }


def _read_table(path: Path, columns: dict[str, str]) -> pd.DataFrame:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            if missing := [name for name in columns if name not in file.schema_arrow.names]:
                raise InputError(f"{path} has no column {missing[0]}.")
            return file.read(list(columns)).to_pandas(ignore_metadata=True).rename(columns=columns)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is cut or is no Parquet file ({error}). Download it again.") from error


def _companions(path: Path) -> list[Path]:
    """In v2, a segment's poses lie in a folder beside that of its boxes."""
    if path.suffix.lower() != ".parquet":
        return []
    boxes, poses = (
        path.absolute().parent.parent / folder / path.name for folder in ("lidar_box", "vehicle_pose")
    )
    if path.absolute() != boxes or not poses.is_file():
        raise InputError(f"A v2 segment needs both {boxes} and {poses}. Pass raw= the folder above the two.")
    return [poses]


READER = Reader(
    patterns=("*.tfrecord*", "lidar_box/*.parquet"),
    read=read,
    companions=_companions,
    how_to_get="Register at https://waymo.com/open, download v1 segments or v2's `lidar_box` and "
    "`vehicle_pose` folders, and pass raw=<folder>; see docs/waymo.md.",
    leader_caveat=LEADER_CAVEAT,
)
