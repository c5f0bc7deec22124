"""From a source's own clock to 10 Hz, with tracks split at holes and jumps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from followlab.core.columns import codes, starts_of
from followlab.core.errors import InputError
from followlab.core.units import DT, RATE
from followlab.tracks.kernels import kernel, read_only

MAX_STEP_S = 2.0
JUMP_M, JUMP_SPEED = 10.0, 150.0  # a step this long and this fast is a new vehicle or a teleport
_STEPS_OF_A_CLOCK = 8  # so many long steps in a row are a slower clock, and not holes
_CLOCK_SLACK = 0.3  # frames by which a track may be extended, since real clocks jitter
_ON_FRAME = 0.005  # frames within which a sample is copied, not interpolated


@dataclass(frozen=True)
class Resampled:
    """Tracks at 10 Hz, and what was done to get them."""

    tracks: pd.DataFrame
    starts: np.ndarray
    step_s: np.ndarray  # each track's time step in the source
    splits: int
    rows_too_short: int


def wrap(angle: np.ndarray) -> np.ndarray:
    """Angles within -pi..pi."""
    return angle - 2 * np.pi * np.round(angle / (2 * np.pi))


def unwrap(angle: np.ndarray) -> np.ndarray:
    """Angles without jumps of a full turn; as numpy's, at a fifth of the time."""
    return angle - 2 * np.pi * np.cumsum(np.round(np.diff(angle, prepend=angle[:1]) / (2 * np.pi)))


def resample(rows: pd.DataFrame, max_hole_s: float) -> Resampled:
    """Interpolate clean rows onto whole frames. `vehicle` keeps the id that a split track had."""
    time = read_only(rows["time"].to_numpy())
    vehicles = starts_of(codes(rows["scene"]), codes(rows["track"]))
    step_s = _native_steps(time, vehicles, rows["scene"])
    new = np.zeros(len(time) + 1, bool)
    new[vehicles] = True
    new[1:-1] |= _breaks(rows, step_s, max_hole_s)
    pieces = np.flatnonzero(new)
    first = np.ceil(time[pieces[:-1]] * RATE - _CLOCK_SLACK).astype(np.int64)
    count = np.floor(time[pieces[1:] - 1] * RATE + _CLOCK_SLACK).astype(np.int64) - first + 1
    usable = (count >= 2) & (np.diff(pieces) >= 2)  # one step has no speed
    begin, end = pieces[:-1][usable], pieces[1:][usable]
    starts = np.append(0, np.cumsum(count[usable]))
    frame = np.arange(starts[-1]) + np.repeat(first[usable] - starts[:-1], count[usable])
    nearest, other, weight = _find_samples(time, begin, end, frame, starts)

    tracks = rows.drop(columns="time")
    if weight.any() or len(nearest) != len(rows):
        tracks = tracks.take(nearest).reset_index(drop=True)
        _interpolate(tracks, rows, nearest, other, weight)
    tracks["frame"], tracks["vehicle"] = frame, tracks["track"]
    tracks["track"] = _piece_names(rows.iloc[begin]).repeat(np.diff(starts))
    slowest = np.maximum.reduceat(np.where(new[:-1], 0, step_s), pieces[:-1])[usable]
    return Resampled(
        tracks, starts, slowest, len(pieces) - len(vehicles), int(np.diff(pieces)[~usable].sum())
    )


def _native_steps(time: np.ndarray, vehicles: np.ndarray, scene: pd.Series) -> np.ndarray:
    """The time step of the clock that led to each row: its scene's, or its vehicle's where that is slower."""
    steps = np.diff(time, prepend=np.nan)
    steps[vehicles[:-1]] = np.nan
    scenes = starts_of(codes(scene))
    known = [own[~np.isnan(own)] for own in np.split(steps, scenes[1:-1])]
    enough = min(_STEPS_OF_A_CLOCK, max(1, *map(len, known)))
    usual = np.array([np.median(own) if len(own) >= enough else np.nan for own in known])
    if (usual > MAX_STEP_S).any():
        slowest = np.nanargmax(usual)
        raise InputError(
            f"A vehicle's rows are {usual[slowest]:g} s apart in scene {scene.iloc[scenes[slowest]]}, and "
            f"the limit is {MAX_STEP_S:g} s. Check the unit of time: it may be milliseconds or frames."
        )
    # A scene with too few steps to tell has the clock of the others.
    step_s = np.repeat(
        np.nan_to_num(usual, nan=np.nan_to_num(pd.Series(usual).median(), nan=DT)), np.diff(scenes)
    )
    slow = (steps > 1.5 * step_s) & (steps <= MAX_STEP_S)
    runs = starts_of(slow)
    for run in np.flatnonzero(slow[runs[:-1]] & (np.diff(runs) >= _STEPS_OF_A_CLOCK)):
        step_s[runs[run] : runs[run + 1]] = np.median(steps[runs[run] : runs[run + 1]])
    return step_s


def _breaks(rows: pd.DataFrame, step_s: np.ndarray, max_hole_s: float) -> np.ndarray:
    """Between each two rows, whether there is a hole or a jump."""
    step, dx, dy = (np.diff(rows[name].to_numpy()) for name in ("time", "x", "y"))
    hole = step > step_s[1:] + np.maximum(max_hole_s, step_s[1:] / 2) + 1e-3
    return hole | (dx * dx + dy * dy > np.maximum(JUMP_SPEED * step, JUMP_M) ** 2)


@kernel
def _find_samples(
    time: np.ndarray, begin: np.ndarray, end: np.ndarray, frame: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each frame, the two source rows around it, and the weight of the further one."""
    nearest, other, weight = np.empty_like(frame), np.empty_like(frame), np.zeros(len(frame))
    for piece in range(len(begin)):
        row = begin[piece]
        for step in range(starts[piece], starts[piece + 1]):
            now = frame[step] / RATE
            while row + 2 < end[piece] and time[row + 1] <= now:
                row += 1
            near, far = (row, row + 1) if now - time[row] <= time[row + 1] - now + 1e-6 else (row + 1, row)
            nearest[step], other[step] = near, far
            if abs(now - time[near]) * RATE > _ON_FRAME:
                weight[step] = (now - time[near]) / (time[far] - time[near])
    return nearest, other, weight


def _interpolate(
    tracks: pd.DataFrame, rows: pd.DataFrame, nearest: np.ndarray, other: np.ndarray, weight: np.ndarray
) -> None:
    between = np.flatnonzero(weight)
    near, far = nearest[between], other[between]
    for name in rows.columns.intersection(["x", "y", "z", "heading", "speed", "gap"]):
        values = rows[name].to_numpy()
        change = values[far] - values[near]
        if name == "heading":
            change = wrap(change)
        if name == "gap" and "leader" in rows:
            leader = codes(rows["leader"])
            change[leader[far] != leader[near]] = 0
        column = tracks[name].to_numpy(copy=True)
        column[between] += weight[between] * np.where(np.isfinite(change), change, 0)
        tracks[name] = column


def _piece_names(firsts: pd.DataFrame) -> pd.Categorical:
    """`12`, `12~2`, ... for the pieces of vehicle 12."""
    ids, number = (
        firsts["track"].cat.categories.tolist(),
        firsts.groupby(["scene", "track"]).cumcount().to_numpy(),
    )
    unique, found = np.unique(np.column_stack([codes(firsts["track"]), number]), axis=0, return_inverse=True)
    names = [ids[code] + (f"~{piece + 1}" if piece else "") for code, piece in unique.tolist()]
    return pd.Categorical.from_codes(found, pd.Index(names, dtype="str"))
