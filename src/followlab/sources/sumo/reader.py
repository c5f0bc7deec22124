"""SUMO's floating-car data, with vehicle types from the route files beside it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.core.listing import is_hidden
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.sumo.fcd import read_fcd
from followlab.sources.sumo.frames import to_frames
from followlab.sources.sumo.leaders import lane_leaders, written_leaders
from followlab.sources.sumo.motion import Motion, measure_motion
from followlab.sources.sumo.options import euler_step, refuse_unusable_run
from followlab.sources.sumo.vehicle_types import TYPE_ROOTS, vehicle_types
from followlab.sources.sumo.xml_files import root_of
from followlab.tracks.schema import Recording


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One scene per file."""
    cars = read_fcd(file.path)
    if cars is None:
        return
    refuse_unusable_run(file.path, cars)
    if cars.steps.empty:
        return
    steps = cars.steps.assign(**_describe(file, cars.steps["type"], cars.options))
    motion = measure_motion(file.path, steps, euler_step(file.path, cars.options))
    rows = to_frames(steps, motion, *_leaders(steps, motion))
    rows = rows.assign(scene=constant(file.name, len(rows)))
    dropped = {"passenger": cars.passengers, "between two frames": max(0, len(steps) - len(rows))}
    yield Recording(file.name, rows, dropped, position="front", interpolated=max(0, len(rows) - len(steps)))


def _leaders(steps: pd.DataFrame, motion: Motion) -> tuple[np.ndarray | None, np.ndarray | None]:
    """SUMO's own leaders and gaps, or else those of its lanes. None leaves it to the geometry."""
    if steps["leaderGap"].notna().any() and steps["leaderID"].notna().any():
        return written_leaders(steps), steps["leaderGap"].to_numpy()
    if motion.along_lane.any():
        return lane_leaders(steps, motion)
    return (written_leaders(steps) if steps["leaderID"].notna().any() else None), None


def _describe(file: InputFile, used: pd.Series, options: dict[str, str]) -> pd.DataFrame:
    """Kind, size and automation for every row."""
    if used.hasnans:
        raise InputError(f"{file.path}: the attribute 'type' is missing; add it to --fcd-output.attributes.")
    default_model = options.get("default.carfollowmodel", "")
    types = vehicle_types(file.path, used.cat.categories, file.companions, default_model)
    table = pd.DataFrame(types).astype({"kind": "category", "automated": "category"})
    return table.take(used.cat.codes).reset_index(drop=True)


def _type_files(folder: Path) -> list[Path]:
    """The route and additional files, whatever their names."""
    xml = [path for path in sorted(folder.iterdir()) if path.name.lower().endswith((".xml", ".xml.gz"))]
    return [
        path for path in xml if path.is_file() and not is_hidden(path.name) and root_of(path) in TYPE_ROOTS
    ]


def _misnamed(head: list[str]) -> str:
    """SUMO writes floating-car data as a table too, and much else that is no recording."""
    if "vehicle_x" in head[0]:
        return "holds floating-car data as a table. Let SUMO write it as XML instead"
    if any(line.startswith("<fcd-export") for line in head):
        return "holds floating-car data. End its name with .xml"
    return ""


READER = Reader(
    patterns=("*.xml",),
    read=read,
    how_to_get="Run SUMO with --fcd-output fcd.xml --step-length 0.1, keep the route file beside it, "
    "and pass raw=<folder>.",
    folder_companions=_type_files,
    misnamed=_misnamed,
)
