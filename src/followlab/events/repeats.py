"""The same driving counts once: overlapping events become one, and so do their drivers."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from followlab.core.columns import as_text, ranges
from followlab.events.digests import EventDigests
from followlab.events.schema import event_starts, regroup
from followlab.events.screening import Screened, left_out
from followlab.events.splits import name_drivers
from followlab.tracks.overlaps import chains, name_order
from followlab.tracks.schema import STATES

REPEAT = "the same driving as another"
PRECEDENCE = {"extra": 1, "train": 2, "validation": 3, "test": 4}  # where a source puts it in two splits


def count_once(events: pd.DataFrame) -> Screened:
    """Events with a `driver` each. An event that shares steps with an earlier one is joined to it."""
    events = events.assign(driver=name_drivers(events))
    starts, states = event_starts(events), events[STATES].to_numpy()
    heads, steps = events.iloc[starts[:-1]].reset_index(drop=True), np.diff(starts)
    precedence = heads.reindex(columns=["split"])["split"].astype(object).map(PRECEDENCE).fillna(0).to_numpy()
    matches = _repeats(EventDigests.of(states.T, starts, heads).matches(), steps, precedence)
    if matches.empty:
        return events, left_out(heads[:0], REPEAT, steps[:0])

    links = matches[["query", "known"]].to_numpy()
    same_as, repeated = np.arange(len(heads)), steps.copy()
    for one, other in (links.T, links.T[::-1]):
        yields = precedence[one] < precedence[other]
        same_as[one[yields]] = other[yields]
    matches = matches[(same_as[links] == links).all(axis=1)]

    # The driver's name first, so that a file's name decides no more than what the events are called.
    rank = name_order(heads["driver"], heads["scene"] if "scene" in heads else heads["event"])
    parts = [[[event, starts[event], starts[event + 1]]] for event in range(len(heads))]
    for chain in chains(states, starts, matches, rank):
        parts[chain.first] = chain.parts
        for event, count in chain.repeated.items():
            same_as[event], repeated[event] = chain.first, count

    gone = same_as != np.arange(len(heads))
    heads["driver"] = _joined_drivers(heads["driver"], links, same_as[gone], rank)
    kept = [own for own, dropped in zip(parts, gone, strict=True) if not dropped]
    _, begin, end = np.concatenate(kept).T
    lengths = np.array([sum(stop - start for _, start, stop in own) for own in kept])
    joined = left_out(heads[gone], REPEAT, repeated[gone], list(heads["event"].astype(str)[same_as[gone]]))
    return regroup(events, heads[~gone], ranges(end - begin, begin), lengths), joined


def _repeats(matches: pd.DataFrame, steps: np.ndarray, precedence: np.ndarray) -> pd.DataFrame:
    """In one tracked scene like driving may be a regular wave, so only a whole copy or a leak is a repeat."""
    one, other = matches["query"], matches["known"]
    whole = (matches["offset"] == 0) & (steps[one] == steps[other]) & (matches["share"] == 1)
    leak = matches["same_follower"] & (precedence[one] != precedence[other])
    return matches[~matches["same_scene"] | (whole & ~matches["same_follower"]) | leak]


def _joined_drivers(
    drivers: pd.Series, links: np.ndarray, firsts: np.ndarray, rank: np.ndarray
) -> pd.Categorical:
    """Drivers of linked events get the name, and so the split, of the one whose events came first."""
    driver, names = pd.factorize(drivers.astype(str))
    graph = coo_array((np.ones(len(links)), driver[links].T), (len(names), len(names)))
    person = connected_components(graph, directed=False)[1]
    votes = np.bincount(driver[firsts], minlength=len(names))
    ordered = driver[np.lexsort((rank, -votes[driver]))]
    chosen = pd.Series(names[ordered]).groupby(person[ordered]).first()
    return as_text(chosen[person[driver]])
