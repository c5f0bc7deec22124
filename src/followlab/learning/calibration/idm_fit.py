"""IDM's closed-loop gap error for many candidates at once, compiled, and a fit to each event alone."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import pandas as pd
from numba.extending import overload, register_jitable

from followlab.core.units import DT
from followlab.drivers.idm import PARAMETERS, coefficients, idm_law
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.evolution import evolve
from followlab.simulation.batch import EventSet
from followlab.simulation.kinematics import clip, step

register_jitable(fastmath=True, error_model="numpy")(step)
register_jitable(fastmath=True, error_model="numpy")(idm_law)


@overload(clip, jit_options={"fastmath": True})
def _clip_scalar(values: Any, low: Any, high: Any) -> Callable[..., Any]:
    def clip_scalar(values: Any, low: Any, high: Any) -> Any:
        return min(max(values, np.float32(low)), np.float32(high))

    return clip_scalar


# Not cached: numba's cache would miss an edit to the step or the law, which lie in other files.
@numba.njit(fastmath=True, error_model="numpy")
def _drive_population(
    law: np.ndarray,
    states: np.ndarray,
    travel: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    errors: np.ndarray,
) -> None:
    """Candidates are innermost, to fill the vector lanes. `law` has one population, or one per event."""
    count = law.shape[2]
    gaps, speeds = np.empty(count, np.float32), np.empty(count, np.float32)
    for event in range(len(start)):
        own, error = law[event % len(law)], errors[event]
        for lane in range(count):
            gaps[lane], speeds[lane] = states[0, start[event]], states[1, start[event]]
        for row in range(start[event], end[event] - 1):
            leader_speed, moved, recorded = states[2, row], travel[row], states[0, row + 1]
            for lane in range(count):
                candidate = (own[0, lane], own[1, lane], own[2, lane], own[3, lane], own[4, lane])
                action = idm_law(gaps[lane], speeds[lane], leader_speed, candidate)
                gap, speed = step(gaps[lane], speeds[lane], action, moved, np.float32(DT))
                gaps[lane], speeds[lane] = gap, speed
                error[lane] += (gap - recorded) * (gap - recorded)


def gap_errors(events: EventSet, warmup: int) -> Callable[[np.ndarray], np.ndarray]:
    """Maps (1 or events, candidates, 5) parameters to (events, candidates) summed squared errors."""
    travel = np.diff(events.leader_position).astype(np.float32)
    start, end = events.first + warmup, events.first + events.length

    def of(parameters: np.ndarray) -> np.ndarray:
        law = np.stack(coefficients(*np.moveaxis(parameters, -1, 0)), axis=1).astype(np.float32, order="C")
        errors = np.zeros((len(start), parameters.shape[1]), np.float32)
        _drive_population(law, events.states, travel, start, end, errors)
        return errors

    return of


def search_bounds(settings: IDMSettings) -> np.ndarray:
    return np.array([getattr(settings, name) for name in PARAMETERS])


def fit_each_event(events: EventSet, settings: IDMSettings, seed: int = 0) -> pd.DataFrame:
    """The parameters that best repeat each whole event. They describe it, and predict nothing."""
    best, history = evolve(
        gap_errors(events, 0), len(events), search_bounds(settings), settings.generations, seed
    )
    squares = np.add.reduceat(events.states[0, events.rows()] ** 2, events.length.cumsum() - events.length)
    fits = dict(zip(PARAMETERS, best.T, strict=True))
    return events.index[["event"]].assign(**fits, rmspe_gap=np.sqrt(history[-1] / squares))
