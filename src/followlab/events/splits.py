"""Who counts as one driver, and which drivers train, validate and test."""

import hashlib

import numpy as np
import pandas as pd

from followlab.core.errors import InputError, Unsupported

SHARES = {"train": 0.65, "validation": 0.15, "test": 0.20}
MANY_SCENES = 50  # from here on whole scenes stay together, so neighbours in traffic share a split
FEW_TEST_DRIVERS = 10


def name_drivers(events: pd.DataFrame) -> pd.Series:
    """What splits, folds and resampling keep together: the follower, or among many scenes the scene."""
    scene = events["scene"].astype(str)
    if scene.nunique() >= MANY_SCENES:
        return scene.rename("driver")
    return (scene + "/" + events["follower"].astype(str)).rename("driver")


def assign_splits(events: pd.DataFrame, split_seed: int = 0) -> pd.Series:
    """The split of every row. The source's own `split` wins; the parts that it lacks are drawn by driver."""
    own = events["split"].astype(object) if "split" in events else pd.Series(None, events.index, dtype=object)
    given = set(own.dropna())
    shares = {name: share for name, share in SHARES.items() if name == "train" or name not in given}
    open_rows = own.isna() | (own == "train")
    drivers = events.loc[open_rows, "driver"].astype(str)
    draws = _draws(drivers, f"split {split_seed}")
    if len(draws) < len(shares):
        raise Unsupported(
            f"{len(draws)} driver(s) cannot fill {', '.join(shares)}, because a driver's events stay "
            "together. Add recordings, widen `pairs`, or loosen the `extraction` rules."
        )
    return own.mask(open_rows, drivers.map(_deal(draws, shares))).astype(str).rename("split")


def assign_folds(events: pd.DataFrame, folds: int, split_seed: int = 0) -> pd.Series:
    """A fold number from 0 for every row: drivers stay whole, and folds hold about equally many events."""
    drivers = events["driver"].astype(str)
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


def summarise_splits(roster: pd.DataFrame) -> pd.DataFrame:
    """Drivers, events and minutes of driving in each split, with a note where the test set is too small."""
    summary = roster.groupby("split").agg(drivers=("driver", "nunique"), events=("event", "size"))
    summary["minutes"] = roster.groupby("split")["duration_s"].sum() / 60
    summary = summary.reindex([name for name in (*SHARES, "extra") if name in summary.index]).assign(note="")
    if summary.loc["test", "drivers"] < FEW_TEST_DRIVERS:
        summary.loc["test", "note"] = (
            f"Under {FEW_TEST_DRIVERS} test drivers, so scores are uncertain; cross-validate with `folds=5`."
        )
    return summary.reset_index()


def _draws(drivers: pd.Series, salt: str) -> pd.Series:
    """Each driver's own number in [0, 1), ascending. It ignores other drivers, so added data moves none."""
    draws = {
        driver: int.from_bytes(hashlib.sha256(f"{salt} {driver}".encode()).digest()[:6]) / 2**48
        for driver in drivers.unique()
    }
    return pd.Series(draws, dtype=float).sort_values()


def _deal(draws: pd.Series, shares: dict[str, float]) -> pd.Series:
    """Cut the ascending draws at the shares, then shift the cuts just enough that no part is empty."""
    limits = np.cumsum(list(shares.values()))[:-1] / sum(shares.values())
    cuts = [0]
    for part, cut in enumerate(np.searchsorted(draws, limits)):
        parts_after = len(limits) - part
        cuts.append(int(np.clip(cut, cuts[-1] + 1, len(draws) - parts_after)))
    return pd.Series(np.repeat(list(shares), np.diff([*cuts, len(draws)])), draws.index)
