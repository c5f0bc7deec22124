"""Saved drivers to folders of exported files, each with a table of what it holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from followlab.drivers.store import IDENTITY, describe, load_driver
from followlab.export.extras import require
from followlab.export.notice import notice
from followlab.export.onnx_graphs import OnnxDriver, to_onnx
from followlab.export.sumo_types import additional_file, population, vehicle_type
from followlab.simulation.rollout import simulate

POPULATIONS = {"events": "IDM fitted to each event", "sampled": "IDM fitted to sampled drivers"}
TOLERANCE_M = 0.01
GENTLE_BRAKING = 1.0  # m/s²; below it, SUMO's use of `decel` outside car-following shows


def name_of(facts: Mapping[str, Any]) -> str:
    return "{model}-{group}-seed{seed}".format_map(facts)


@dataclass
class Bundle:
    files: dict[str, bytes | str] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    notices: set[str] = field(default_factory=set)

    def add(self, facts: Mapping[str, Any], files: Mapping[str, bytes | str], **row: Any) -> None:
        self.files |= files
        self.notices.add(notice(facts))  # borrowed drivers may come from several sources
        self.files["NOTICE.txt"] = "\n\n".join(sorted(self.notices)) + "\n"
        self.rows.append({key: facts[key] for key in (*IDENTITY, "trained_on")} | row)


def largest_difference(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    """In gap, between two rollouts of the same events."""
    return float(np.abs(ours["gap"].to_numpy() - theirs["gap"].to_numpy()).max())


def onnx_bundle(saved_drivers: Iterable[bytes], events: pd.DataFrame) -> Bundle:
    """A folder for each driver whose export repeats its rollouts of `events`; a note for any other."""
    require("onnx")
    bundle = Bundle()
    for saved in saved_drivers:
        facts, driver = describe(saved), load_driver(saved)
        name, warmup_s = name_of(facts), facts["warmup_s"]
        try:
            files = to_onnx(driver, warmup_s, name=name, notice=notice(facts))
            repeated = simulate(OnnxDriver(files), events, warmup_s)
        except Exception as error:  # a user's own driver may do anything, and must not cost the others theirs
            difference, problem = np.nan, str(error).partition("\n")[0]
        else:
            difference = largest_difference(simulate(driver, events, warmup_s), repeated)
            problem = f"its graph drives {difference:.2g} m apart; does it branch on a tensor in Python?"
        row = {"holds": "driver", "difference_m": difference}
        if difference <= TOLERANCE_M:
            folder = {f"{name}/{file}": data for file, data in files.items()}
            bundle.add(facts, folder, file=f"{name}/", **row, note="")
        else:
            bundle.add(facts, {}, file="", **row, note=f"not exported: {problem}")
    return bundle


def add_calibrated(bundle: Bundle, facts: Mapping[str, Any]) -> None:
    name, parameters = name_of(facts), facts["arguments"]
    text = additional_file(vehicle_type(name, parameters), notice=notice(facts))
    gentle = parameters["deceleration"] < GENTLE_BRAKING
    note = f"decel is only {parameters['deceleration']:.2g} m/s², and SUMO also plans stops with it"
    file = f"{name}.add.xml"
    bundle.add(facts, {file: text}, file=file, holds="calibrated IDM", types=1, note=note if gentle else "")


def add_population(
    bundle: Bundle, facts: Mapping[str, Any], kind: str, fits: pd.DataFrame, fast_speed: float
) -> None:
    """`kind` is a key of POPULATIONS, and `fast_speed` one that the recorded traffic reaches."""
    name = f"{name_of(facts)}-{kind}"
    file, text = f"{name}.add.xml", additional_file(population(name, fits), notice=notice(facts))
    slow = (fits["desired_speed"] < fast_speed).mean()
    note = f"{slow:.0%} of the `{kind}` types desire under {fast_speed:g} m/s, and will hold up a fast road"
    row = {"holds": POPULATIONS[kind], "types": len(fits), "median_rmspe_gap": fits["rmspe_gap"].median()}
    bundle.add(facts, {file: text}, file=file, **row, note=note if slow else "")
