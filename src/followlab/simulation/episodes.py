"""Followers behind recorded leaders, stepped side by side. Both Gymnasium environments run on this."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import torch
from pydantic import BeforeValidator, Field

from followlab.core.errors import InputError
from followlab.core.mistakes import validated
from followlab.core.settings import Settings
from followlab.core.units import DT
from followlab.events.checks import checked
from followlab.simulation.batch import EventSet, steps_in
from followlab.simulation.kinematics import is_crash, step
from followlab.simulation.reward_settings import RewardSettings
from followlab.simulation.rewards import Outcome, charge_crashes, weighted_terms
from followlab.simulation.spaces import ACTION_UNIT, observe

STARTS_AT_ONCE = 1024  # a draw costs about as much for one start as for these

Split = Literal["train", "validation", "test", "extra"]
Splits = Annotated[list[Split], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class EnvironmentSettings(Settings):
    """The keyword arguments of `gym.make`, besides `events`."""

    split: Splits | None = None
    window_s: float | None = Field(20.0, ge=0.1, le=3600)
    hold_s: float = Field(DT, ge=DT, le=10, multiple_of=DT)
    reward: RewardSettings = RewardSettings()
    discount: float = Field(0.99, gt=0, lt=1)
    check_units: bool = True


class Episodes:
    """`count` episodes at once. Each follower is at a `row` of the events' flat arrays."""

    def __init__(self, count: int, events: pd.DataFrame | EventSet | None, **settings: Any) -> None:
        self.own_reward: Callable[[Outcome[np.ndarray]], Any] | None = (
            settings.pop("reward") if callable(settings.get("reward")) else None
        )
        self.settings = validated(EnvironmentSettings, settings)
        self.hold = steps_in(self.settings.hold_s)
        self.events = _chosen(events, self.settings, self.hold)
        self.names = self.events.index["event"].astype(str).to_numpy(object)
        self.first, self.last = self.events.first, self.events.first + self.events.length - 1
        self.event, self.row, self.end = np.zeros((3, count), int)
        self.gap, self.speed, self.acceleration = np.zeros((3, count), np.float32)
        self.over = np.ones(count, bool)
        self._starts = np.empty((0, 2), int)
        self._drawn_by: np.random.Generator | None = None

    def start(self, which: np.ndarray, rng: np.random.Generator, event: str | None = None) -> None:
        """New episodes where `which` is true: random ones, or the whole of the named event."""
        if event is None:
            number, offset = self._draw(rng, int(which.sum())).T
        elif len(number := np.flatnonzero(self.names == str(event))):
            offset = 0
        else:
            raise InputError(f"The environment has no event '{event}'. Is it in another `split`?")
        row, end = self.first[number] + offset, self.last[number]
        if event is None and self.settings.window_s:
            end = np.minimum(end, row + max(self.hold, steps_in(self.settings.window_s)))
        self.event[which], self.row[which], self.end[which] = number, row, end
        self.gap[which], self.speed[which] = self.events.states[:2, row]
        self.acceleration[which], self.over[which] = np.nan, False

    def _draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        # Gymnasium answers a seed with a new generator, and what the last one drew must then go.
        if rng is not self._drawn_by or len(self._starts) < count:
            seconds = self.settings.window_s
            event, offset = self.events.sample_starts(
                rng, max(count, STARTS_AT_ONCE), seconds or 0, 0, self.hold
            )
            self._starts, self._drawn_by = np.column_stack([event, offset * bool(seconds)]), rng
        drawn, self._starts = self._starts[:count], self._starts[count:]
        return drawn

    def advance(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Hold each action once. Returns the rewards, who crashed, and whose recording or window ran out."""
        action = np.asarray(actions, np.float32).ravel()
        if len(action) != len(self.row) or np.isnan(action).any():
            raise InputError(f"Give one number as the action of each of {len(self.row)} vehicles: {actions}")
        dt, position = self.hold * DT, self.events.leader_position
        row = np.minimum(self.row + self.hold, self.end)
        travel = (position[row] - position[self.row]).astype(np.float32)
        gap, speed = step(self.gap, self.speed, action * ACTION_UNIT, travel, dt)
        acceleration = (speed - self.speed) / dt
        jerk = np.where(np.isnan(self.acceleration), 0, (acceleration - self.acceleration) / dt)
        self.row, self.gap, self.speed, self.acceleration = row, gap, speed, acceleration

        recorded_gap, recorded_speed, leader_speed = self.events.states[:, row]
        outcome = np.array([gap, speed, leader_speed, recorded_gap, recorded_speed, acceleration, jerk])
        crashed = is_crash(gap)
        self.over = crashed | (row + self.hold > self.end)
        return self._reward(outcome, crashed), crashed, self.over & ~crashed

    def _reward(self, outcome: np.ndarray, crashed: np.ndarray) -> np.ndarray:
        if self.own_reward:
            reward = np.array(self.own_reward(Outcome(*outcome)), float)
            if reward.shape != crashed.shape or not np.isfinite(reward).all():
                raise InputError(f"`reward` must give a finite number for each vehicle, but gave {reward}.")
            return reward
        terms = weighted_terms(Outcome(*torch.from_numpy(outcome)), self.settings.reward)
        if crashed.any():
            terms = charge_crashes(terms, torch.from_numpy(crashed), self.settings.discount, 0.0)
        return terms.numpy().astype(float)

    def observation(self) -> np.ndarray:
        return np.stack(observe(self.gap, self.speed, self.events.states[2, self.row]), axis=1)

    def info(self) -> dict[str, np.ndarray]:
        gap, speed, _ = self.events.states[:, self.row]
        time = (self.row - self.first[self.event]) * DT
        return {"event": self.names[self.event], "time": time, "recorded_gap": gap, "recorded_speed": speed}


def _chosen(events: pd.DataFrame | EventSet | None, settings: EnvironmentSettings, hold: int) -> EventSet:
    # Whoever hands over a learner's events has decided on the extra ones already.
    usual = ["train", "validation", "extra"] if isinstance(events, EventSet) else ["train"]
    wanted: Sequence[str] = settings.split or usual
    if events is None:
        from followlab.reading import read_events  # the readers are needed for the demo alone

        events = read_events(source="demo")
    if not isinstance(events, EventSet):
        events = EventSet.from_table(checked(events, check_units=settings.check_units))
    splits = events.index.reindex(columns=["split"])["split"].astype(object).fillna("train")
    if not splits.isin(wanted).any():
        raise InputError(
            f"No event is marked {' or '.join(wanted)}, only {' or '.join(splits.unique())}. "
            "Name the splits to drive with `split=`."
        )
    if not len(events := events.select(splits.isin(wanted) & (events.length > hold))):
        raise InputError(f"No event outlasts hold_s={settings.hold_s:g}.")
    return events
