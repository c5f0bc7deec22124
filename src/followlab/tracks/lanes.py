"""Telling a lane change from a lane whose id changes along it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.units import RATE

_WINDOW = 2 * RATE  # frames each way in which a lane change must show
_MARGIN = RATE  # frames each way of a change of id that count as part of the manoeuvre
_WITH_IDS, _WITHOUT_IDS = 0.3, 0.7  # lane widths that a vehicle must cross within the window
_NEIGHBOURS = 0.3  # if this share of the moves between two ids are lane changes, the slow ones are too
_ONE_PLACE_M = 5.0


class Lanes(NamedTuple):
    """Each step's lane, in the arrays that the leader search takes."""

    id: np.ndarray  # unique across scenes; -1 where there is none
    neighbours: np.ndarray  # the ids that are known to lie beside each id
    neighbour_starts: np.ndarray  # each id's bounds in `neighbours`
    changes: np.ndarray  # running count of the changes of id that are lane changes
    unsupported: np.ndarray  # running count of those that too little traffic is there to judge
    changing: np.ndarray  # whether the vehicle is changing lane
    flat: bool  # positions are along the road only, so ids alone tell lanes apart


def read_lanes(
    lane: np.ndarray,
    scene: np.ndarray,
    starts: np.ndarray,
    place: np.ndarray,
    across: np.ndarray,
    supported: np.ndarray,
    flat: bool,
) -> Lanes:
    """Judge every change of id by `across`, the vehicle's movement across the road in lane widths."""

    def window(rows: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray]:
        track = np.searchsorted(starts, rows, side="right") - 1
        return np.maximum(rows - frames, starts[track]), np.minimum(rows + frames, starts[track + 1] - 1)

    def moved(rows: np.ndarray) -> np.ndarray:
        before, after = window(rows, _WINDOW)
        return np.abs(across[after] - across[before])

    def running_count(rows: np.ndarray) -> np.ndarray:
        counts = np.arange(len(rows) + 1, dtype=np.int32)
        return np.repeat(counts, np.diff(rows, prepend=0, append=len(lane)))

    lane = np.where(lane < 0, -1, pd.factorize(scene.astype(np.int64) * (int(lane.max()) + 2) + lane)[0])
    new_id = np.append(False, (lane[1:] != lane[:-1]) & (lane[1:] >= 0) & (lane[:-1] >= 0))
    new_id[starts[:-1]] = False
    rows = np.flatnonzero(new_id)
    moves = pd.DataFrame(place[rows], columns=["x", "y"]).assign(crossed=flat | (moved(rows) > _WITH_IDS))
    alike = moves.groupby([lane[rows - 1], lane[rows]])
    # A lane takes a new id at one place; lane changes happen all along it.
    scattered = np.hypot(*alike[["x", "y"]].transform("std").to_numpy().T) > _ONE_PLACE_M
    beside = scattered & (alike["crossed"].transform("mean").to_numpy() > _NEIGHBOURS)
    is_change = moves["crossed"].to_numpy() | beside
    neighbours = _neighbours(lane[rows - 1], lane[rows], beside, lane.max() + 1)

    first, last = window(rows[is_change], _MARGIN)
    changing = running_count(first) > running_count(last + 1)
    without_id = np.flatnonzero(lane < 0)
    changing[without_id] |= moved(without_id) > _WITHOUT_IDS
    unsupported = rows[~is_change & ~supported[rows]]
    return Lanes(
        lane, *neighbours, running_count(rows[is_change]), running_count(unsupported), changing, flat
    )


def _neighbours(
    old: np.ndarray, new: np.ndarray, beside: np.ndarray, ids: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each id, those that vehicles reach from it, or come from, only by changing lane."""
    pairs, beside = np.append(old * ids + new, new * ids + old), np.tile(beside, 2)
    own, other = np.divmod(np.setdiff1d(pairs[beside], pairs[~beside]), max(ids, 1))
    return other, np.searchsorted(own, np.arange(ids + 1))
