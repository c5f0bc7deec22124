"""SUMO's floating-car data, with vehicle types from the route files beside it."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.sources.reader import Reader, Unit
from followlab.sources.settings import SourceSettings
from followlab.sources.sumo_types import TYPE_ROOTS, vehicle_types
from followlab.sources.sumo_xml import root_of, stream
from followlab.tracks.schema import Recording

_ROOT = "fcd-export"
_NUMBERS = ("x", "y", "z", "angle", "speed", "leaderGap")
_TEXT = ("id", "type", "lane", "leaderID")


def _read_steps(path: Path) -> tuple[pd.DataFrame, int] | None:
    """The vehicles and walking persons at every step, and the number of passenger rows left out."""
    numbers = {name: array("d") for name in ("time", *_NUMBERS)}
    texts = {name: array("i") for name in _TEXT}
    known: dict[str, dict[str, int]] = {name: defaultdict(count(0).__next__, {"": -1}) for name in _TEXT}
    time, carrier, passengers = np.nan, None, 0

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal time, carrier, passengers
        if tag == "timestep":
            time, carrier = float(attributes["time"]), None
        elif tag in ("vehicle", "person"):
            place = attributes["x"], attributes["y"]
            if tag == "vehicle":
                carrier = place
            elif place == carrier:
                passengers += 1
                return
            else:
                attributes |= {"id": f"person {attributes['id']}", "type": "DEFAULT_PEDTYPE"}
            numbers["time"].append(time)
            for name in _NUMBERS:
                numbers[name].append(float(attributes.get(name, np.nan)))
            for name in _TEXT:
                texts[name].append(known[name][attributes.get(name, "")])

    if stream(path, (_ROOT,), on_element) != _ROOT:
        return None
    columns = {
        name: pd.Categorical.from_codes(np.asarray(texts[name]), list(known[name])[1:]) for name in _TEXT
    }
    return pd.DataFrame(columns | {name: np.asarray(values) for name, values in numbers.items()}), passengers


def read(unit: Unit, source: SourceSettings) -> Iterator[Recording]:
    """One scene per file. SUMO's own leaders and gaps are kept if it wrote them."""
    found = _read_steps(unit.path)
    if found is None or found[0].empty:
        return
    steps, passengers = found
    _refuse_degrees(unit.path, steps)
    rows = steps[["time", "x", "y", "speed", "lane"]].assign(
        scene=constant(unit.name, len(steps)),
        track=steps["id"],
        z=steps["z"].fillna(0),
        heading=np.radians(90 - steps["angle"]),
        **_describe(unit, steps["type"]),
    )
    if steps["leaderID"].notna().any():
        rows["leader"] = steps["leaderID"]
        if steps["leaderGap"].notna().any():
            rows["gap"] = steps["leaderGap"]
    yield Recording(unit.name, rows, {"passenger": passengers}, position="front")


def _describe(unit: Unit, used: pd.Series) -> pd.DataFrame:
    """Kind, size and automation for every row."""
    if used.hasnans:
        raise InputError(f"{unit.path}: the attribute 'type' is missing; add it to --fcd-output.attributes.")
    types = vehicle_types(unit.companions)
    names = [name.partition("@")[0] for name in used.cat.categories]  # TraCI copies a type as type@vehicle
    if missing := [name for name in names if name not in types]:
        raise InputError(
            f"{unit.path} uses the vehicle type {missing[0]}, whose length the gaps depend on. "
            "Put the route or additional file that defines it in the same folder."
        )
    table = pd.DataFrame([types[name] for name in names]).astype(
        {"kind": "category", "automated": "category"}
    )
    return table.take(used.cat.codes).reset_index(drop=True)


def _refuse_degrees(path: Path, steps: pd.DataFrame) -> None:
    moved = steps.groupby("id")[["time", "x", "y"]].diff()
    ratio = (np.hypot(moved["x"], moved["y"]) / (moved["time"] * steps["speed"]))[steps["speed"] > 2].dropna()
    if len(ratio) and ratio.median() < 0.01:
        raise InputError(f"{path}: x and y are not metres. Run SUMO again without --fcd-output.geo.")


def _other_files(path: Path) -> list[Path]:
    """The route and additional files in the same folder, whatever their names."""
    beside = [other for other in sorted(path.parent.iterdir()) if other != path and other.is_file()]
    xml = [other for other in beside if other.name.lower().endswith((".xml", ".xml.gz"))]
    return [other for other in xml if not other.name.startswith(".") and root_of(other) in TYPE_ROOTS]


READER = Reader(
    patterns=("*.xml",),
    read=read,
    how_to_get="Run SUMO with --fcd-output fcd.xml --step-length 0.1, keep the route file beside it, "
    "and pass raw=<folder>.",
    companions=_other_files,
)
