"""The funnel: how much each extraction rule removed, and which one left nothing."""

import numpy as np
import pandas as pd

from followlab.core.errors import Unsupported
from followlab.core.units import RATE
from followlab.events.stretches import Stretches


def funnel_row(
    rule: str, setting: str, left: Stretches, least: int, scene: pd.Series
) -> dict[str, str | float]:
    """What one rule left of one partition, whose rows are in these scenes."""
    steps = left.steps
    return {
        "rule": rule,
        "setting": setting and f"extraction.{setting}",
        "steps_left": int(steps.sum()),
        "long_enough": int((steps >= least).sum()),
        "longest_s": steps.max(initial=0) / RATE,
        "longest_in": f"scene {scene.iloc[left.begin[steps.argmax()]]}" if len(steps) else "",
    }


def finish_funnel(rows: pd.DataFrame) -> pd.DataFrame:
    """Add up the partitions. `long_enough` counts the stretches that would be events if no rule followed."""
    totals = {"setting": "first", "steps_left": "sum", "long_enough": "sum", "longest_s": "max"}
    present = {"roads_present": _all_roads} if "roads_present" in rows else {}
    funnel = rows.groupby("rule", sort=False).agg(totals | present).reset_index()
    funnel["longest_in"] = (
        rows.sort_values("longest_s").groupby("rule")["longest_in"].last()[funnel["rule"]].array
    )
    funnel.insert(2, "steps_removed", -funnel["steps_left"].diff().fillna(0).astype(int))
    return funnel


def _all_roads(lists: pd.Series) -> str:
    return ", ".join(sorted({road for roads in lists.dropna() for road in roads.split(", ") if road}))


def refuse_empty(funnel: pd.DataFrame) -> None:
    """If no event is left, name the first rule after which no stretch was long enough."""
    if funnel["long_enough"].iloc[-1]:
        return
    position = int(np.argmax(funnel["long_enough"].to_numpy() == 0))
    culprit = funnel.iloc[position].fillna("")
    duration = funnel.loc[funnel["setting"] == "extraction.min_duration_s", "rule"].iloc[0]
    if position == 0 and not culprit["steps_left"]:
        raise Unsupported("No event is left: the source has no motor vehicle.")
    if position == 0:
        raise Unsupported(
            f'No event is left: the rule "{duration}" cannot be met, as the longest track lasts '
            f"{culprit['longest_s']:g} s ({culprit['longest_in']}). Use longer recordings, or lower "
            "extraction.min_duration_s."
        )
    found = (
        f'No event is left: the rule "{culprit["rule"]}" removed the last '
        f"{funnel['long_enough'].iloc[position - 1]:,} stretches of {duration}"
    )
    if culprit["setting"] == "extraction.roads":
        roads = culprit["roads_present"]
        known = f"has {roads}" if roads else "does not record the type of road"
        raise Unsupported(f"{found}. This source {known}; change extraction.roads.")
    advice = [f"change {culprit['setting']}"] if culprit["setting"] else []
    if culprit["steps_left"]:
        found += f", and the longest that it left lasts {culprit['longest_s']:g} s"
        advice.append("lower extraction.min_duration_s")
    raise Unsupported(f"{found}." + (f" To get events, {' or '.join(advice)}." if advice else ""))
