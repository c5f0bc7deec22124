"""Series that hold the same driving, laid on one clock, so that each step of it is taken once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

AGREEMENT = 0.5  # m or m/s; series that part by more are two drives that only began alike
_NUDGES = (0, -1, 1, -2, 2)  # slow driving has the same digests a step or two apart


@dataclass
class Chain:
    """One drive, as the rows `begin:end` of each of the series that cover it, in order."""

    first: int  # the series that began earliest
    parts: list[list[int]]  # series, begin, end
    place: int  # of the last part's series, on the common clock
    repeated: dict[int, int] = field(default_factory=dict)  # the steps of each other series that were known


def chains(
    states: np.ndarray, starts: np.ndarray, matches: pd.DataFrame, rank: np.ndarray
) -> Iterator[Chain]:
    """Join the series that `matches` links. `states` has a row per step; of copies, least `rank` stays."""
    lengths = np.diff(starts)

    def difference(first: int, second: int, offset: int) -> np.ndarray:
        """Where step `offset + k` of the first is step `k` of the second."""
        steps = np.arange(max(0, -offset), min(lengths[second], lengths[first] - offset))
        return np.abs(states[starts[first] + offset + steps] - states[starts[second] + steps])

    links = defaultdict(list)
    for first, second, offset in matches[["query", "known", "offset"]].to_numpy().tolist():
        links[first].append((second, offset))
        links[second].append((first, -offset))
    while links:
        waiting = [next(iter(links))]
        places = {waiting[0]: 0}
        for first in waiting:
            for second, offset in links.pop(first):
                if second not in places:
                    errors = [difference(first, second, offset + nudge).mean() for nudge in _NUDGES]
                    places[second] = places[first] + offset + _NUDGES[np.argmin(errors)]
                    waiting.append(second)
        found: list[Chain] = []
        for series in sorted(places, key=lambda each: (places[each], -lengths[each], rank[each])):
            for chain in found:
                last, offset = chain.parts[-1], places[series] - chain.place
                shared = difference(last[0], series, offset)
                if len(shared) and shared[:, 0].max() < AGREEMENT:
                    chain.repeated[series] = len(shared)
                    if len(shared) < lengths[series]:
                        # Smoothing blurs a series' ends, so the seam lies in the middle of the overlap.
                        last[2] = max(last[1], starts[last[0]] + offset + len(shared) // 2)
                        seam = starts[series] + last[2] - starts[last[0]] - offset
                        chain.parts.append([series, seam, starts[series + 1]])
                        chain.place = places[series]
                    break
            else:
                found.append(Chain(series, [[series, starts[series], starts[series + 1]]], places[series]))
        yield from found


def name_order(*columns: pd.Series) -> np.ndarray:
    """A rank that puts `run` before `run (1)` and `backup/run`, so that a copy renames nothing."""
    texts = [column.astype(str) for column in reversed(columns)]
    keys = [key for text in texts for key in (pd.factorize(text, sort=True)[0], text.str.len())]
    return np.argsort(np.lexsort(keys))
