"""SUMO's vehicle types: the kind, size and automation that floating-car data leaves out."""

from pathlib import Path
from typing import NamedTuple

from followlab.core.errors import InputError
from followlab.sources.sumo_xml import stream

TYPE_ROOTS = ("routes", "additional")


class VehicleType(NamedTuple):
    kind: str
    length: float
    width: float
    automated: str = "no"


# SUMO's default sizes by vClass. A class that is not listed has a passenger car's.
CLASSES = {
    "passenger": VehicleType("car", 5.0, 1.8),
    "emergency": VehicleType("car", 6.5, 2.16),
    "delivery": VehicleType("truck", 6.5, 2.16),
    "truck": VehicleType("truck", 7.1, 2.4),
    "trailer": VehicleType("truck", 16.5, 2.55),
    "bus": VehicleType("bus", 12.0, 2.5),
    "coach": VehicleType("bus", 14.0, 2.6),
    "motorcycle": VehicleType("motorcycle", 2.2, 0.9),
    "moped": VehicleType("motorcycle", 2.1, 0.78),
    "bicycle": VehicleType("bicycle", 1.6, 0.65),
    "scooter": VehicleType("bicycle", 1.2, 0.5),
    "pedestrian": VehicleType("pedestrian", 0.215, 0.478),
    "tram": VehicleType("other", 22.0, 2.4),
    "rail_urban": VehicleType("other", 109.5, 3.0),
    "rail": VehicleType("other", 135.0, 2.84),
}
_BUILT_IN = {
    "DEFAULT_VEHTYPE": CLASSES["passenger"],
    "DEFAULT_TAXITYPE": CLASSES["passenger"],
    "DEFAULT_BIKETYPE": CLASSES["bicycle"],
    "DEFAULT_PEDTYPE": CLASSES["pedestrian"],
}


def vehicle_types(paths: tuple[Path, ...]) -> dict[str, VehicleType]:
    """A type is automated if its model is ACC or CACC, or it has `<param key="automated" value="yes"/>`."""
    types: dict[str, VehicleType] = {}
    found: dict[str, VehicleType] = {}
    current = None

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal current
        if tag == "vType":
            current, usual = attributes["id"], CLASSES.get(attributes.get("vClass", ""), CLASSES["passenger"])
            length, width = (
                float(attributes.get(size, getattr(usual, size))) for size in ("length", "width")
            )
            found[current] = usual._replace(length=length, width=width)
        elif tag != "param" and not tag.startswith("carFollowing-"):
            current = None
        if current and attributes.get("carFollowModel", tag.removeprefix("carFollowing-")) in ("ACC", "CACC"):
            found[current] = found[current]._replace(automated="yes")
        if current and attributes.get("key") == "automated":
            marked = attributes["value"].lower() in ("yes", "true", "1")
            found[current] = found[current]._replace(automated="yes" if marked else "no")

    for path in paths:
        found.clear()
        stream(path, TYPE_ROOTS, on_element)
        if clashes := [name for name in found if types.get(name, found[name]) != found[name]]:
            raise InputError(
                f"{path} and another file beside it define the vehicle type {clashes[0]} differently. "
                "Put each run in a folder of its own, with its route file."
            )
        types |= found
    return _BUILT_IN | types
