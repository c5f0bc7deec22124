"""SUMO's vehicle types: the kind, size and automation that floating-car data leaves out."""

from collections import ChainMap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from followlab.core.errors import InputError
from followlab.sources.sumo.classes import BUILT_IN_TYPES, CLASSES
from followlab.sources.sumo.options import PART_OF_THE_TRAFFIC, SHARE_RECORDED
from followlab.sources.sumo.xml_files import is_true, stream

TYPE_ROOTS = ("routes", "additional")
AUTOMATED_MODELS = ("ACC", "CACC")

Definition = dict[str, Any]  # what one <vType> states


class VehicleType(NamedTuple):
    kind: str
    length: float
    width: float
    automated: str


def vehicle_types(
    fcd: Path, names: Iterable[str], paths: Iterable[Path], default_model: str = ""
) -> list[VehicleType]:
    """The types that `fcd` names, as the files at `paths` define them.

    A type is automated if its model is ACC or CACC, or it has `<param key="automated" value="yes"/>`.
    """
    defined: dict[str, Definition] = {}
    for path in paths:
        found = _definitions(path)
        if clashes := [name for name in found if defined.get(name, found[name]) != found[name]]:
            raise InputError(
                f"{path} and another file beside it define the vehicle type {clashes[0]} differently. "
                "Put each run in a folder of its own, with its route file."
            )
        defined |= found
    defined = {name: {"vClass": of} for name, of in BUILT_IN_TYPES.items()} | defined
    # TraCI copies a type as type@vehicle.
    originals = (name if name in defined else name.partition("@")[0] for name in names)
    return [_resolve(fcd, name, defined, default_model) for name in originals]


def _definitions(path: Path) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    current: Definition = {}

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal current
        if tag == "vType":
            texts = attributes.keys() & {"vClass", "carFollowModel", "refId"}
            current = {name: attributes[name] for name in texts}
            current |= {name: float(attributes[name]) for name in attributes.keys() & {"length", "width"}}
            found[attributes["id"]] = current
        elif tag.startswith("carFollowing-"):
            current["carFollowModel"] = tag.removeprefix("carFollowing-")
        elif tag != "param":
            current = {}
        elif (key := attributes.get("key")) == "automated":
            current["automated"] = is_true(attributes["value"])
        elif (key == "has.fcd.device" and not is_true(attributes["value"])) or (
            key == SHARE_RECORDED and 0 <= float(attributes["value"]) < 1
        ):
            raise ValueError(
                f"{key} is {attributes['value']}, {PART_OF_THE_TRAFFIC}. Run SUMO again without it"
            )

    stream(path, TYPE_ROOTS, on_element)
    # SUMO reads in order, and takes nothing from a type that it has yet to meet.
    ahead = set(found)
    for name, definition in found.items():
        if definition.get("refId") in ahead:
            del definition["refId"]
        ahead.remove(name)
    return found


def _resolve(fcd: Path, name: str, defined: dict[str, Definition], default_model: str) -> VehicleType:
    chain: dict[str, Definition] = {}
    link: str | None = name
    while link is not None and link not in chain:
        if link not in defined:
            raise InputError(
                f"{fcd} uses the vehicle type {link}{f' through the refId of {name}' if chain else ''}, "
                "whose length the gaps depend on. "
                "Put the route or additional file that defines it as a <vType> in the same folder."
            )
        chain[link] = defined[link]
        link = defined[link].get("refId")
    stated = ChainMap(*chain.values())
    # Only the class of the first ancestor gives default sizes.
    own, first = stated.get("vClass", "passenger"), stated.maps[-1].get("vClass", "passenger")
    if unknown := {own, first} - CLASSES.keys():
        raise InputError(
            f"{fcd} uses the vehicle type {name}, whose vClass {min(unknown)!r} is unknown, and so are its "
            f"kind and size. The classes are {', '.join(sorted(CLASSES))}."
        )
    _, length, width = CLASSES[first]
    automated = stated.get("automated", stated.get("carFollowModel", default_model) in AUTOMATED_MODELS)
    return VehicleType(
        CLASSES[own][0],
        stated.get("length", length),
        stated.get("width", width),
        "yes" if automated else "no",
    )
