"""Events that no model can be judged on, and the list of those left out."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from followlab.core.columns import without_unused
from followlab.core.errors import InputError
from followlab.core.wording import listed
from followlab.events.schema import event_starts
from followlab.tracks.plausibility import implied_gaps
from followlab.tracks.schema import STATES

TOLERANCE_M, TOLERANCE_SHARE = 2.0, 0.05  # of the RMS error, and of the mean gap; the larger applies
LOST_M, STUCK_M = 1.0, 0.01
MOVING = 0.5  # m/s
CONTRADICTORY, STANDING = "gaps contradict speeds", "neither vehicle moves"

Screened = tuple[pd.DataFrame, pd.DataFrame]  # the events that stay, and a row for each of the others


def replay_residuals(events: pd.DataFrame) -> np.ndarray:
    """At each step, the recorded gap less the gap that the recorded speeds lead to."""
    starts = event_starts(events)
    gap, speed, leader_speed = (events[name].to_numpy(float) for name in STATES)
    residual = gap - implied_gaps(speed, leader_speed)
    return residual - np.repeat(residual[starts[:-1]], np.diff(starts))


def replay_error(events: pd.DataFrame) -> float:
    """Gap MSE, m², of driving the recorded speeds: the floor under every score on these events."""
    return float(np.mean(replay_residuals(events) ** 2))


def without_contradictions(events: pd.DataFrame) -> Screened:
    """Drop the events whose gaps do not follow from their speeds; refuse the table if that is most."""
    starts, gap = event_starts(events), events["gap"].to_numpy(float)
    steps, residual = np.diff(starts), np.abs(replay_residuals(events))
    error = np.sqrt(np.add.reduceat(residual**2, starts[:-1]) / steps)
    usual_gap = np.add.reduceat(gap, starts[:-1]) / steps
    # A sensor that loses its target often writes 0, which would be scored as a crash, however brief.
    lost = np.logical_or.reduceat((gap <= 0) & (residual > LOST_M), starts[:-1])
    stuck = np.maximum.reduceat(gap, starts[:-1]) == np.minimum.reduceat(gap, starts[:-1])  # or a 999
    lost |= stuck & ((usual_gap <= 0) | (error > STUCK_M))
    wrong = lost | (error > np.maximum(TOLERANCE_M, TOLERANCE_SHARE * usual_gap))
    if 2 * wrong.sum() > len(wrong):
        worst = events["event"].iloc[starts[error.argmax()]]
        raise InputError(
            f"In {wrong.sum():,} of {len(wrong):,} events the gaps contradict the speeds: driving the "
            f"recorded speeds misses the recorded gaps, in {worst} by {error.max():.1f} m. Check the units "
            "of length, speed and time, and remove the rows in which a placeholder, such as 0, stands for a "
            "lost leader."
        )
    return _without(events, wrong, CONTRADICTORY)


def without_standing(events: pd.DataFrame) -> Screened:
    """Drop the events in which nothing moves: every model would drive them perfectly."""
    fastest = np.maximum(events["speed"].to_numpy(), events["leader_speed"].to_numpy())
    return _without(events, np.maximum.reduceat(fastest, event_starts(events)[:-1]) < MOVING, STANDING)


# By their names in the funnel.
SCREENS: dict[str, Callable[[pd.DataFrame], Screened]] = {
    "a vehicle moves": without_standing,
    "gaps agree with speeds": without_contradictions,
}


def left_out(
    heads: pd.DataFrame, reason: str, steps: np.ndarray, same_as: list[str] | str = ""
) -> pd.DataFrame:
    """A row for each of the events that begin with the rows `heads`."""
    ids = heads.reindex(columns=["event", "scene", "follower", "driver"]).astype("str").reset_index(drop=True)
    return ids.assign(reason=reason, steps=steps, same_as=same_as).astype({"steps": int, "same_as": "str"})


def tell_left_out(listing: pd.DataFrame, by: str = "event") -> None:
    """A warning for each reason, which names the first few values of the column `by`."""
    for reason, own in listing.groupby("reason", sort=False):
        logging.getLogger(__name__).warning(
            "Events left out, %s: %s, in %s.", reason, f"{len(own):,}", listed(own[by].unique())
        )


def _without(events: pd.DataFrame, dropped: np.ndarray, reason: str) -> Screened:
    starts = event_starts(events)
    steps = np.diff(starts)
    listing = left_out(events.iloc[starts[:-1][dropped]], reason, steps[dropped])
    if dropped.any():
        events = without_unused(events[~np.repeat(dropped, steps)].reset_index(drop=True))
    return events, listing
