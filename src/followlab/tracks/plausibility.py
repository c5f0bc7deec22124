"""Checks that a recording's numbers could have come from road vehicles in metres and seconds."""

import numpy as np

from followlab.core.errors import InputError
from followlab.core.units import MAX_ACCELERATION, MIN_ACCELERATION, RATE
from followlab.tracks.kinematics import derivative

AGREEMENT = (0.7, 1.4)  # of two measures of one speed; mph taken for ft/s is out by 1.47
_WIDEST_M, _LONGEST_CAR_M = 3.5, 9.0  # medians
_FASTEST = 60.0  # m/s, exceeded by a tenth of all steps
_GREATEST_GAIN = 7.0  # m/s in 2 s, exceeded by a hundredth of all steps
_ENOUGH_STEPS = 600  # fewer could be one honest sprint
_MOVING, _ENOUGH_MOVING = 3.0, 100  # m/s, above the jitter of a standstill; steps


def count_implausible(speed: np.ndarray, starts: np.ndarray) -> int:
    """Steps whose acceleration no vehicle reaches."""
    acceleration = derivative(speed, starts)
    return int(((acceleration < MIN_ACCELERATION) | (acceleration > MAX_ACCELERATION)).sum())


def check_sizes(length: np.ndarray, width: np.ndarray, is_car: np.ndarray) -> None:
    """Refuse cars of a size that suggests feet. Takes one value a track; NaN where the source gives none."""
    length, width = (size[is_car & np.isfinite(size)] for size in (length, width))
    if len(width) and np.median(width) > _WIDEST_M:
        _refuse(f"The median car is {np.median(width):.1f} m wide.")
    if len(length) and not len(width) and np.median(length) > _LONGEST_CAR_M:
        _refuse(f"The median car is {np.median(length):.1f} m long (if these are trucks, mark them so).")


def check_speeds(speed: np.ndarray, starts: np.ndarray) -> None:
    """Refuse speeds, or gains in speed, that suggest feet, km/h or a wrong clock."""
    if (speed > _FASTEST).mean() > 0.1:
        _refuse(f"A tenth of all speeds are over {np.quantile(speed, 0.9):.0f} m/s.")
    lag = 2 * RATE
    within = (np.repeat(starts[1:], np.diff(starts)) > np.arange(len(speed)) + lag)[:-lag]
    gain = (speed[lag:] - speed[:-lag])[within]
    if len(gain) >= _ENOUGH_STEPS and (gain > _GREATEST_GAIN).mean() > 0.01:
        _refuse(f"Vehicles often accelerate at over {np.quantile(gain, 0.99) / 2:.1f} m/s² for 2 s.")


def check_given_speeds(given: np.ndarray, derived: np.ndarray) -> None:
    """Refuse a source's own speeds if its positions change at another rate."""
    moving = (derived > _MOVING) & np.isfinite(given)
    if moving.sum() >= _ENOUGH_MOVING:
        ratio = np.median(given[moving] / derived[moving])
        if not AGREEMENT[0] < ratio < AGREEMENT[1]:
            _refuse(f"The speeds are {ratio:.3g} times what the positions imply.")


def check_headings(alignment: np.ndarray) -> None:
    """Refuse given headings that do not point where the vehicles go; takes the cosines between the two."""
    if len(alignment) and (alignment < np.cos(np.radians(30))).mean() > 0.5:
        raise InputError(
            "Most headings do not point where the vehicles go. "
            "They must be radians, anticlockwise from +x; or leave them out, and they are derived."
        )


def _refuse(finding: str) -> None:
    raise InputError(
        f"{finding} The units look wrong: are these feet or km/h read as metres, or is the time unit or "
        "rate wrong? If the numbers are right, set tracks.check_units=false."
    )
