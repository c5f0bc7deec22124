"""From a reader's rows to sorted rows, each usable and each there once."""

from collections import Counter

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, codes, filled_within
from followlab.core.errors import InputError
from followlab.tracks.schema import AUTOMATED, KINDS, SPLITS, STYLES

TEXT = (
    *("scene", "track", "driver", "kind", "automated", "lane"),
    *("road", "context", "leader", "split", "style"),
)
NUMBERS = ("time", "x", "y", "z", "length", "width", "heading", "speed", "gap")
VOCABULARY = {"kind": KINDS, "automated": AUTOMATED, "split": SPLITS, "style": STYLES}
SAME_TIME_S = 1e-3
MAX_SPAN_DAYS = 7


def typed(
    rows: pd.DataFrame, text: tuple[str, ...] = TEXT, numbers: tuple[str, ...] = NUMBERS
) -> pd.DataFrame:
    """The columns that we know, as text categories and float64."""
    columns = {name: as_text(rows[name]) for name in text if name in rows}
    for name, allowed in VOCABULARY.items():
        if name in columns and (strange := set(columns[name].categories) - set(allowed)):
            raise InputError(f"{name} is {min(strange)!r}, but must be one of {', '.join(allowed)}.")
    floats = {name: rows[name].to_numpy(np.float64, na_value=np.nan) for name in numbers if name in rows}
    return pd.DataFrame(columns | floats, copy=False)


def clean(rows: pd.DataFrame, ids: list[str], values: list[str]) -> tuple[pd.DataFrame, Counter[str]]:
    """Sort by `ids` and time, without empty or repeated rows. Also returns how many went, by reason."""
    if missing := [name for name in (*ids, "time", *values) if name not in rows]:
        raise InputError(f"There is no column for {', '.join(missing)}.")
    has_id = np.logical_and.reduce([codes(rows[name]) >= 0 for name in ids])
    has_values = np.logical_and.reduce([np.isfinite(rows[name].to_numpy()) for name in ("time", *values)])
    dropped = Counter({"no id": int((~has_id).sum())})
    dropped[f"empty time, {' or '.join(values)}"] = int((has_id & ~has_values).sum())
    if dropped.total():
        rows = rows[has_id & has_values]
    if rows.empty:
        return rows, dropped

    owner = pd.factorize(owner_keys(rows, ids), sort=True)[0]
    time = rows["time"].to_numpy()
    order = _order(owner, time)
    repeat = np.append(False, (np.diff(owner[order]) == 0) & (np.diff(time[order]) < SAME_TIME_S))
    if repeat.any():
        order = _break_ties(rows, order, repeat)
        _refuse_reused_ids(rows, order, repeat, ids, values)
        order = order[~repeat]
    dropped["repeat of an id and time"] = int(repeat.sum())
    rows = rows.take(order).reset_index(drop=True)
    _refuse_long_scenes(rows)
    return rows, dropped


def filled_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Clean rows, in which a track's blank `driver`, `split` or `style` is that of the rows around it."""
    for name in ("driver", "split", "style"):
        if name in rows and rows[name].hasnans:
            track = owner_keys(rows, ["scene", "track"])
            rows = rows.assign(**{name: filled_within(rows[name], track)})
    return rows


def owner_keys(rows: pd.DataFrame, ids: list[str]) -> np.ndarray:
    """One integer for each combination of `ids`, in their order."""
    keys = np.zeros(len(rows), np.int64)
    for name in ids:
        keys = keys * len(rows[name].cat.categories) + codes(rows[name])
    return keys


def group_order(group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A stable sort of groups numbered from 0: the order, and where each group starts in it."""
    narrow = group.astype(np.min_scalar_type(group.max()))  # up to 16 bits, numpy sorts in linear time
    return np.argsort(narrow, kind="stable"), np.append(0, np.cumsum(np.bincount(group)))


def _order(owner: np.ndarray, time: np.ndarray) -> np.ndarray:
    order, starts = group_order(owner)
    backward = np.diff(time[order], append=np.inf) < 0
    backward[starts[1:] - 1] = False
    for track in np.flatnonzero(np.logical_or.reduceat(backward, starts[:-1])):
        own = order[starts[track] : starts[track + 1]]
        own[:] = own[np.argsort(time[own])]
    return order


def _break_ties(rows: pd.DataFrame, order: np.ndarray, repeat: np.ndarray) -> np.ndarray:
    """Order repeats by their contents, so that the file's row order does not choose the one that stays."""
    tied = repeat | np.append(repeat[1:], False)
    contents = rows.take(order[tied]).reset_index(drop=True)
    contents.insert(0, "tie", np.cumsum(~repeat[tied]))
    order[tied] = order[tied][contents.sort_values(list(contents.columns)).index]
    return order


def _refuse_reused_ids(
    rows: pd.DataFrame, order: np.ndarray, repeat: np.ndarray, ids: list[str], values: list[str]
) -> None:
    at = np.flatnonzero(repeat)
    second, first = rows.take(order[at]), rows.take(order[at - 1])
    differs = np.abs(second[values].to_numpy() - first[values].to_numpy()).max(axis=1) > 1
    if differs.sum() > max(10, 0.1 * len(rows)):
        example = second[differs].iloc[0]
        raise InputError(
            f"{differs.sum():,} of {len(rows):,} rows repeat an id and time with another "
            f"{' or '.join(values)} (first: {ids[-1]} {example[ids[-1]]} at {example['time']:.1f} s). "
            "Ids seem to be reused across runs or sites, or times are rounded: each run needs its own scene."
        )


def _refuse_long_scenes(rows: pd.DataFrame) -> None:
    times = rows.groupby("scene")["time"]
    days = (times.max() - times.min()) / 86_400
    if days.max() > MAX_SPAN_DAYS:
        raise InputError(
            f"Scene {days.idxmax()} spans {days.max():,.0f} days, and the limit is {MAX_SPAN_DAYS}. "
            "Check the unit of time, and look for a stray time stamp."
        )
