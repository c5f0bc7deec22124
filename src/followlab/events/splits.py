"""Who counts as one driver, and which drivers train, validate and test."""

import hashlib

import numpy as np
import pandas as pd

from followlab.core.columns import ranges
from followlab.core.errors import InputError, Unsupported
from followlab.core.units import RATE
from followlab.events.schema import event_starts
from followlab.tracks.identity import opening_digests, split_keys

SHARES = {"train": 0.65, "validation": 0.15, "test": 0.20}
FEW_TEST_DRIVERS = 10


def name_drivers(events: pd.DataFrame) -> pd.Series:
    """Each row's `driver`. In a table without one, a follower is named by how its first event begins."""
    if "driver" in events and not events["driver"].hasnans:
        return events["driver"]
    starts = event_starts(events)
    steps, heads = np.diff(starts), events.iloc[starts[:-1]]
    seconds = -(-steps // RATE)
    rows = np.repeat(starts[:-1], seconds) + RATE * ranges(seconds)
    states = [events[name].to_numpy()[rows] for name in ("gap", "speed")]
    heads = heads.assign(digest=opening_digests(states, np.append(0, np.cumsum(seconds))))
    follower = ["scene", "follower"] if "follower" in events and "scene" in events else "event"
    derived = heads.groupby(follower, dropna=False)["digest"].transform("first")
    names = heads["driver"].astype("str").fillna(derived) if "driver" in events else derived
    return pd.Series(pd.Categorical(names).repeat(steps), events.index, name="driver")


def assign_splits(events: pd.DataFrame, split_seed: int = 0) -> pd.Series:
    """The split of every row. The source's own `split` wins; the parts that it lacks are drawn by driver."""
    own = events["split"].astype(object) if "split" in events else pd.Series(None, events.index, dtype=object)
    given = set(own.dropna())
    shares = {name: share for name, share in SHARES.items() if name == "train" or name not in given}
    open_rows = own.isna() | (own == "train")
    drivers = _kept_together(events.loc[open_rows, "driver"], len(shares))
    draws = _draws(drivers, f"split {split_seed}")
    if len(draws) < len(shares):
        raise Unsupported(
            f"{len(draws)} driver(s) cannot fill {', '.join(shares)}, because a driver's events stay "
            "together. Add recordings, widen `pairs`, or loosen the `extraction` rules."
        )
    return own.mask(open_rows, drivers.map(_cut_at_shares(draws, shares))).astype(str).rename("split")


def assign_folds(events: pd.DataFrame, folds: int, split_seed: int = 0) -> pd.Series:
    """A fold number from 0 for every row: drivers stay whole, and folds hold about equally many events."""
    drivers = _kept_together(events["driver"], folds)
    sizes = events["event"].groupby(drivers).nunique()
    if not 2 <= folds <= len(sizes):
        raise InputError(f"`folds` is {folds}, but must lie between 2 and the {len(sizes)} drivers at hand.")
    shuffled = sizes[_draws(drivers, f"folds {split_seed}").index]
    loads = np.zeros(folds, dtype=int)
    fold_of = {}
    for driver, size in shuffled.sort_values(ascending=False, kind="stable").items():
        fold_of[driver] = int(loads.argmin())
        loads[fold_of[driver]] += size
    return drivers.map(fold_of).astype(int).rename("fold")


def summarise_splits(event_index: pd.DataFrame) -> pd.DataFrame:
    """Drivers, events and minutes of driving in each split, with a note where the test set is too small."""
    summary = event_index.groupby("split").agg(drivers=("driver", "nunique"), events=("event", "size"))
    summary["minutes"] = event_index.groupby("split")["duration_s"].sum() / 60
    summary = summary.reindex([name for name in (*SHARES, "extra") if name in summary.index]).assign(note="")
    if summary.loc["test", "drivers"] < FEW_TEST_DRIVERS:
        summary.loc["test", "note"] = (
            f"Under {FEW_TEST_DRIVERS} test drivers, so scores are uncertain; cross-validate with `folds=5`."
        )
    return summary.reset_index()


def _kept_together(drivers: pd.Series, parts: int) -> pd.Series:
    """Each row's key. Ids that are the same in every file, such as a logger's own, tell no one apart."""
    keys = split_keys(drivers)
    return keys if keys.nunique() >= parts else drivers.astype(str)


def _draws(drivers: pd.Series, salt: str) -> pd.Series:
    """Each driver's own number in [0, 1), ascending. It ignores other drivers, so added data moves none."""
    draws = {
        driver: int.from_bytes(hashlib.sha256(f"{salt} {driver}".encode()).digest()[:6]) / 2**48
        for driver in drivers.unique()
    }
    return pd.Series(draws, dtype=float).sort_values()


def _cut_at_shares(draws: pd.Series, shares: dict[str, float]) -> pd.Series:
    """Cut the ascending draws at the shares, then shift the cuts just enough that no part is empty."""
    limits = np.cumsum(list(shares.values()))[:-1] / sum(shares.values())
    cuts = [0]
    for part, cut in enumerate(np.searchsorted(draws, limits)):
        parts_after = len(limits) - part
        cuts.append(int(np.clip(cut, cuts[-1] + 1, len(draws) - parts_after)))
    return pd.Series(np.repeat(list(shares), np.diff([*cuts, len(draws)])), draws.index)
