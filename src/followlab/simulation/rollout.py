"""Closed-loop driving behind recorded leaders, many events at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from followlab.core.errors import InputError
from followlab.core.units import RATE
from followlab.events.checks import checked
from followlab.simulation.batch import EventSet, History, Windows, steps_in
from followlab.simulation.kinematics import step
from followlab.tracks.plausibility import check_top_speed

CELLS_AT_ONCE = 2_000_000  # steps x events; bounds the memory of scoring


@runtime_checkable
class Follower(Protocol):
    """All that the simulator asks of a driver. It is handed the past and the present, never the future."""

    def begin(self, history: History) -> Tensor: ...

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]: ...


@dataclass(frozen=True)
class Rollout:
    """Simulated (time, window) tensors, row for row with the windows."""

    gap: Tensor
    speed: Tensor
    action: Tensor  # as the driver asked, before the limits; one row shorter


def rollout(driver: Follower, windows: Windows, memory: Tensor | None = None) -> Rollout:
    """Drive every window from its recorded first state. Gradients flow through it."""
    if memory is None:
        memory = driver.begin(windows.history)
    gaps, speeds, actions = [windows.gap[0]], [windows.speed[0]], []
    for leader_speed, travel in zip(windows.leader_speed[:-1], windows.leader_travel, strict=True):
        action, memory = driver.forward(gaps[-1], speeds[-1], leader_speed, memory)
        gap, speed = step(gaps[-1], speeds[-1], action, travel, windows.dt)
        gaps.append(gap)
        speeds.append(speed)
        actions.append(action)
    return Rollout(torch.stack(gaps), torch.stack(speeds), torch.stack(actions))


def _outlasts(length: "np.ndarray | pd.Series", warmup: int) -> np.ndarray:
    if warmup < 0:
        raise InputError("warmup_s cannot be negative.")
    long_enough = np.asarray(length > warmup + RATE)
    if not long_enough.any():
        raise InputError(
            f"warmup_s={warmup / RATE:g} leaves no event with a second to drive. Lower warmup_s."
        )
    return long_enough


def drivable(events: EventSet, warmup: int) -> EventSet:
    """The events that go on for a second after the warm-up."""
    return events.select(_outlasts(events.length, warmup))


def outlasting(events: pd.DataFrame, warmup_s: float) -> pd.DataFrame:
    """`drivable` for a table, to be applied before it is cut into groups or folds."""
    return events[_outlasts(events.groupby("event")["time"].transform("size"), steps_in(warmup_s))]


def in_chunks(events: EventSet, cells: int = CELLS_AT_ONCE) -> Iterator[EventSet]:
    """Events of like length together, so that one long event pads few others."""
    order = np.argsort(-events.length, kind="stable")
    while len(order):
        count = max(1, cells // int(events.length[order[0]]))
        yield events.select(order[:count])
        order = order[count:]


def as_table(events: EventSet, windows: Windows, warmup: int, **columns: Tensor) -> pd.DataFrame:
    """One row per recorded step of `events.whole(warmup)`."""
    event, row = windows.recorded.T.nonzero().T.cpu().numpy()
    return pd.DataFrame(
        {
            "event": events.index["event"].array.take(event),
            "time": (row + warmup) / RATE,
            **{name: values.cpu().numpy()[row, event] for name, values in columns.items()},
        }
    )


@contextmanager
def evaluating(driver: Follower) -> Iterator[None]:
    """No gradients, and dropout and the like switched off. The driver's mode is then put back."""
    if not isinstance(driver, Follower):
        raise InputError(
            f"A {type(driver).__name__} is no driver. Give the `.driver` of what `train` returns, or "
            "`as_driver(policy)`."
        )
    training = [each for each in driver.modules() if each.training] if isinstance(driver, nn.Module) else []
    try:
        for module in training:
            module.training = False
        with torch.inference_mode():
            yield
    finally:
        for module in training:
            module.training = True


def learned_events(driver: Follower, events: EventSet) -> pd.Series:
    """The names of the events that share any driving with what the driver learned from."""
    known = getattr(driver, "learned_from", None)
    return events.index["event"].iloc[events.digests().among(known) if known else []]


def simulate(driver: Follower, events: pd.DataFrame, warmup_s: float = 0.0) -> pd.DataFrame:
    """`drive`, for events that have been checked."""
    warmup = steps_in(warmup_s)
    chosen, tables = drivable(EventSet.from_table(events), warmup), []
    for chunk in in_chunks(chosen):
        windows = chunk.whole(warmup)
        with evaluating(driver):
            driven = rollout(driver, windows)
        columns = {
            "gap": driven.gap,
            "speed": driven.speed,
            "leader_speed": windows.leader_speed,
            "recorded_gap": windows.gap,
            "recorded_speed": windows.speed,
        }
        tables.append(as_table(chunk, windows, warmup, **columns))
    table = pd.concat(tables).sort_values(["event", "time"], ignore_index=True)
    learned = learned_events(driver, chosen)
    return table.assign(learned=table["event"].isin(learned)) if len(learned) else table


def drive(
    driver: Follower, events: pd.DataFrame, warmup_s: float = 0.0, *, check_units: bool = True
) -> pd.DataFrame:
    """Drive each event in closed loop, behind its recorded leader.

    Args:
        driver: A `Driver`.
        events: A table of events, which gets a pipeline's checks.
        warmup_s: Seconds of the recorded follower that the driver watches first.
        check_units: False skips the checks of units.

    Returns:
        A row per step: `event, time, gap, speed, leader_speed, recorded_gap, recorded_speed`. If the driver
        learned from any of the events, the column `learned` marks them.
    """
    return simulate(driver, checked(events, check_units=check_units, start_states=True), warmup_s)


def follow(
    driver: Follower, leader_speed: np.ndarray, gap: float, speed: float, *, check_units: bool = True
) -> pd.DataFrame:
    """Drive behind a leader of your own.

    Args:
        driver: A `Driver`.
        leader_speed: In m/s, one every 0.1 s.
        gap: At the start, bumper to bumper, in m.
        speed: The follower's at the start, in m/s.
        check_units: False allows speeds that look like km/h.

    Returns:
        A row per step: `time, gap, speed, leader_speed`.
    """
    states: dict[str, Any] = {"gap": gap, "speed": speed, "leader_speed": np.asarray(leader_speed, float)}
    if np.ndim(leader_speed) != 1 or len(leader_speed) <= RATE:
        raise InputError("leader_speed must be a list or array of speeds, one every 0.1 s for at least 1 s.")
    for name, values in states.items():
        if not np.isfinite(values).all():
            raise InputError(f"{name} holds a value that is missing or infinite.")
    if check_units:
        check_top_speed(np.asarray(leader_speed))
    event = pd.DataFrame({"event": "", "time": np.arange(len(leader_speed)) / RATE, **states})
    return simulate(driver, event)[["time", *states]]
