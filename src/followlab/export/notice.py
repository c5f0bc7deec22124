"""What an exported driver has to say about the data that it learned from."""

from collections.abc import Mapping
from typing import Any

WAYMO = (
    "This model was made using the Waymo Open Dataset, provided by Waymo LLC under the Waymo Dataset "
    "License Agreement for Non-Commercial Use (waymo.com/open/terms). Its use is governed by that "
    "agreement: no commercial use, and no use in a vehicle or a production system. Read the agreement, and "
    "pass it on with this notice, before sharing the model."
)


def notice(facts: Mapping[str, Any]) -> str:
    """From the facts in a driver's own file, so that it holds for a driver borrowed from another source."""
    parts = [f"Trained on: {facts.get('trained_on', 'not recorded')}."]
    parts += [
        f"{name} of the data: {facts[key]}."
        for key, name in (("credit", "Credit"), ("licence", "Licence"))
        if facts.get(key)
    ]
    text = " ".join(parts)
    return f"{text} {WAYMO}" if "waymo" in text.lower() else text
