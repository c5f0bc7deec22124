"""Loads saved drivers, and drives each on the events of its group."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from followlab.core.columns import IDENTITY
from followlab.core.errors import Unsupported
from followlab.core.imports import resolve
from followlab.drivers.base import Driver
from followlab.drivers.store import describe, load_driver
from followlab.events.groups import ALL, of_group
from followlab.parallel.tasks import parallel_map
from followlab.simulation.rollout import outlasting

LITTLE_STEPS = 1_000_000  # these are driven before workers would have started

Result = TypeVar("Result")
Work = Callable[[Driver, pd.DataFrame, float, dict[str, Any]], Result]


def load_with(saved: bytes, driver_code: Sequence[str]) -> Driver:
    """Imports the declared `driver_code` first, since loading a file never imports a user's module."""
    for path in driver_code:
        resolve(path)
    return load_driver(saved)


def for_each_driver(
    work: Work[Result],
    drivers: dict[str, bytes],
    driver_code: Sequence[str],
    events: pd.DataFrame,
    warmup_s: float,
) -> list[Result]:
    """`work(driver, its group's events, warmup_s, identity)` for each saved driver that has test events."""
    events = outlasting(events, warmup_s)
    grouped = [(saved, describe(saved)["group"]) for saved in drivers.values()]
    grouped.sort(key=lambda driver: driver[1] != ALL)  # so that a refusal counts all events
    own = {group: of_group(events, group) for group in {group for _, group in grouped}}
    tasks = [(saved, own[group]) for saved, group in grouped if len(own[group])]
    if not tasks:
        raise Unsupported("No test event belongs to the chosen `groups`.")
    each = partial(_with_driver, work=work, warmup_s=warmup_s, driver_code=driver_code)
    return parallel_map(each, tasks, "Scoring", little=len(tasks) * len(events) < LITTLE_STEPS)


def _with_driver(
    task: tuple[bytes, pd.DataFrame], work: Work[Result], warmup_s: float, driver_code: Sequence[str]
) -> Result:
    saved, events = task
    facts = describe(saved)
    return work(load_with(saved, driver_code), events, warmup_s, {key: facts[key] for key in IDENTITY})
