"""Leaders and gaps along SUMO's lanes and in its own metres, without the network file.

Where a lane leads, and how long it is, shows in the way that the follower goes on to drive.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.columns import codes, starts_of
from followlab.sources.sumo.motion import Motion
from followlab.tracks.kernels import inlined, kernel, read_only
from followlab.tracks.schema import MOTOR_VEHICLES
from followlab.tracks.settings import TrackSettings

RANGE_M = TrackSettings().leader_range_m
_SLACK_M = 2.0
_REJOIN_LANES, _REJOIN_M = 4, 100.0  # within which a leader must be on its follower's route again


class _Rows(NamedTuple):
    odometer: np.ndarray
    pos: np.ndarray
    visit: np.ndarray
    moment: np.ndarray  # plus a lane, it names a queue
    standing: np.ndarray  # steps for which the vehicle will stand still


class _Visits(NamedTuple):
    """Each unbroken stay of a vehicle on a lane. A run is the part of a trip between two lane changes."""

    lane: np.ndarray
    edge: np.ndarray
    origin: np.ndarray  # the odometer at the lane's start
    run_end: np.ndarray  # the last row
    trip_end: np.ndarray


class _Queues(NamedTuple):
    """The rows in order of moment, lane and position."""

    row: np.ndarray
    name: np.ndarray
    rank: np.ndarray  # each row's place in this order


def written_leaders(steps: pd.DataFrame) -> np.ndarray:
    """The row of the leader that SUMO names; -1 if it names none, or that vehicle is not recorded."""
    moment = pd.factorize(steps["time"], sort=True)[0]
    leader = steps["leaderID"].cat.set_categories(steps["id"].cat.categories)
    own, wanted = (codes(ids).astype(np.int64) * len(steps) + moment for ids in (steps["id"], leader))
    found = np.minimum(np.searchsorted(own, wanted), len(steps) - 1)
    return np.where(own[found] == wanted, found, -1)


def lane_leaders(steps: pd.DataFrame, motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    """The row of the motor vehicle next ahead, or -1, and the gap to it."""
    lane, pos = codes(steps["lane"]).astype(np.int64), steps["pos"].to_numpy()
    starts = np.flatnonzero(np.append(True, ~motion.along_lane))
    visit = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    moment = pd.factorize(steps["time"])[0] * (lane.max() + 2)
    stands = steps["speed"].to_numpy() == 0
    spells = starts_of(visit, stands)
    standing = stands * (np.repeat(spells[1:] - 1, np.diff(spells)) - np.arange(len(steps)))
    order = np.lexsort((pos, moment + lane))
    length, motor = steps["length"].to_numpy(), steps["kind"].isin(MOTOR_VEHICLES).to_numpy()

    leader, headway = np.full(len(steps), -1), np.full(len(steps), np.inf)
    _search(
        _Rows(*map(read_only, (motion.odometer, pos, visit, moment, standing))),
        _visits(steps, motion, starts),
        _Queues(order, (moment + lane)[order], np.argsort(order)),
        RANGE_M + length.max(),
        leader,
        headway,
    )
    gap = headway - length[leader]
    return np.where(motor & motor[leader] & (gap <= RANGE_M), leader, -1), gap


def _visits(steps: pd.DataFrame, motion: Motion, starts: np.ndarray) -> _Visits:
    first, last = starts[:-1], starts[1:] - 1
    lane = codes(steps["lane"])[first].astype(np.int64)
    edge = pd.factorize(steps["lane"].cat.categories.str.replace(r"_\d+$", "", regex=True))[0][lane]
    origin = motion.odometer[first] - steps["pos"].to_numpy()[first]
    goes_on = motion.goes_on[last]
    # A vehicle that keeps its lane enters the next edge at its start.
    enters = (edge[1:] != edge[:-1]) & (origin[1:] > motion.odometer[last[:-1]] - _SLACK_M)
    ends = (last[~goes_on | ~np.append(enters, False)], last[~goes_on])
    return _Visits(lane, edge, origin, *(rows[np.searchsorted(rows, last)] for rows in ends))


@inlined
def _is_parked(rows: _Rows, visits: _Visits, row: int, other: int, headway: float) -> bool:
    """A parked vehicle keeps its lane in the file, but is driven past."""
    later = min(row + rows.standing[other], visits.run_end[rows.visit[row]])
    return rows.odometer[later] - rows.odometer[row] > headway


@inlined
def _first_in_queue(queues: _Queues, name: int) -> int:
    low, high = 0, len(queues.name)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if queues.name[middle] < name else (low, middle)
    return low


@inlined
def _nearest(rows: _Rows, visits: _Visits, queues: _Queues, row: int, reach: float) -> tuple[int, float]:
    """The next vehicle on the lanes of this run, and the distance from front to front."""
    own = rows.visit[row]
    for visit in range(own, rows.visit[visits.run_end[own]] + 1):
        start, name = visits.origin[visit] - rows.odometer[row], rows.moment[row] + visits.lane[visit]
        if start > reach:
            break
        place = queues.rank[row] + 1 if visit == own else _first_in_queue(queues, name)
        while place < len(queues.name) and queues.name[place] == name:
            other = queues.row[place]
            headway = start + rows.pos[other]
            if other != row and not _is_parked(rows, visits, row, other, headway):
                return other, headway
            place += 1
    return -1, np.inf


@inlined
def _stays_ahead(rows: _Rows, visits: _Visits, row: int, other: int, headway: float) -> bool:
    """Whether the leader of the last step has neither turned off nor gone on in another lane."""
    own, its = rows.visit[row], rows.visit[other]
    for theirs in range(its, min(its + _REJOIN_LANES, rows.visit[visits.trip_end[its]] + 1)):
        for ours in range(own, rows.visit[visits.trip_end[own]] + 1):
            if visits.origin[ours] - rows.odometer[row] > headway + _REJOIN_M:
                break
            if visits.edge[ours] == visits.edge[theirs]:
                kept = visits.run_end[ours] == visits.run_end[own]
                kept &= visits.run_end[theirs] == visits.run_end[its]
                return visits.lane[ours] == visits.lane[theirs] or not kept
    return rows.odometer[visits.trip_end[own]] - rows.odometer[row] < headway


@kernel
def _search(
    rows: _Rows, visits: _Visits, queues: _Queues, reach: float, leader: np.ndarray, headway: np.ndarray
) -> None:
    for row in range(len(leader)):
        if visits.lane[rows.visit[row]] < 0:
            continue
        leader[row], headway[row] = _nearest(rows, visits, queues, row, reach)
        # A short lane may lie between two rows of the follower, so its leader is followed onto any lane.
        before = leader[row - 1] if row and visits.run_end[rows.visit[row - 1]] >= row else -1
        if before >= 0 and visits.run_end[rows.visit[before]] > before and before + 1 != leader[row]:
            other = before + 1
            apart = headway[row - 1] + rows.odometer[other] - rows.odometer[before]
            apart -= rows.odometer[row] - rows.odometer[row - 1]
            if 0 < apart < min(headway[row], reach) and _stays_ahead(rows, visits, row, other, apart):
                leader[row], headway[row] = other, apart
