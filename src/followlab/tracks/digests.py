"""Digests of driving, by which the same driving is known again under any name and in any excerpt.

Each state is rounded and hashed, and the hash of every half second is kept. Two series match where one's
hashes recur in the other at a fixed offset. Saved models hold these, so the hashing must never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from followlab.core.columns import ranges

STRIDE = 5  # steps between the hashes that are kept
SEED_LENGTH = 4  # hashes that must all recur before an offset is tried
FEWEST_MATCHES = 8  # 4 s of driving that varies; less can agree by chance
LEAST_SHARE = 0.5  # of the overlap; smoothing blurs an excerpt's ends, and rounding some of the rest
_BLOCK = 1 << 15  # rows that stay in the processor's cache
_BIN_SHIFT = 0.5013  # not 0.5, which would put round numbers on the bins' edges


def hash_rounded(columns: Sequence[np.ndarray], resolutions: Sequence[float]) -> np.ndarray:
    """A 64-bit hash of each row, after rounding each column to its resolution."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for start in range(0, len(hashes), _BLOCK):
        block = hashes[start : start + _BLOCK]
        for values, resolution in zip(columns, resolutions, strict=True):
            bins = np.floor(values[start : start + _BLOCK].astype(np.float64) / resolution + _BIN_SHIFT)
            block += bins.astype(np.int64).view(np.uint64)
            block *= np.uint64(0x9E3779B97F4A7C15)
            block ^= block >> np.uint64(29)
        block *= np.uint64(0xBF58476D1CE4E5B9)
    return hashes


@dataclass(frozen=True)
class Digests:
    """16-bit hashes of several series. Series i has `hashes[starts[i]:starts[i + 1]]`."""

    hashes: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], resolutions: Sequence[float], starts: np.ndarray) -> "Digests":
        """A hash for every step."""
        return cls((hash_rounded(columns, resolutions) >> np.uint64(48)).astype(np.uint16), starts)

    def thinned(self) -> "Digests":
        """Every STRIDE-th hash, which is enough to be matched against."""
        counts = -(-np.diff(self.starts) // STRIDE)
        rows = np.repeat(self.starts[:-1], counts) + STRIDE * ranges(counts)
        return Digests(self.hashes[rows], np.append(0, np.cumsum(counts)))

    def _heads(self, steps: int) -> np.ndarray:
        """The rows of each series' first so many steps."""
        return ranges(np.minimum(np.diff(self.starts), steps), self.starts[:-1])

    def _varies(self, stride: int) -> np.ndarray:
        """Where the state has changed. Standing or cruising looks the same in every recording."""
        varies = self.hashes != np.roll(self.hashes, stride)
        varies[self._heads(stride)] = False
        return varies

    def _seeds(self, varies: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that end a varied run of SEED_LENGTH hashes, and each run as one number."""
        changes = np.stack([np.roll(varies, lag * stride) for lag in range(SEED_LENGTH - 1)])
        varied = changes.sum(axis=0, dtype=np.int8) >= 2
        varied[self._heads((SEED_LENGTH - 1) * stride)] = False
        runs = np.column_stack([np.roll(self.hashes, lag * stride) for lag in range(SEED_LENGTH)])
        return np.flatnonzero(varied), runs.view(np.uint64).ravel()[varied]

    def _locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        series = np.searchsorted(self.starts, rows, "right") - 1
        return series, rows - self.starts[series]


def find_matches(query: Digests, known: Digests | None = None) -> pd.DataFrame:
    """Where step `offset + k` of the series `query` is step `k` of `known`; by default, among each other.

    `query` has every step, and `known` is thinned. There is a row for each such pair of series, with the
    `share` of their overlap that matches.
    """
    among_each_other = known is None
    known = known or query.thinned()
    known_varies, query_varies = known._varies(1), query._varies(STRIDE)
    known_rows, known_seeds = known._seeds(known_varies, 1)
    # A seed leads to its first place only, or many copies of one series would be compared pair by pair.
    first = ~pd.Index(known_seeds).duplicated()
    rows, seeds = query._seeds(query_varies, STRIDE)
    found = pd.Index(known_seeds[first]).get_indexer(seeds)
    series, step = query._locate(rows[found >= 0])
    other, other_step = known._locate(known_rows[first][found[found >= 0]])
    tried = pd.DataFrame({"query": series, "known": other, "offset": step - other_step * STRIDE})
    tried = (tried[series != other] if among_each_other else tried).drop_duplicates()

    series, other, offset = tried.to_numpy().T
    begin = np.maximum(0, -(offset // STRIDE))
    end = np.minimum(np.diff(known.starts)[other], -((offset - np.diff(query.starts)[series]) // STRIDE))
    trial, place = np.repeat(np.arange(len(tried)), end - begin), ranges(end - begin, begin)
    theirs = known.starts[other][trial] + place
    ours = (query.starts[series] + offset)[trial] + place * STRIDE
    informative = known_varies[theirs] | query_varies[ours]
    matches = np.bincount(trial, informative & (known.hashes[theirs] == query.hashes[ours]), len(tried))
    share = matches / np.bincount(trial, informative, len(tried)).clip(1)
    tried = tried.assign(matches=matches, share=share)[(matches >= FEWEST_MATCHES) & (share >= LEAST_SHARE)]
    best_first = tried.sort_values("matches", ascending=False, kind="stable")
    return best_first.drop_duplicates(["query", "known"], ignore_index=True).drop(columns="matches")
