"""The roster: one row per selected event, with its driver, split and features."""

import pandas as pd

from followlab.core.columns import as_text, without_unused
from followlab.core.errors import Unsupported
from followlab.events.checks import checked
from followlab.events.repeats import count_once
from followlab.events.schema import select_pairs
from followlab.events.screening import tell_left_out
from followlab.events.splits import assign_splits, name_drivers
from followlab.events.style_features import measure_features
from followlab.tracks.schema import USUAL_SIZE


def make_roster(
    events: pd.DataFrame, pairs: str = "human", split_seed: int = 0, *, check_units: bool = True
) -> pd.DataFrame:
    """The roster of any table of events, after the checks that a pipeline makes."""
    return roster_of(admitted(events, check_units), pairs, split_seed)


def admitted(events: pd.DataFrame, check_units: bool) -> pd.DataFrame:
    """Any table of events, checked, with repeats joined, and with the labels that extraction gives."""
    events, repeats = count_once(checked(events, check_units=check_units))
    tell_left_out(repeats)
    unknown = {"scene": "", "follower": events["event"], "leader_length": USUAL_SIZE["car"][0]}
    unknown |= {"follower_type": "unknown", "leader_type": "unknown"}
    return events.assign(**{name: value for name, value in unknown.items() if name not in events})


def roster_of(events: pd.DataFrame, pairs: str, split_seed: int) -> pd.DataFrame:
    """The checked events of one kind of pair, and the source's `extra` ones that no test driver drove."""
    firsts = events.assign(driver=name_drivers(events)).drop_duplicates("event")
    firsts = firsts.assign(split=firsts.get("split"), own_style=firsts.get("style"))
    selected = select_pairs(firsts, pairs).query("split != 'extra'")
    if selected.empty:
        raise Unsupported(f"All events of pairs={pairs} are marked `extra`, so none is left to test on.")
    selected = selected.assign(split=assign_splits(selected, split_seed))
    extra = firsts.query("split == 'extra'")
    roster = pd.concat([selected, extra[~extra["driver"].isin(selected.query("split == 'test'")["driver"])]])
    roster = roster[["event", "scene", "follower", "driver", "split", "own_style"]].astype("str")
    measures = measure_features(events).assign(duration_s=events.groupby("event")["time"].max())
    return roster.join(measures.rename(index=str), on="event").sort_values("event", ignore_index=True)


def held_out(test: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    """The test drivers' names and vehicles, in repeated recordings too; nothing of their driving."""
    named = pd.concat([test, left_out[left_out["driver"].isin(test["driver"])]])
    return named[["scene", "follower", "driver"]].drop_duplicates(ignore_index=True)


def events_of(events: pd.DataFrame, roster: pd.DataFrame, style: pd.Series) -> pd.DataFrame:
    """The steps of the events that `make_roster` found in a table, with `driver`, `split` and `style`."""
    events = admitted(events, check_units=False)
    return steps_of(events.assign(event=as_text(events["event"])), roster, style)


def steps_of(events: pd.DataFrame, roster: pd.DataFrame, style: pd.Series) -> pd.DataFrame:
    """`events_of`, for events that have been checked."""
    return labelled_steps(events, roster.assign(style=style)[["event", "driver", "split", "style"]])


def labelled_steps(events: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The steps of the events that `labels` has a row for, with its other columns as categories."""
    labels = labels.set_index("event").astype("category")
    # Unused categories would carry the names of test events into the training file.
    steps = without_unused(events[events["event"].isin(labels.index)].reset_index(drop=True))
    names = steps["event"].astype("category").array
    return steps.assign(**labels.loc[names.categories].iloc[names.codes].reset_index(drop=True))
