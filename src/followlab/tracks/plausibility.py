"""Checks that a recording's numbers could have come from road vehicles in metres and seconds."""

import numpy as np

from followlab.core.errors import InputError
from followlab.core.units import DT, MAX_ACCELERATION, MIN_ACCELERATION, RATE

_AGREEMENT = (0.7, 1.4)  # of two measures of one speed; mph taken for ft/s is out by 1.47
_WIDEST_M, _LONGEST_CAR_M, _SHORTEST_CAR_M = 3.5, 9.0, 2.2  # medians
_GAP_LAG, _GREATEST_GAP_RATIO = 4 * RATE, 1.25
_CHANGE_M, _ENOUGH_CHANGES = 0.5, 20  # a change of gap within the lag; steps that have one
_FASTEST = 60.0  # m/s, exceeded by a tenth of all steps
_GREATEST_GAIN = 7.0  # m/s in 2 s, exceeded by a hundredth of all steps
_ENOUGH_STEPS = 600  # fewer could be one honest sprint
_MOVING, _ENOUGH_MOVING = 3.0, 100  # m/s, above the jitter of a standstill; steps


def count_implausible(acceleration: np.ndarray) -> int:
    """Steps whose acceleration no vehicle reaches."""
    return int(((acceleration < MIN_ACCELERATION) | (acceleration > MAX_ACCELERATION)).sum())


def check_sizes(length: np.ndarray, width: np.ndarray, is_car: np.ndarray) -> None:
    """Refuse cars whose size suggests a wrong unit. Takes one value a track; NaN where there is none."""
    length, width = (size[is_car & np.isfinite(size)] for size in (length, width))
    if len(width) and np.median(width) > _WIDEST_M:
        _refuse(f"The median car is {np.median(width):.1f} m wide.")
    if len(length) and not len(width) and np.median(length) > _LONGEST_CAR_M:
        _refuse(f"The median car is {np.median(length):.1f} m long (if these are trucks, mark them so).")
    if len(length) and np.median(length) < _SHORTEST_CAR_M:
        _refuse(f"The median car is {np.median(length):.1f} m long.", "metres read as feet")


def check_top_speed(speed: np.ndarray) -> None:
    """Refuse speeds that suggest feet, km/h or a wrong clock."""
    if (speed > _FASTEST).mean() > 0.1:
        _refuse(f"A tenth of all speeds are over {np.quantile(speed, 0.9):.0f} m/s.")


def check_speeds(speed: np.ndarray, starts: np.ndarray) -> None:
    """Refuse speeds, or gains in speed, that suggest feet, km/h or a wrong clock."""
    check_top_speed(speed)
    gain = _changes(speed, starts, 2 * RATE)
    if len(gain) < _ENOUGH_STEPS or (share := (gain > _GREATEST_GAIN).mean()) <= 0.01:
        return
    # A wrong unit shows often or in many tracks; otherwise it is a sprint or an error of tracking.
    track = np.repeat(np.arange(len(starts) - 1), np.maximum(np.diff(starts) - 2 * RATE, 0))
    if share > 0.1 or len(np.unique(track[gain > _GREATEST_GAIN])) >= max(3, len(np.unique(track)) / 5):
        _refuse(f"Vehicles often accelerate at over {np.quantile(gain, 0.99) / 2:.1f} m/s² for 2 s.")


def check_given_speeds(given: np.ndarray, derived: np.ndarray) -> None:
    """Refuse a source's own speeds if its positions change at another rate."""
    moving = (derived > _MOVING) & np.isfinite(given)
    if moving.sum() >= _ENOUGH_MOVING:
        ratio = np.median(given[moving] / derived[moving])
        if not _AGREEMENT[0] < ratio < _AGREEMENT[1]:
            _refuse(f"The speeds are {ratio:.3g} times what the positions imply.")


def implied_gaps(speed: np.ndarray, leader_speed: np.ndarray) -> np.ndarray:
    """The gap that the speeds imply by the trapezoid rule, but for a constant in each series."""
    opening = np.nan_to_num(leader_speed - speed)
    return (np.cumsum(opening) - opening / 2) * DT


def check_gap_rates(gap: np.ndarray, speed: np.ndarray, leader_speed: np.ndarray, starts: np.ndarray) -> None:
    """Refuse gaps that change faster or slower than the leader's speed less the follower's."""
    seen = _changes(np.where(gap > 0, gap, np.nan), starts, _GAP_LAG)
    implied = _changes(implied_gaps(speed, leader_speed), starts, _GAP_LAG)
    seen, implied = seen[np.isfinite(seen)], implied[np.isfinite(seen)]
    # Noise draws either ratio towards 0, so only a wrong description can make one large or negative.
    faster, slower = _median_ratio(seen, implied), _median_ratio(implied, seen)
    swapped = max(faster, slower) < 0 and faster * slower > 0.5
    if swapped or max(faster, slower) > _GREATEST_GAP_RATIO:
        cause = "speed and leader_speed are swapped" if swapped else "a unit or the rate is wrong"
        ratio = 1 / slower if slower > _GREATEST_GAP_RATIO else faster
        raise InputError(
            f"The gaps change {ratio:.3g} times as fast as the two speeds imply, so {cause}. "
            "Check the columns, and the units of length, speed and time."
        )


def _changes(values: np.ndarray, starts: np.ndarray, lag: int) -> np.ndarray:
    """Each change over `lag` steps within one series."""
    within = (np.repeat(starts[1:], np.diff(starts)) > np.arange(len(values)) + lag)[:-lag]
    return (values[lag:] - values[:-lag])[within]


def _median_ratio(top: np.ndarray, bottom: np.ndarray) -> float:
    """Over the quarter of steps in which `bottom` is largest; 0 if it hardly ever changes."""
    size = np.abs(bottom)
    if (size > _CHANGE_M).sum() < _ENOUGH_CHANGES:
        return 0.0
    informative = size >= max(_CHANGE_M, np.quantile(size, 0.75))
    return float(np.median(top[informative] / bottom[informative]))


def check_headings(alignment: np.ndarray) -> None:
    """Refuse given headings that do not point where the vehicles go; takes the cosines between the two."""
    if len(alignment) and (alignment < np.cos(np.radians(30))).mean() > 0.5:
        raise InputError(
            "Most headings do not point where the vehicles go. "
            "They must be radians, anticlockwise from +x; or leave them out, and they are derived."
        )


def _refuse(finding: str, guess: str = "feet or km/h read as metres") -> None:
    raise InputError(
        f"{finding} The units look wrong: are these {guess}, or is the time unit or rate wrong? "
        "If the numbers are right, set tracks.check_units=false (from Python, check_units=False)."
    )
