"""Who drives: a name from the data's content and ids, never from a path or from the other data."""

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, ranges
from followlab.core.units import RATE
from followlab.tracks.digests import hash_rounded
from followlab.tracks.schema import Recording

CHANGES = 6  # of the state, a second or more apart, that tell one start from another
RESOLUTION = 0.09  # m, m/s; an odd multiple of 0.01, so that a copy with two decimals rounds alike
_IDS_BEFORE_DIGEST = r"^.*[#:](?=[0-9a-f]{12}$)"
_DIGEST_AFTER_IDS = r"#[0-9a-f]{12}$"


def opening_digests(states: list[np.ndarray], starts: np.ndarray) -> list[str]:
    """A digest of how each series begins, which later steps leave as it is.

    It waits for changes, as simulated runs often begin with the same steady driving.
    """
    hashes = hash_rounded(states, [RESOLUTION] * len(states))
    changed = hashes != np.roll(hashes, 1)
    changed[starts[:-1]] = True
    rank = np.cumsum(changed)
    rank -= np.repeat(rank[starts[:-1]], np.diff(starts))
    weights = np.where(changed & (rank < CHANGES), 2 * rank + 1, 0).astype(np.uint64)
    return [f"{total:016x}"[:12] for total in np.add.reduceat(hashes * weights, starts[:-1]).tolist()]


def name_drivers(tracks: pd.DataFrame, starts: np.ndarray, recording: Recording) -> pd.Categorical:
    """Each row's driver, from resampled tracks that are not yet smoothed. The source's own `driver` wins.

    The name is `<ids>#<digest>` where the ids alone decide the split, and else `<ids>:<digest>`.
    """
    steps = np.diff(starts)
    seconds = np.maximum((steps - 1) // RATE, 1)
    first = np.repeat(starts[:-1], seconds)
    rows = first + RATE * ranges(seconds)
    if recording.ready_made:  # not the gap, which a corrected vehicle length would change
        states = [tracks["speed"].to_numpy()[rows]]
    else:
        x, y = tracks["x"].to_numpy(), tracks["y"].to_numpy()
        later = np.minimum(rows + RATE, np.repeat(starts[1:] - 1, seconds))
        states = [x[first], y[first], np.hypot(x[later] - x[rows], y[later] - y[rows])]
    heads = tracks.iloc[starts[:-1]].assign(digest=opening_digests(states, np.append(0, np.cumsum(seconds))))
    # A vehicle of ready-made pairs has a track in each pair, and is known by one in which it follows.
    ranked = heads.sort_values("leader", key=pd.isna, kind="stable") if recording.ready_made else heads
    digest = ranked.groupby(["scene", "vehicle"])["digest"].transform("first")[heads.index]
    # Only what a scene's name adds to the recording's is surely the data's own, and no file's name.
    scene, prefix = heads["scene"].astype(str) + "/", recording.name + "/"
    vehicle = heads["vehicle"].astype(str)
    ids = scene.str.removeprefix(prefix).where(scene.str.startswith(prefix), "") + vehicle
    lasting = vehicle.map(recording.lasting_ids).astype("str") + "#"
    derived = as_text(lasting.fillna(ids + ("#" if recording.own_ids else ":")) + digest).repeat(steps)
    if "driver" not in tracks:
        return derived
    either = pd.CategoricalDtype(tracks["driver"].cat.categories.union(derived.categories))
    named = tracks["driver"].astype(either)
    return named.fillna(pd.Series(derived, dtype=either)).array.remove_unused_categories()


def among(drivers: pd.Series, others: pd.Series) -> pd.Series:
    """Which drivers are among the others, by their digests or by their ids."""
    ours, theirs = (
        names.astype(str).str.replace(_IDS_BEFORE_DIGEST, "", regex=True) for names in (drivers, others)
    )
    return ours.isin(theirs) | split_keys(drivers).isin(split_keys(others))


def split_keys(drivers: pd.Series) -> pd.Series:
    """What decides each driver's split: the data's own ids, which every excerpt shares, or the whole name."""
    return drivers.astype(str).str.replace(_DIGEST_AFTER_IDS, "", regex=True).str.lower()
