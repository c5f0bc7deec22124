"""How far SUMO's vehicles drive, in its own metres, which are not those of the drawing.

A lane has a nominal length, along which `pos` and `speed` count. x and y stretch it over the lane's shape.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from followlab.core.columns import codes
from followlab.core.errors import InputError
from followlab.core.units import DT
from followlab.tracks.resampling import MAX_STEP_S

_TELEPORT_M = 30.0  # beyond twice what the speed explains
_DEGREES = 1e-3  # drawn over nominal length; a metre is about 1e-5 degrees
_TO_SCALE, _ROUGHLY_TO_SCALE = (0.9, 1.1), (0.75, 1.35)
_DOUBT = 6  # standard deviations


class Motion(NamedTuple):
    """The arrays have a value for each row."""

    period_s: float  # between rows
    lag_s: float  # by which a speed is older than the position beside it
    odometer: np.ndarray  # only differences along a trip mean anything
    goes_on: np.ndarray  # whether the vehicle drove from this row to the next; a trip ends where not
    along_lane: np.ndarray  # whether it did so along one lane, as `pos` has it


def measure_motion(path: Path, steps: pd.DataFrame, euler_step_s: float | None) -> Motion:
    """Takes rows by id and time. Refuses a file whose x and y are far from SUMO's metres."""

    def change(values: np.ndarray) -> np.ndarray:
        return np.diff(values, append=values[-1])

    elapsed, gain, advance, dx, dy = (
        change(steps[name].to_numpy()) for name in ("time", "speed", "pos", "x", "y")
    )
    goes_on = (change(codes(steps["id"])) == 0) & (elapsed > 0)
    period_s = float(np.median(elapsed[goes_on])) if goes_on.any() else DT
    if period_s > MAX_STEP_S + 1e-6:
        raise InputError(
            f"{path} records a vehicle every {period_s:g} s, and the limit is {MAX_STEP_S:g} s. "
            "Run SUMO again with a shorter --device.fcd.period or --step-length."
        )
    drawn, by_speed = np.hypot(dx, dy), (steps["speed"].to_numpy() + gain / 2) * elapsed
    goes_on &= (elapsed < 1.5 * period_s) & np.isfinite(drawn)
    in_lane = goes_on & (change(codes(steps["lane"])) == 0)
    # `pos` also jumps at a teleport, and runs backwards in the oncoming lane.
    along_lane = in_lane & steps["lane"].notna().to_numpy() & np.isfinite(advance)
    along_lane &= ~(np.abs(advance - by_speed) > 1 + 2 * period_s**2)
    goes_on &= along_lane | ~(drawn > 2 * by_speed + _TELEPORT_M)
    has_pos = bool(along_lane.any())
    driven = in_lane & goes_on & (steps["kind"] != "pedestrian").to_numpy()
    measured, travel = (along_lane, advance) if has_pos else (driven, drawn)
    nominal = advance if has_pos else by_speed
    _refuse_distortion(path, steps["lane"][measured], drawn[measured], nominal[measured], has_pos)

    lag_s = _lag((travel - by_speed)[measured], gain[measured], euler_step_s, period_s)
    guess = np.where(np.isfinite(by_speed), by_speed + lag_s * gain, drawn)
    travel = np.where(measured, travel, guess)
    if has_pos:
        crossings = np.flatnonzero(goes_on & ~in_lane)
        doubt = _DOUBT * (travel - guess)[measured].std()
        travel[crossings] += _pooled(steps["lane"], crossings, (travel - advance)[crossings], doubt)
    odometer = np.append(0, np.cumsum(np.where(goes_on, travel, 0))[:-1])
    return Motion(period_s, lag_s, odometer, goes_on, along_lane)


def _lag(excess: np.ndarray, gain: np.ndarray, euler_step_s: float | None, period_s: float) -> float:
    """An Euler step is driven at the speed written at its end, so that speed is half a step old.

    It shows as an `excess` of distance over what the mean of two speeds gives, in proportion to their `gain`.
    """
    known = np.isfinite(excess)
    spread = gain[known] @ gain[known]
    seen = excess[known] @ gain[known] / spread if spread else np.nan
    if euler_step_s is None:
        return round(float(np.clip(np.nan_to_num(seen), 0, period_s / 2)), 3)
    step_s = min(euler_step_s, period_s)
    # SUMO turns ballistic, and leaves its header as it is, once a type has an actionStepLength.
    return 0.0 if seen < step_s / 4 or not known.any() else step_s / 2


def _pooled(lane: pd.Series, crossings: np.ndarray, apart: np.ndarray, doubt: float) -> np.ndarray:
    """What to add to each guess at how far `apart` the starts of two lanes are, to meet the usual one.

    Where rows are rarer than steps, speeds give the distance between two rows only to within `doubt`.
    """
    links = [codes(lane)[crossings], codes(lane)[crossings + 1]]
    error = pd.Series(apart).groupby(links).transform("median").to_numpy() - apart
    return np.where(np.abs(error) < doubt, error, 0)


def _refuse_distortion(
    path: Path, lane: pd.Series, drawn: np.ndarray, nominal: np.ndarray, has_pos: bool
) -> None:
    """With `pos` the gaps are right on any lane, but x and y still place the surrounding traffic."""
    lengths = pd.DataFrame({"drawn": drawn, "nominal": nominal}, lane.index)
    lanes = lengths.groupby(lane, dropna=False).sum().query("nominal > 1")
    if lanes.empty:
        return
    if lanes["drawn"].sum() < _DEGREES * lanes["nominal"].sum():
        raise InputError(f"{path}: x and y are not metres. Run SUMO again without --fcd-output.geo.")
    limits, most = (_ROUGHLY_TO_SCALE, 0.5) if has_pos else (_TO_SCALE, 0.1)
    odd = lanes[~(lanes["drawn"] / lanes["nominal"]).between(*limits)].sort_values("nominal")
    if (share := odd["nominal"].sum() / lanes["nominal"].sum()) > most:
        name, (drawn_m, nominal_m) = odd.index[-1], odd.iloc[-1]
        advice = (
            "Build the network with shapes that match its lengths, or without the edges' `length`"
            if has_pos
            else "Add pos and lane to --fcd-output.attributes"
        )
        raise InputError(
            f"{path}: {share:.0%} of the driving is on lanes whose length is not the one they are drawn with"
            f"{'' if pd.isna(name) else f', such as {name}'}: 100 m of driving moves x and y by "
            f"{100 * drawn_m / nominal_m:.0f} m. {advice}, and run SUMO again."
        )
