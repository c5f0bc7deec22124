"""Stretches of consecutive track rows, and the ways in which a rule cuts them."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from followlab.core.columns import ranges, starts_of
from followlab.core.units import RATE

TURN_WINDOW = 15 * RATE  # steps


class Stretches(NamedTuple):
    """Stretch i is rows `begin[i]:end[i]`. They are in order and do not overlap."""

    begin: np.ndarray
    end: np.ndarray

    @property
    def steps(self) -> np.ndarray:
        return self.end - self.begin

    def rows(self) -> np.ndarray:
        """Every row of every stretch."""
        return ranges(self.steps, self.begin)

    def only(self, chosen: np.ndarray) -> "Stretches":
        """The stretches that a mask over them chooses."""
        return Stretches(self.begin[chosen], self.end[chosen])

    def where(self, allowed: np.ndarray) -> "Stretches":
        """The parts whose rows a mask over all rows allows."""
        parts = self.cut(starts_of(allowed)[1:-1])
        return parts.only(allowed[parts.begin])

    def cut(self, rows: np.ndarray) -> "Stretches":
        """Start a new stretch at each of these rows, which are distinct."""
        if not len(self.begin):
            return self
        owner = np.searchsorted(self.begin, rows) - 1
        rows = rows[(owner >= 0) & (rows < self.end[owner])]
        return Stretches(np.sort(np.append(self.begin, rows)), np.sort(np.append(self.end, rows)))

    def at_most(self, longest: int) -> "Stretches":
        """Cut each stretch into the fewest equal pieces of at most `longest` steps."""
        pieces = -(-self.steps // longest)
        number = ranges(pieces)
        begin, steps, pieces = (np.repeat(values, pieces) for values in (self.begin, self.steps, pieces))
        return self.cut((begin + steps * number // pieces)[number > 0])

    def straight(self, heading: np.ndarray, limit: float) -> "Stretches":
        """The parts whose heading stays within `limit` over every window. Short ones are judged whole."""
        heading = np.unwrap(heading)
        from_row = {"size": TURN_WINDOW, "origin": -(TURN_WINDOW // 2)}
        turn = maximum_filter1d(heading, **from_row) - minimum_filter1d(heading, **from_row)
        long, short = self.only(self.steps >= TURN_WINDOW), self.only(self.steps < TURN_WINDOW)
        windows = Stretches(long.begin, long.end - TURN_WINDOW + 1).where(turn <= limit)
        end = windows.end + TURN_WINDOW - 1
        begin = np.maximum(windows.begin, np.append(0, end[:-1]))
        short = short.only(
            np.array([np.ptp(heading[a:b]) <= limit for a, b in zip(*short, strict=True)], bool)
        )
        return Stretches(np.sort(np.append(begin, short.begin)), np.sort(np.append(end, short.end)))
