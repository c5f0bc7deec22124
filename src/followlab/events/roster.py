"""The event index of a table that comes from Python."""

import pandas as pd

from followlab.events.checks import checked
from followlab.events.index import index_events
from followlab.events.repeats import count_once
from followlab.events.screening import tell_left_out
from followlab.tracks.schema import USUAL_SIZE


def make_roster(
    events: pd.DataFrame, pairs: str = "human", split_seed: int = 0, *, check_units: bool = True
) -> pd.DataFrame:
    """The event index of any table of events, after the checks that a pipeline makes."""
    return index_events(prepare_events(events, check_units), pairs, split_seed)


def prepare_events(events: pd.DataFrame, check_units: bool) -> pd.DataFrame:
    """Any table of events, checked, with repeats joined, and with the labels that extraction gives."""
    events, repeats = count_once(checked(events, check_units=check_units))
    tell_left_out(repeats)
    unknown = {"scene": "", "follower": events["event"], "leader_length": USUAL_SIZE["car"][0]}
    unknown |= {"follower_type": "unknown", "leader_type": "unknown"}
    return events.assign(**{name: value for name, value in unknown.items() if name not in events})
