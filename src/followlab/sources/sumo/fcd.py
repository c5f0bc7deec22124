"""A floating-car file as SUMO wrote it: its rows, and the options of the run."""

import re
from array import array
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.sources.sumo.xml_files import seconds, stream

_ROOT = "fcd-export"
_NUMBERS = ("x", "y", "z", "angle", "speed", "pos", "leaderGap")
_TEXT = ("id", "type", "lane", "edge", "leaderID")
_OPTION = re.compile(r"""<([\w.-]+)\s+value=["']([^"'<]*)""")


class FloatingCars(NamedTuple):
    steps: pd.DataFrame  # vehicles and walking persons, by id and then time
    passengers: int  # rows left out
    options: dict[str, str]  # those that the run set; empty if the file has no header


def read_fcd(path: Path) -> FloatingCars | None:
    """None if this is another of SUMO's files."""
    numbers = {name: array("d") for name in ("time", *_NUMBERS)}
    texts = {name: array("i") for name in _TEXT}
    known: dict[str, dict[str, int]] = {name: defaultdict(count(0).__next__, {"": -1}) for name in _TEXT}
    options: dict[str, str] = {}
    time, carrier, passengers = np.nan, None, 0

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal time, carrier, passengers
        if tag == "timestep":
            time, carrier = seconds(attributes["time"]), None
        elif tag in ("vehicle", "person"):
            place = attributes["x"], attributes["y"]
            if tag == "vehicle":
                carrier = place
            elif place == carrier:
                passengers += 1
                return
            else:
                attributes |= {"id": f"person {attributes['id']}", "type": "DEFAULT_PEDTYPE", "edge": ""}
            numbers["time"].append(time)
            for name in _NUMBERS:
                numbers[name].append(float(attributes.get(name, np.nan)))
            for name in _TEXT:
                texts[name].append(known[name][attributes.get(name, "")])
        elif "value" in attributes:  # --write-metadata moves the header out of its comment
            options[tag] = attributes["value"]

    if stream(path, (_ROOT,), on_element, lambda text: options.update(_OPTION.findall(text))) != _ROOT:
        return None
    order = np.lexsort((numbers["time"], texts["id"]))
    columns = {
        name: pd.Categorical.from_codes(np.asarray(texts[name])[order], list(known[name])[1:])
        for name in _TEXT
    }
    floats = {name: np.asarray(numbers.pop(name))[order] for name in list(numbers)}
    return FloatingCars(pd.DataFrame(columns | floats, copy=False), passengers, options)
