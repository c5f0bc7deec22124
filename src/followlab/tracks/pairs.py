"""Ready-made leader-follower pairs, laid out as tracks along a line."""

from collections import Counter

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, codes, constant, filled_within, starts_of
from followlab.core.units import RATE
from followlab.tracks.cleaning import clean, typed
from followlab.tracks.schema import STATES, USUAL_SIZE

_IDS = ["scene", "follower", "leader"]
_SHARED = ("scene", "road", "context", "split", "style")
_TEXT = (*_SHARED, "follower", "leader", "driver", "kind", "leader_kind", "automated", "leader_automated")
_NUMBERS = ("time", "gap", "speed", "leader_speed", "leader_length")
_DEFAULTS = {"follower": "follower", "leader": "leader", "leader_kind": "car", "leader_automated": "unknown"}


def clean_pairs(rows: pd.DataFrame) -> tuple[pd.DataFrame, Counter[str]]:
    """Pair rows in order, without empty or repeated ones."""
    defaults = _DEFAULTS | {"kind": "car", "automated": "unknown"}
    rows = rows.assign(
        **{name: constant(value, len(rows)) for name, value in defaults.items() if name not in rows}
    )
    return clean(typed(rows, _TEXT, _NUMBERS), _IDS, STATES)


def lay_out(pairs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Two tracks for each pair, and the vehicle's id for each track's name.

    A vehicle gets a track in every pair that it is in, since the pairs share no clock or positions.
    """
    starts = starts_of(*(codes(pairs[name]) for name in _IDS))
    sizes, firsts = np.diff(starts), pairs.iloc[starts[:-1]]
    follower, leader = firsts["follower"].astype(str), firsts["leader"].astype(str)
    behind, ahead = follower + " behind " + leader, leader + " ahead of " + follower
    vehicles = dict(zip(behind, follower, strict=True)) | dict(zip(ahead, leader, strict=True))

    pair = np.repeat(np.arange(len(sizes)), sizes)
    time = pairs["time"].to_numpy() - _clock_starts(pairs["time"], pair)[pair]
    driven = np.cumsum(pairs["speed"].to_numpy() * np.maximum(np.diff(time, prepend=0), 0))
    x = driven - np.repeat(driven[starts[:-1]], sizes)
    length = pairs.get("leader_length", pd.Series(np.nan, pairs.index))
    car = USUAL_SIZE["car"][0]
    # A 0 for a lost leader must not pass for a jump, which would hide it from the check of the events.
    ahead_by = filled_within(pairs["gap"].where(pairs["gap"] > 0), pair).fillna(0)
    shared = pairs[[name for name in _SHARED if name in pairs]].assign(time=time, y=0.0, heading=0.0)
    followers = shared.assign(
        track=as_text(behind).repeat(sizes),
        leader=as_text(ahead).repeat(sizes),
        x=x,
        **pairs.filter(["gap", "speed", "kind", "automated", "driver"]),
    )
    leaders = shared.assign(
        track=as_text(ahead).repeat(sizes),
        x=x + ahead_by + (car + length.fillna(car)) / 2,
        length=length,
        speed=pairs["leader_speed"],
        kind=pairs["leader_kind"],
        automated=pairs["leader_automated"],
    )
    return pd.concat([followers, leaders], ignore_index=True), vehicles


def _clock_starts(time: pd.Series, pair: np.ndarray) -> np.ndarray:
    """A pair's first row, if its rows are whole frames apart, so that they are kept as they are.

    Any other is resampled on its file's clock, so that every excerpt of it gives the same frames.
    """
    first = time.groupby(pair).first().to_numpy()
    frames = time.groupby(pair).diff().groupby(pair).median().to_numpy() * RATE
    off_frames = (np.abs(frames - frames.round()) > 0.1) | (frames < 0.5)
    return np.where(off_frames, np.floor(first * RATE + 1e-3) / RATE, first)
