"""What a learner is given and what it returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:  # every command imports the algorithms, and these would bring in torch
    from followlab.drivers.base import Driver, Model
    from followlab.simulation.batch import EventSet


@dataclass(frozen=True)
class Task:
    """One driver to learn. Its events are marked `train`, `validation` or `extra`; none is a test event."""

    events: EventSet
    seed: int = 0
    warmup: int = 0  # steps
    device: str = "cpu"
    on_round: Callable[[Driver, float], None] | None = None  # told the driver so far and the share done

    def split(self, *names: str) -> EventSet:
        return self.events.select(self.events.index["split"].isin(names))

    @property
    def train(self) -> EventSet:
        """What a learner that chooses a checkpoint may learn from. One that chooses none takes `events`."""
        return self.split("train", "extra")


@dataclass(frozen=True)
class Trained:
    """A driver, and what else its training left."""

    driver: Driver
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    reward: Model | None = None  # called with gap, speed and leader speed
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # those that its `Algorithm` declares
    notes: tuple[str, ...] = ()
    used_events: bool = True  # if not, the driver may be scored on any event
    events: int = 0
    training_s: float = 0.0
