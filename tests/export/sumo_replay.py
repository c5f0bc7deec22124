"""Drives events in SUMO itself, behind their recorded leaders, to set beside our own rollouts."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.units import DT
from followlab.export.sumo_control import UNGUARDED, SumoControl
from followlab.export.sumo_types import additional_file
from followlab.simulation.batch import steps_in
from followlab.simulation.rollout import Follower
from followlab.tracks.schema import STATES

FIRST_POSITION = 10.0
NETWORK = """<net version="1.20">
  <location netOffset="0,0" convBoundary="0,0,1e6,0" origBoundary="0,0,1e6,0" projParameter="!"/>
  <edge id="road" from="start" to="end">
    <lane id="road_0" index="0" speed="100" length="1e6" shape="0,0 1e6,0"/>
  </edge>
  <junction id="start" type="dead_end" x="0" y="0" incLanes="" intLanes="" shape="0,0"/>
  <junction id="end" type="dead_end" x="1e6" y="0" incLanes="road_0" intLanes="" shape="1e6,0"/>
</net>
"""
ROUTES = """<routes>
  <route id="ahead" edges="road"/>
  <vehicle id="leader" route="ahead" depart="0" departPos="1000" insertionChecks="none"/>
  <vehicle id="follower" route="ahead" depart="0" insertionChecks="none"/>
</routes>
"""


@contextmanager
def straight_road(types: str, *options: str) -> Iterator[Any]:
    """A running libsumo with the vehicle `types` loaded, and a `leader` and a `follower` on one lane."""
    import libsumo

    with tempfile.TemporaryDirectory() as folder:
        files = {"net-file": NETWORK, "additional-files": types, "route-files": ROUTES}
        for option, text in files.items():
            Path(folder, f"{option}.xml").write_text(text, encoding="utf-8")
        fixed = f"--step-length {DT} --collision.action none --time-to-teleport -1 -X never --no-warnings"
        libsumo.start(["sumo", *(f"--{o}={Path(folder, o)}.xml" for o in files), *fixed.split(), *options])
        try:
            libsumo.simulationStep()
            yield libsumo
        finally:
            libsumo.close()


def _replay(sumo: Any, event: pd.DataFrame, warmup: int, control: SumoControl | None) -> pd.DataFrame:
    cars = sumo.vehicle
    gaps, speeds, leader_speeds = event[STATES].to_numpy(float).T
    length = cars.getLength("leader")
    cars.setMaxSpeed("leader", 100)
    cars.setSpeedMode("leader", UNGUARDED)
    if control:
        control.take("follower")
    driven = []
    for row in range(len(event)):
        if row <= warmup:
            for name, ahead, speed in (
                ("follower", 0, speeds),
                ("leader", gaps[row] + length, leader_speeds),
            ):
                cars.moveTo(name, "road_0", FIRST_POSITION + ahead)
                cars.setPreviousSpeed(name, speed[row], 0)
        gap = cars.getLanePosition("leader") - length - cars.getLanePosition("follower")
        driven.append((gap, cars.getSpeed("follower")))
        if control:
            control.act()
        cars.setSpeed("leader", leader_speeds[min(row + 1, len(event) - 1)])
        sumo.simulationStep()
    gap, speed = np.transpose(driven)
    return event[["event", "time"]].assign(gap=gap, speed=speed)[warmup:]


def replay_type(
    types: str, type_of: "str | Mapping[str, str]", events: pd.DataFrame, *, ballistic: bool = True
) -> pd.DataFrame:
    """SUMO's own model drives: one vehicle type of the file text `types`, or one for each event."""
    tables = []
    for name, event in events.groupby("event", observed=True):
        with straight_road(types, f"--step-method.ballistic={ballistic}") as sumo:
            sumo.vehicle.setType("follower", type_of if isinstance(type_of, str) else type_of[name])
            sumo.vehicle.setSpeedFactor("follower", 1)
            tables.append(_replay(sumo, event, 0, None))
    return pd.concat(tables, ignore_index=True)


def replay_driver(
    driver: Follower, events: pd.DataFrame, warmup_s: float = 0.0, *, guarded: bool = True
) -> pd.DataFrame:
    """One of our drivers drives through `SumoControl`, after watching the recorded follower."""
    tables = []
    for _, event in events.groupby("event", observed=True):
        with straight_road(additional_file(), "--step-method.ballistic") as sumo:
            control = SumoControl(driver, sumo, warmup_s=warmup_s, guarded=guarded)
            tables.append(
                _replay(sumo, event, steps_in(warmup_s), control).assign(overruled=control.overruled)
            )
    return pd.concat(tables, ignore_index=True)
