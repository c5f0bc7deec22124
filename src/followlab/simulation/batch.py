"""Events as flat arrays, and stretches of them side by side for the simulator."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from followlab.core.units import DT, RATE
from followlab.events.digests import EventDigests
from followlab.events.stretches import Stretches
from followlab.tracks.schema import STATES


def steps_in(seconds: float) -> int:
    return round(seconds * RATE)


@dataclass(frozen=True)
class History:
    """What a driver has observed, at 10 Hz, as (time, vehicle) tensors. The last row is the present."""

    gap: Tensor
    speed: Tensor
    leader_speed: Tensor
    dt: float = DT  # how long each of the coming actions will be held


@dataclass(frozen=True)
class Windows:
    """Recorded stretches as (time, window) tensors, `history.dt` apart. Row 0 is the present."""

    history: History
    gap: Tensor
    speed: Tensor
    leader_speed: Tensor
    leader_travel: Tensor  # from each row to the next, so one row shorter
    recorded: Tensor  # False where a window is padded past its event's end
    event: np.ndarray  # each window's position in its EventSet

    @property
    def dt(self) -> float:
        return self.history.dt


@dataclass(frozen=True)
class EventSet:
    """Events laid end to end. A subset shares the arrays and has fewer rows in `index`."""

    index: pd.DataFrame  # one row per event: its labels, `first` row and `length`
    states: np.ndarray  # (3, rows): gap, speed, leader speed
    leader_position: np.ndarray

    @classmethod
    def from_table(cls, events: pd.DataFrame) -> "EventSet":
        events = events.sort_values(["event", "time"])
        first = np.flatnonzero(~events["event"].duplicated().to_numpy())
        labels = events.iloc[first].drop(columns=["time", *STATES]).reset_index(drop=True)
        leader_speed = events["leader_speed"].to_numpy(np.float64)
        return cls(
            labels.assign(first=first, length=np.diff(first, append=len(events))),
            np.ascontiguousarray(events[STATES].to_numpy(np.float32).T),
            (np.cumsum(leader_speed) - leader_speed / 2) * DT,
        )

    def __len__(self) -> int:
        return len(self.index)

    @property
    def first(self) -> np.ndarray:
        return self.index["first"].to_numpy()

    @property
    def length(self) -> np.ndarray:
        return self.index["length"].to_numpy()

    def select(self, chosen: "np.ndarray | pd.Series") -> "EventSet":
        """The events that a mask or a list of positions names."""
        return replace(self, index=self.index.iloc[np.asarray(chosen)].reset_index(drop=True))

    def at_most(self, count: int) -> "EventSet":
        """Evenly spaced events, so that a cost stops growing with the data."""
        return self.select(np.linspace(0, len(self) - 1, min(count, len(self))).round().astype(int))

    def rows(self) -> np.ndarray:
        """The row numbers of all steps."""
        return Stretches(self.first, self.first + self.length).rows()

    def digests(self) -> EventDigests:
        return EventDigests.of(self.states[:, self.rows()], np.append(0, np.cumsum(self.length)), self.index)

    def whole(
        self, warmup: int = 0, *, hold: int = 1, copies: int = 1, longest: int = 10**9, device: str = "cpu"
    ) -> Windows:
        """Every event, `copies` times in a row, from the end of its warm-up, for at most `longest` steps."""
        event = np.arange(len(self)).repeat(copies)
        return self.windows(event, np.zeros_like(event), longest, warmup, hold, device)

    def sample(
        self,
        rng: np.random.Generator,
        count: int,
        seconds: float,
        *,
        warmup: int = 0,
        hold: int = 1,
        copies: int = 1,
        anywhere: bool = True,
        device: str = "cpu",
    ) -> Windows:
        """Random windows of at most `seconds`, each `copies` times in a row."""
        event, offset = self.sample_starts(rng, count, seconds, warmup, hold)
        return self.windows(
            event.repeat(copies), anywhere * offset.repeat(copies), steps_in(seconds), warmup, hold, device
        )

    def sample_starts(
        self, rng: np.random.Generator, count: int, seconds: float, warmup: int, hold: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The events of random windows, drawn by their length, and how many steps into them each begins."""
        length = self.length
        event = rng.choice(len(length), count, p=length / length.sum())
        room = length[event] - 1 - warmup
        # A window may run past its event's end, or short events would always start at the same place.
        latest = room - np.minimum(steps_in(seconds), room * 2 // 3).clip(hold)
        return event, rng.integers(0, latest.clip(0) + 1)

    def windows(
        self, event: np.ndarray, offset: np.ndarray, longest: int, warmup: int, hold: int, device: str
    ) -> Windows:
        """Windows whose warm-up begins `offset` steps into each `event`, with a row every `hold` steps."""
        start, last = self.first[event] + offset + warmup, (self.first + self.length - 1)[event]
        steps = max(1, min(longest, (last - start).max()) // hold)
        wanted = start + hold * np.arange(steps + 1)[:, None]
        rows = np.minimum(wanted, last)
        past = start + np.arange(-warmup, 1)[:, None]
        states = self.states.take(rows, axis=1)
        recorded = wanted <= last
        # Padding keeps the leader rolling, so that unscored steps stay ordinary numbers.
        travel = np.where(
            recorded[1:], np.diff(self.leader_position[rows], axis=0), states[2, 1:] * hold * DT
        )
        gap, speed, leader_speed = torch.as_tensor(states, device=device)
        observed = torch.as_tensor(self.states.take(past, axis=1), device=device)
        return Windows(
            History(observed[0], observed[1], observed[2], hold * DT),
            gap,
            speed,
            leader_speed,
            torch.as_tensor(travel, dtype=torch.float32, device=device),
            torch.as_tensor(recorded, device=device),
            event,
        )
