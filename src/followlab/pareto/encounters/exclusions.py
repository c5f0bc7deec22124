"""Steps that an analysis must not count: driving that was read twice, and drivers held out for a test."""

import numpy as np
import pandas as pd

from followlab.core.columns import ranges, without_unused
from followlab.tracks.digests import Digests, find_matches
from followlab.tracks.overlaps import chains, name_order

RESOLUTIONS = {"x": 0.15, "y": 0.15, "speed": 0.03}  # m, m, m/s

Encounters = tuple[pd.DataFrame, pd.DataFrame]  # steps, pairs


def without_repeats(steps: pd.DataFrame, pairs: pd.DataFrame) -> Encounters:
    """Where recordings overlap, each timestep of an ego is taken from one of them."""
    starts = np.append(np.flatnonzero(steps["stretch_step"] == 0), len(steps))
    states = steps[list(RESOLUTIONS)].to_numpy()
    matches = find_matches(Digests.of(list(states.T), list(RESOLUTIONS.values()), starts))
    # Within a scene, a vehicle that drives just as an earlier one did is still another vehicle.
    scenes = steps["scene"].iloc[starts[:-1]].astype(str).to_numpy()
    matches = matches[scenes[matches["query"]] != scenes[matches["known"]]]
    kept = np.ones(len(steps), bool)
    for chain in chains(states, starts, matches, name_order(pd.Series(scenes))):
        for series in (chain.first, *chain.repeated):
            kept[starts[series] : starts[series + 1]] = False
        for _, begin, end in chain.parts:
            kept[begin:end] = True
    return _only(steps, pairs, kept)


def without_vehicles(steps: pd.DataFrame, pairs: pd.DataFrame, vehicles: pd.DataFrame) -> Encounters:
    """Less every trace of how these (`scene`, `vehicle`) drive: as an ego, its follower or an agent."""
    unwanted = pd.MultiIndex.from_frame(vehicles[["scene", "vehicle"]])

    def among(scene: pd.Categorical, vehicle: pd.Series) -> np.ndarray:
        return pd.MultiIndex.from_arrays([scene, vehicle]).isin(unwanted)

    scene = steps["scene"].array
    pairs = pairs[~among(scene.take(pairs["step"]), pairs["agent"])]
    steps = steps.assign(agents=np.bincount(pairs["step"], minlength=len(steps)))
    return _only(steps, pairs, ~among(scene, steps["ego"]) & ~among(scene, steps["follower"]))


def _only(steps: pd.DataFrame, pairs: pd.DataFrame, kept: np.ndarray) -> Encounters:
    if kept.all():
        return steps, pairs.reset_index(drop=True)
    rows = np.flatnonzero(kept)
    since_cut = ranges(np.diff(np.flatnonzero(np.diff(rows, prepend=-2, append=-2) != 1)))
    steps = steps[kept].assign(stretch_step=lambda left: np.minimum(left["stretch_step"], since_cut))
    pairs = pairs[kept[pairs["step"]]].assign(step=lambda left: (np.cumsum(kept) - 1)[left["step"]])
    return without_unused(steps.reset_index(drop=True)), without_unused(pairs.reset_index(drop=True))
