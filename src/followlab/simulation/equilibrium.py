"""The gap at which a driver neither speeds up nor slows down, and the flow of a lane of such drivers."""

import numpy as np
import pandas as pd
from torch import Tensor

from followlab.core.units import RATE
from followlab.simulation.conditions import Conditions
from followlab.simulation.convoy import as_tensor, begin_steady
from followlab.simulation.rollout import Follower

STABLE, ANY_GAP, NONE = "stable", "any gap", "none"
SEARCHED_GAPS = np.geomspace(0.2, 300, 32)
REFINED = 12  # gaps tried within the bracket
BURN_IN_S, SETTLING_S = 900, 30  # at most; both stop at convergence
TOLERANCE = 1e-5  # of an acceleration, or a second's change of memory


def steady_state(
    driver: Follower, memory: Tensor, gap: np.ndarray, speed: np.ndarray, longest_s: int = SETTLING_S
) -> tuple[Tensor, Tensor]:
    """The action and memory on which drivers settle while held at `gap` behind a leader as fast."""
    gaps, speeds = as_tensor(gap), as_tensor(speed)
    for _ in range(longest_s):
        before = memory
        for _ in range(RATE):
            action, memory = driver.forward(gaps, speeds, speeds, memory)
        if not (memory - before).abs().gt(TOLERANCE).any():
            break
    return action, memory


def burn_in(driver: Follower, speeds: np.ndarray, conditions: Conditions) -> Tensor:
    """The memory of a driver who has long kept the usual gap at each speed, and whose traits have settled."""
    usual = conditions.usual_gap(speeds)
    return steady_state(driver, begin_steady(driver, usual, speeds), usual, speeds, BURN_IN_S)[1]


def _steady_action(driver: Follower, memory: Tensor, gaps: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """At (speed, candidate) `gaps`. A driver who adapts is the same person at every candidate."""
    count = gaps.shape[1]
    action, _ = steady_state(driver, memory.repeat_interleave(count, 0), gaps.ravel(), speeds.repeat(count))
    return action.numpy().reshape(gaps.shape)


def _bracket(gaps: np.ndarray, action: np.ndarray, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gaps and actions either side of the change from braking to speeding up that is nearest `usual`."""
    restoring = (action[:, :-1] <= 0) & (action[:, 1:] > 0)
    distance = np.where(restoring, np.abs(np.log(gaps[:, 1:] / usual[:, None])), np.inf)
    sides = distance.argmin(1)[:, None] + np.arange(2)
    found = restoring.any(1, keepdims=True)
    return np.take_along_axis(gaps, sides, 1), np.where(found, np.take_along_axis(action, sides, 1), np.nan)


def find_equilibria(
    driver: Follower, memory: Tensor, speeds: np.ndarray, conditions: Conditions
) -> pd.DataFrame:
    """At each speed: a `stable` gap, to which the driver steers from both sides, `any gap`, or `none`."""
    usual = conditions.usual_gap(speeds)
    gaps = np.tile(SEARCHED_GAPS, (len(speeds), 1))
    coarse = _steady_action(driver, memory, gaps, speeds)
    low, high = _bracket(gaps, coarse, usual)[0].T
    gaps = np.linspace(low, high, REFINED, axis=1)
    ends, actions = _bracket(gaps, _steady_action(driver, memory, gaps, speeds), usual)
    (near, far), (braking, speeding) = ends.T, actions.T
    indifferent = (np.abs(coarse) <= TOLERANCE).all(1)
    gap = np.where(indifferent, np.nan, near + (far - near) * braking / (braking - speeding))
    kind = np.select([indifferent, np.isfinite(gap)], [ANY_GAP, STABLE], NONE)
    return pd.DataFrame({"speed": speeds, "gap": gap, "equilibrium": kind})


def with_flow(equilibria: pd.DataFrame, conditions: Conditions) -> pd.DataFrame:
    """Adds vehicles per kilometre and per hour, in one lane."""
    density = 1000 / (equilibria["gap"] + conditions.length)
    return equilibria.assign(
        density=density,
        flow=density * equilibria["speed"] * 3.6,
        within_data=conditions.covers(equilibria["speed"].to_numpy()),
    )


def recorded_flow(conditions: Conditions) -> pd.DataFrame:
    """The same curve from the recorded median gaps."""
    medians = pd.DataFrame({"speed": conditions.band_speeds, "gap": conditions.band_gaps})
    return with_flow(medians.assign(equilibrium=STABLE), conditions).assign(within_data=True)
