"""highD: German motorways filmed by drone, as three files per recording."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.cells import keywords, labels, numbers, whole_numbers
from followlab.sources.tabular.table_file import Columns, read_table
from followlab.tracks.schema import Recording

TRACKS: Columns = {
    "track": ("id", whole_numbers),
    "frame": ("frame", whole_numbers),
    "left": ("x", numbers),
    "top": ("y", numbers),
    "length": ("width", numbers),  # the names describe the box in the image
    "width": ("height", numbers),
    "lane": ("laneId", labels),
}
VEHICLES: Columns = {
    "track": ("id", whole_numbers),
    "kind": ("class", keywords({"car": "car", "truck": "truck"})),
}


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One scene per recording, with both carriageways."""
    vehicles_path, recording_path = file.companions
    rate = read_table(recording_path, {"rate": ("frameRate", numbers)})["rate"].iloc[0]
    if not rate > 0:
        raise InputError(f"{recording_path}: frameRate is {rate}; highD's is 25.")
    kinds = read_table(vehicles_path, VEHICLES).dropna().drop_duplicates("track").set_index("track")["kind"]
    rows = read_table(file.path, TRACKS)
    if len(strangers := pd.Index(rows["track"].dropna().unique()).difference(kinds.index)):
        raise InputError(
            f"{vehicles_path} gives no class for vehicle {strangers[0]:.0f} of {file.path.name}. "
            "The file is cut off, or belongs to another recording."
        )
    tracks = rows[["track", "length", "width", "lane"]].assign(
        scene=constant(file.name, len(rows)),
        time=rows["frame"] / rate,
        x=rows["left"] + rows["length"] / 2,
        y=-(rows["top"] + rows["width"] / 2),
        kind=kinds.reindex(rows["track"]).array,
        automated=constant("no", len(rows)),
        road=constant("freeway", len(rows)),
    )
    yield Recording(file.name, tracks, own_ids=True)


def companions(path: Path) -> list[Path]:
    """The vehicle and recording tables that share this file's number."""
    match = re.fullmatch(r"(.*)tracks\.csv(\.gz)?", path.name, re.IGNORECASE)
    if match is None:
        raise InputError(f"{path}: raw= must name a file like 01_tracks.csv, or a folder of them.")
    beside = {other.name.lower().removesuffix(".gz"): other for other in path.parent.iterdir()}
    names = [f"{match[1]}{part}Meta.csv" for part in ("tracks", "recording")]
    if missing := [name for name in names if name.lower() not in beside]:
        raise InputError(f"{path} needs {' and '.join(missing)} in the same folder.")
    return [beside[name.lower()] for name in names]


READER = Reader(
    patterns=("*_tracks.csv",),
    read=read,
    how_to_get="Apply for highD at levelxdata.com, unzip it and pass raw=<folder>; see docs/data.md.",
    companions=companions,
)
