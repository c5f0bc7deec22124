"""TGSIM: six sets filmed in Chicago and Washington, some with automated vehicles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from followlab.core.columns import constant
from followlab.core.units import RATE
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.cells import keywords, labels, numbers, whole_numbers
from followlab.sources.tabular.table_file import Columns, TableFile, open_table, titles
from followlab.tracks.schema import Recording

TYPE = "type_most_common"
COLUMNS: Columns = {
    "track": ("id", whole_numbers),
    "time": ("time", numbers),
    "x": ("xloc_kf", numbers),
    "y": ("yloc_kf", numbers),
    "lane": ("lane_kf", labels),
    "length": ("length_smoothed", numbers),
    "width": ("width_smoothed", numbers),
}
REQUIRED = [*titles(COLUMNS), TYPE]

# The same number means different road users in the two Washington sets, except that 4 is the AV in both.
FOGGY_BOTTOM_KINDS = ("pedestrian", "bicycle", "bicycle", "car", "car", "motorcycle", "bus", "truck")
I395_KINDS = ("car", "truck", "bus", "car")
CHICAGO_KINDS = {"small-vehicle": "car", "large-vehicle": "truck"}
AV_TYPE = "4"
PLACEHOLDER_ACCELERATION = -20.0


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One recording per run. Each is its own scene and context, because ids repeat across runs."""
    table = open_table(file.path, REQUIRED)
    if table is None:
        return
    own_columns, road = _recognise(table)
    rows = table.read({**COLUMNS, **own_columns, "run": ("run_index", labels)})
    rows["y"] = -rows["y"]  # image coordinates point down
    if road == "surface_street":
        del rows["lane"]  # Foggy Bottom numbers regions, and an intersection's holds several lanes
    if "run" not in rows:
        yield _recording(file.name, rows, road)
        return
    for run, part in rows.groupby("run", observed=True, dropna=False):
        if pd.isna(run):
            part = part.assign(track=np.nan)  # an id means nothing without its run
        yield _recording(f"{file.name}/run-{run}", part.drop(columns="run"), road)


def _recognise(table: TableFile) -> tuple[Columns, str]:
    """The columns and the road type of whichever set this is."""
    if "av" in table or "acc" in table or "run_index" in table:
        marker = "acc" if "acc" in table else "av"
        table.require([marker, "run_index"])
        automated = keywords({"yes": "yes", "no": "no", "true": "yes", "false": "no"})
        return {"kind": (TYPE, keywords(CHICAGO_KINDS)), "automated": (marker, automated)}, "freeway"
    if "speed_kf_x" in table:
        return _by_type_number(FOGGY_BOTTOM_KINDS, first=0), "surface_street"
    table.require(["speed_kf", "acceleration_kf"])  # without them it could be either Washington set
    placeholder = {"raw_speed": ("speed_kf", numbers), "raw_acceleration": ("acceleration_kf", numbers)}
    return {**_by_type_number(I395_KINDS, first=1), **placeholder}, "freeway"


def _by_type_number(kinds: tuple[str, ...], first: int) -> Columns:
    codes = {str(number): kind for number, kind in enumerate(kinds, first)}
    automated = {code: "yes" if code == AV_TYPE else "no" for code in codes}
    return {"kind": (TYPE, keywords(codes)), "automated": (TYPE, keywords(automated))}


def _recording(name: str, rows: pd.DataFrame, road: str) -> Recording:
    dropped = {}
    if "raw_speed" in rows:
        twins = _placeholder_twins(rows)
        rows = rows[~twins].drop(columns=["raw_speed", "raw_acceleration"])
        dropped = {"placeholder beside a real row": int(twins.sum())}
    scene = constant(name, len(rows))
    rows = rows.assign(scene=scene, context=scene, road=constant(road, len(rows)))
    return Recording(name, rows, dropped, own_ids=True)


def _placeholder_twins(rows: pd.DataFrame) -> np.ndarray:
    """I-395 repeats some instants of a vehicle with a made-up row: speed 0, acceleration -20."""
    suspect = ((rows["raw_speed"] == 0) & (rows["raw_acceleration"] == PLACEHOLDER_ACCELERATION)).to_numpy()
    keys = pd.MultiIndex.from_arrays([rows["track"], (rows["time"] * RATE).round()])
    suspect_keys = keys[suspect]
    twins = np.zeros(len(rows), bool)
    twins[suspect] = suspect_keys.isin(keys[~suspect & keys.isin(suspect_keys)])
    return twins


READER = Reader(
    patterns=("*.csv", "*.tsv", "*.parquet"),
    read=read,
    how_to_get="Fetch a set with `followlab download tgsim`, or pass raw=<file or folder>; see docs/data.md.",
)
