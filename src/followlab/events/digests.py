"""The digests of events, which tell whether two tables, or a table and a model, share any driving."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd

from followlab.core.errors import InputError
from followlab.tracks.digests import Digests, find_matches

# m, m/s, m/s. Odd multiples of 0.01, so that a copy saved with two decimals rounds alike.
RESOLUTIONS = (0.15, 0.03, 0.03)


@dataclass(frozen=True)
class EventDigests:
    driving: Digests
    vehicles: np.ndarray  # (event, 2): hashes of the two parts of `origin`; 0 where it is not known

    @classmethod
    def of(cls, states: np.ndarray, starts: np.ndarray, labels: pd.DataFrame) -> "EventDigests":
        """From (3, steps) gaps, speeds and leader speeds, and a row of `labels` for each event."""
        origins = labels.reindex(columns=["origin"])["origin"].astype("str").fillna("")
        hashes = [crc32(part.encode()) for origin in origins for part in origin.partition("/")[::2]]
        vehicles = np.array(hashes, np.int64).reshape(-1, 2)
        # In single precision, as models see them.
        return cls(Digests.of(list(states.astype(np.float32, copy=False)), RESOLUTIONS, starts), vehicles)

    def thinned(self) -> "EventDigests":
        return EventDigests(self.driving.thinned(), self.vehicles)

    def matches(self, known: "EventDigests | None" = None) -> pd.DataFrame:
        """`find_matches`, and whether each pair is of the `same_scene` and of the `same_follower`."""
        found = find_matches(self.driving, known.driving if known else None)
        ours, theirs = self.vehicles[found["query"]], (known or self).vehicles[found["known"]]
        same_scene, same_follower = (ours == theirs).T
        return found.assign(same_scene=same_scene & (ours[:, 0] != 0), same_follower=same_follower)

    def among(self, known: "EventDigests") -> np.ndarray:
        """The events that share driving with `known`.

        Two vehicles tracked in one scene are two drives, however alike a deterministic simulation makes them.
        """
        found = self.matches(known)
        return found.loc[~found["same_scene"] | found["same_follower"], "query"].unique()


def refuse_learned(learned: int, events: int) -> None:
    """An error on events that a model learned from says nothing of how it drives elsewhere."""
    if learned:
        raise InputError(
            f"The model learned from {learned:,} of these {events:,} events, so it cannot be tested on them. "
            "Score it on the test events of the run that trained it, or on other recordings."
        )
