"""IDM calibration: its speed beside a per-event Python loop, its training error beside Wen's fit."""

import math
import time

import numpy as np
from recordings import training_events

from followlab.drivers.idm import IDM
from followlab.events.groups import of_group
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.evolution import POPULATION
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.scoring.metrics import score
from followlab.simulation.rollout import drive

WEN = {"non_aggressive": (1.082, 0.378, 29.73, 4.98, 1.455), "aggressive": (0.886, 0.884, 22.37, 3.52, 0.948)}


def loop_error(events, a, b, v0, s0, headway):
    total = 0.0
    for event in events:
        gap, speed = event[0, 0], event[0, 1]
        for row in range(len(event) - 1):
            closing = speed - event[row, 2]
            desired = s0 + max(0.0, speed * headway + speed * closing / (2 * math.sqrt(a * b)))
            acceleration = a * (1 - (speed / v0) ** 4 - (desired / max(gap, 0.1)) ** 2)
            speed = max(speed + min(max(acceleration, -8.0), 4.0) * 0.1, 0.0)
            gap -= 0.1 * (closing + speed - event[row + 1, 2]) / 2
            total += (gap - event[row + 1, 0]) ** 2
    return total


def compare_speed(events):
    job = Job("idm", ALGORITHMS["idm"].learn, IDMSettings(event_fits=0))
    task = task_of(job, events)
    started = time.perf_counter()
    run(job, task)
    first_s = time.perf_counter() - started
    trained = run(job, task)
    steps = int((task.events.length - 1).sum())
    ours = steps * POPULATION * (len(trained.curve) + 1) / trained.training_s

    arrays = [table[["gap", "speed", "leader_speed"]].to_numpy() for _, table in events.groupby("event")]
    parameters = list(trained.driver.arguments.values())
    started = time.perf_counter()
    errors = [loop_error(arrays, *parameters) for _ in range(5)]
    loop = 5 * steps / (time.perf_counter() - started)
    np.testing.assert_allclose(errors[0] / len(events), trained.curve["mse_gap"].iloc[-1], rtol=1e-3)
    print(f"A whole calibration: {trained.training_s:.2f} s ({first_s:.1f} s with compilation)")
    print(
        f"{ours / 1e6:,.0f} against {loop / 1e6:.2f} million steps/s: {ours / loop:,.0f} times (must 1,000)"
    )


def compare_error(events):
    for group, parameters in WEN.items():
        job = Job("idm", ALGORITHMS["idm"].learn, IDMSettings(event_fits=0), group)
        drivers = (run(job, task_of(job, events)).driver, IDM(*parameters))
        own = of_group(events, group)
        ours, wen = (score(drive(driver, own), in_sample=True)["rmspe_gap"] for driver in drivers)
        print(f"{group}: training gap RMSPE {ours:.4f}; with Wen's parameters {wen:.4f}")


if __name__ == "__main__":
    compare_speed(training_events("ngsim_events"))
    compare_error(training_events("waymo_events").query("split != 'extra'"))
