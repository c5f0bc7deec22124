"""The SUMO scenario behind `demo`: a straight road, its drivers, and a speed sign that makes waves."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
import pandas as pd

APPROACH_M = 200.0  # before the recorded section, for new vehicles to find their gaps
RUN_OUT_M = 80.0  # after it, so that braking for the sign is not recorded
EXIT_M = 100.0  # under the sign
SETTLE_S = 210.0  # before the recording starts, for the queue to fill the road
VEHICLES_PER_LANE_HOUR = 2000  # more than pass the sign


@dataclass(frozen=True)
class Road:
    """A one-way road. The sign at its end swings between two speeds (m/s), in each lane at its own pace."""

    name: str = "freeway"
    lanes: int = 3
    length_m: float = 330.0
    limit: float = 30.0
    sign: tuple[float, float] = (14.0, 30.0)


# How much individuals differ: the standard deviation of the log of each attribute
SPREADS = {"length": 0.05, "width": 0.03, "tau": 0.12, "minGap": 0.12, "accel": 0.12, "decel": 0.12}
# Everyone follows IDM. A human's time gap `tau` also wanders, by the factor exp(wander x smooth noise).
POPULATIONS = pd.DataFrame(
    [
        ("non_aggressive", 0.40, "car", "no", 4.6, 1.8, 1.7, 3.0, 1.0, 1.8, 0.22, 2.0),
        ("aggressive", 0.42, "car", "no", 4.6, 1.8, 0.8, 2.0, 1.8, 2.4, 0.25, 4.0),
        ("av", 0.13, "car", "yes", 4.9, 1.9, 1.3, 2.5, 1.4, 2.0, 0.0, 0.3),
        ("truck", 0.05, "truck", "no", 12.0, 2.4, 1.8, 3.5, 0.8, 1.6, 0.12, 0.3),
    ],
    columns=["population", "share", "kind", "automated", *SPREADS, "wander", "lcSpeedGain"],
)
_ALL_TYPES = {
    "carFollowModel": "IDM",
    "lcKeepRight": 0,
    "lcOvertakeRight": 1,
    "lcCooperative": 0,
    "lcAssertive": 2.5,
    "lcSpeedGainRemainTime": 0,
}


def draw_vehicles(road: Road, duration_s: float, rng: np.random.Generator) -> pd.DataFrame:
    """One row per vehicle, indexed by its id: its population, its own attributes and its departure."""
    count = round(VEHICLES_PER_LANE_HOUR * road.lanes * (SETTLE_S + duration_s) / 3600)
    vehicles = POPULATIONS.sample(count, replace=True, weights="share", random_state=rng)
    vehicles.index = pd.Index(np.arange(1, count + 1).astype(str))
    own = {key: (vehicles[key] * rng.lognormal(0, spread, count)).round(2) for key, spread in SPREADS.items()}
    return vehicles.assign(**own, depart=np.linspace(0, SETTLE_S + duration_s, count).round(1))


def write_scenario(
    folder: Path, road: Road, vehicles: pd.DataFrame, duration_s: float, rng: np.random.Generator
) -> None:
    """Write nodes.xml, edges.xml, routes.xml and sign.xml. The edge `recorded` starts at x = 0."""
    lengths = {"approach": APPROACH_M, "recorded": road.length_m, "run_out": RUN_OUT_M, "exit": EXIT_M}
    nodes, edges, routes, signs = map(Element, ["nodes", "edges", "routes", "additional"])
    for number, x in enumerate(np.cumsum([-APPROACH_M, *lengths.values()])):
        _add(nodes, "node", id=number, x=x, y=0)
    for number, edge in enumerate(lengths):
        _add(
            edges,
            "edge",
            id=edge,
            numLanes=road.lanes,
            speed=road.limit,
            **{"from": number, "to": number + 1},
        )

    _add(routes, "route", id="through", edges=" ".join(lengths))
    for number, (name, vehicle) in enumerate(vehicles.iterrows()):
        _add(routes, "vType", id=name, **_ALL_TYPES, **vehicle[[*SPREADS, "lcSpeedGain"]])
        start = {"depart": vehicle["depart"], "departLane": number % road.lanes, "departSpeed": "avg"}
        _add(routes, "vehicle", id=name, type=name, route="through", **start)

    times = np.arange(0, SETTLE_S + duration_s)
    for lane in range(road.lanes):
        sign = _add(signs, "variableSpeedSign", id=lane, lanes=f"exit_{lane}")
        swing = np.sin(2 * np.pi * (times / rng.uniform(50, 80) + rng.uniform()))
        for time, speed in zip(times, np.interp(swing, [-0.8, 0.2], road.sign), strict=True):
            _add(sign, "step", time=time, speed=round(speed, 2))

    for name, root in {"nodes": nodes, "edges": edges, "routes": routes, "sign": signs}.items():
        ElementTree(root).write(folder / f"{name}.xml")


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})
