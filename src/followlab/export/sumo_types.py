"""IDM parameters as SUMO vehicle types."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import pandas as pd

from followlab.core.units import MIN_ACCELERATION

FORMAT = 1
ATTRIBUTES = {
    "acceleration": "accel",
    "deceleration": "decel",
    "desired_speed": "desiredMaxSpeed",
    "standstill_gap": "minGap",
    "headway": "tau",
}
FIXED = {
    "carFollowModel": "IDM",
    "delta": "4",
    "stepping": "0.1",  # the law is integrated at 10 Hz even if SUMO's step is longer
    "emergencyDecel": f"{-MIN_ACCELERATION:g}",
    "collisionMinGapFactor": "0",  # a crash is a gap of 0; IDM may come closer than its standstill gap
    "maxSpeed": "70",  # a hard cap, unlike the desired speed
    "speedFactor": "1",
    "speedDev": "0",
}


def vehicle_type(name: str, parameters: Mapping[str, float], **facts: object) -> Element:
    """One `vType`. Its `facts` become `param` elements, which SUMO keeps and ignores."""
    law = {attribute: f"{parameters[ours]:.6g}" for ours, attribute in ATTRIBUTES.items()}
    element = Element("vType", {"id": name} | law | FIXED)
    for key, value in ({"format": FORMAT} | facts).items():
        SubElement(element, "param", key=f"followlab.{key}", value=str(value))
    return element


def population(name: str, fits: pd.DataFrame) -> Element:
    """A `vTypeDistribution` that draws each row of `fits` equally often."""
    element = Element("vTypeDistribution", id=name)
    for number, fit in enumerate(fits.to_dict("records")):
        element.append(vehicle_type(f"{name}.{number}", fit, rmspe_gap=f"{fit['rmspe_gap']:.4f}"))
    return element


def additional_file(*elements: Element, notice: str = "") -> str:
    """The text of a file for `sumo --additional-files`."""
    root = Element("additional")
    if notice:
        root.append(Comment(f" {re.sub('-(?=-)', '- ', notice)} "))  # two hyphens would end the comment
    root.extend(elements)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"
