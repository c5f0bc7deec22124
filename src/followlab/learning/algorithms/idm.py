"""Calibrates IDM by differential evolution on closed-loop gap error: to all events, and to each alone."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from followlab.core.settings import Repeats
from followlab.learning.algorithm import Algorithm, Output, SumoExport
from followlab.learning.calibration.evolution import evolve
from followlab.learning.settings import Bounds, LearnerSettings
from followlab.learning.task import Task, Trained

NEAR_BOUND = 0.002  # of a parameter's range


class IDMSettings(LearnerSettings):
    """Bounds of the search, in SI units."""

    acceleration: Bounds = (0.1, 4.0)
    deceleration: Bounds = (0.1, 8.0)
    desired_speed: Bounds = (5.0, 50.0)
    standstill_gap: Bounds = (0.1, 15.0)
    headway: Bounds = (0.05, 5.0)
    generations: Repeats = 150
    event_fits: Annotated[int, Field(ge=0)] = 500  # at most this many events also get a fit of their own


def learn(task: Task, settings: IDMSettings) -> Trained:
    from followlab.drivers.idm import IDM, PARAMETERS
    from followlab.learning.calibration.idm_fit import fit_each_event, gap_errors, search_bounds

    errors, bounds = gap_errors(task.events, task.warmup), search_bounds(settings)
    steps = (task.events.length - task.warmup).sum()

    def mse_gap(parameters: np.ndarray) -> np.ndarray:
        return errors(parameters).sum(0, keepdims=True, dtype=np.float64) / steps

    (best,), history = evolve(mse_gap, 1, bounds, settings.generations, task.seed)
    on_bound = np.abs(best[:, None] - bounds).min(1) < NEAR_BOUND * np.ptp(bounds, axis=1)
    rounds = np.arange(1, len(history) + 1)
    fitted_alone = task.events.at_most(settings.event_fits)
    return Trained(
        IDM(*best.tolist()),
        pd.DataFrame({"round": rounds, "mse_gap": history[:, 0], "chosen": rounds == rounds[-1]}),
        tables={"event_fits": fit_each_event(fitted_alone, settings, task.seed)} if len(fitted_alone) else {},
        notes=tuple(f"{name} ended on a bound" for name in np.array(PARAMETERS)[on_bound]),
    )


ALGORITHM = Algorithm(
    learn,
    IDMSettings,
    label="IDM",
    colour="#8c613c",
    classic=True,
    driver="followlab.drivers.idm:IDM",
    tables=(Output("event_fits", "06_models/{model}/event_fits.csv"),),
    sumo=SumoExport("followlab.export.sumo_bundle:add_idm", {"event_fits": "{model}.event_fits"}),
)
