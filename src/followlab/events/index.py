"""The event index: one row per selected event, with its driver, split and features."""

import pandas as pd

from followlab.core.columns import without_unused
from followlab.core.errors import Unsupported
from followlab.events.schema import select_pairs
from followlab.events.splits import assign_splits, name_drivers
from followlab.events.styles.features import measure_features


def index_events(events: pd.DataFrame, pairs: str, split_seed: int) -> pd.DataFrame:
    """The checked events of one kind of pair, and the source's `extra` ones that no test driver drove."""
    firsts = events.assign(driver=name_drivers(events)).drop_duplicates("event")
    firsts = firsts.assign(split=firsts.get("split"), own_style=firsts.get("style"))
    selected = select_pairs(firsts, pairs).query("split != 'extra'")
    if selected.empty:
        raise Unsupported(f"All events of pairs={pairs} are marked `extra`, so none is left to test on.")
    selected = selected.assign(split=assign_splits(selected, split_seed))
    extra = firsts.query("split == 'extra'")
    event_index = pd.concat(
        [selected, extra[~extra["driver"].isin(selected.query("split == 'test'")["driver"])]]
    )
    event_index = event_index[["event", "scene", "follower", "driver", "split", "own_style"]].astype("str")
    measures = measure_features(events).assign(duration_s=events.groupby("event")["time"].max())
    return event_index.join(measures.rename(index=str), on="event").sort_values("event", ignore_index=True)


def held_out(test: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    """The test drivers' names and vehicles, in repeated recordings too; nothing of their driving."""
    named = pd.concat([test, left_out[left_out["driver"].isin(test["driver"])]])
    return named[["scene", "follower", "driver"]].drop_duplicates(ignore_index=True)


def steps_of(events: pd.DataFrame, event_index: pd.DataFrame, style: pd.Series) -> pd.DataFrame:
    """The steps of the indexed events, with `driver`, `split` and `style`."""
    return labelled_steps(events, event_index.assign(style=style)[["event", "driver", "split", "style"]])


def labelled_steps(events: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The steps of the events that `labels` has a row for, with its other columns as categories."""
    labels = labels.set_index("event").astype("category")
    # Unused categories would carry the names of test events into the training file.
    steps = without_unused(events[events["event"].isin(labels.index)].reset_index(drop=True))
    names = steps["event"].astype("category").array
    return steps.assign(**labels.loc[names.categories].iloc[names.codes].reset_index(drop=True))
