"""SUMO's steps as rows at 10 Hz or more, in which speeds, positions and gaps describe one motion."""

import numpy as np
import pandas as pd

from followlab.core.columns import ranges
from followlab.core.units import DT, RATE
from followlab.sources.sumo.motion import Motion
from followlab.tracks.resampling import wrap

_TICK = 1e-6  # of a frame


def to_frames(
    steps: pd.DataFrame, motion: Motion, leader: np.ndarray | None, gap: np.ndarray | None
) -> pd.DataFrame:
    """`leader` is the row of each step's leader. Positions and gaps go back to the instant of the speeds.

    Between slow steps a vehicle follows the cubic through both positions and speeds. Straight lines would
    not do: a gap drawn straight contradicts speeds that change.
    """
    speed = steps["speed"].to_numpy()
    setback = motion.lag_s * np.nan_to_num(speed)
    odometer = motion.odometer - setback
    row, share, time = _instants(steps["time"].to_numpy(), motion, motion.goes_on & np.isfinite(speed))
    between = np.flatnonzero(share)
    left, part = row[between], share[between]
    nearest = row + (share > 0.5 + _TICK)

    def drive(start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distance from the rows `start`, and the speed, at the instants between steps."""
        first, last = speed[start], speed[start + 1]
        excess = (odometer[start + 1] - odometer[start]) / motion.period_s - (first + last) / 2
        distance = first * part + (last - first) * part**2 / 2 + excess * part**2 * (3 - 2 * part)
        return distance * motion.period_s, first + (last - first) * part + 6 * excess * part * (1 - part)

    driven, now = drive(left)
    columns = {"time": time, "speed": speed[row]}
    columns["speed"][between] = now.clip(0)
    beyond = -setback[row]
    beyond[between] += driven
    columns |= _places(steps, motion, row, share, beyond)

    if leader is not None:
        ahead = leader[nearest]
        if gap is not None:
            offset = gap - (motion.odometer[leader] - motion.odometer)
            start = ahead - (nearest - row)  # the leader's row at the follower's `row`
            ahead[between[(start[between] < 0) | ~motion.goes_on[start[between]]]] = -1
            start[ahead < 0] = 0
            columns["gap"] = np.where(ahead >= 0, offset[nearest] + odometer[start] - odometer[row], np.nan)
            columns["gap"][between] += drive(start[between])[0] - driven
        columns["leader"] = steps["id"].array.take(ahead, allow_fill=True)
    held = steps[["id", "lane", "kind", "length", "width", "automated"]].take(nearest)
    return held.reset_index(drop=True).rename(columns={"id": "track"}).assign(**columns)


def _instants(time: np.ndarray, motion: Motion, goes_on: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each new row: the step at or before it, the share of the way to the next, and its time."""
    if motion.period_s < DT + _TICK:
        return np.arange(len(time)), np.zeros(len(time)), time
    first = np.ceil(time * RATE - _TICK)
    count = np.where(goes_on, np.diff(first, append=0), 1).astype(int)
    row = np.repeat(np.arange(len(time)), count)
    frame = first[row] + ranges(count)
    now = np.where(goes_on[row], frame / RATE, time[row])
    share = (now - time[row]) / motion.period_s
    return row, np.where(share > _TICK, share, 0), now


def _places(
    steps: pd.DataFrame, motion: Motion, row: np.ndarray, share: np.ndarray, beyond: np.ndarray
) -> dict[str, np.ndarray]:
    """Where a vehicle's path is, that many metres `beyond` a row or, if negative, before it."""
    heading, z = np.radians(90 - steps["angle"].to_numpy()), steps["z"].fillna(0).to_numpy()
    place = steps["x"].to_numpy() + 1j * steps["y"].to_numpy()
    length, chord, climb, turn = (
        np.where(motion.goes_on, np.diff(values, append=0), 0)
        for values in (motion.odometer, place, z, heading)
    )
    forward = np.where(np.isfinite(heading), heading, np.angle(chord + np.roll(chord, 1)))
    # The path bows to meet the direction at both ends: a cut corner would look like a lane change.
    leaves, arrives = (np.sin(end - np.angle(chord)) for end in (forward, np.roll(forward, -1)))

    before = (beyond < 0) & motion.goes_on[row - 1]
    row = row - before
    beyond = beyond + before * length[row]
    done = np.divide(beyond, length[row], out=share + before, where=length[row] > 0).clip(0, 1)
    bow = (1 - done) * (leaves[row] * (1 - done) - arrives[row] * done)
    found = place[row] + chord[row] * done * (1 + 1j * bow)
    early = np.flatnonzero(beyond < 0)  # of a trip's first row
    found[early] += beyond[early] * np.exp(1j * forward[row[early]])
    return {
        "x": found.real,
        "y": found.imag,
        "z": z[row] + done * climb[row],
        "heading": heading[row] + done * wrap(turn[row]),
    }
