"""Do people drive differently behind an AV? The events that can tell, and their gaps and fitted traits."""

import numpy as np
import pandas as pd

from followlab.core.errors import Unsupported
from followlab.events.index import index_events, labelled_steps
from followlab.events.schema import is_pair
from followlab.leader_comparison.matching import KINDS, in_shared_bands, matched_means
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.idm_fit import fit_each_event
from followlab.simulation.batch import EventSet
from followlab.simulation.conditions import MOVING

STEP_UNITS = {"speed": "m/s", "gap": "m", "time_gap": "s", "headway": "s"}
TRAIT_UNITS = {
    "idm_headway": "s",
    "idm_standstill_gap": "m",
    "idm_acceleration": "m/s²",
    "idm_deceleration": "m/s²",
    "idm_desired_speed": "m/s",
}
COMPARISONS = len(STEP_UNITS | TRAIT_UNITS)
FITS_PER_KIND = 500
EVENT_BAND_FACTOR = 2  # whole events are far fewer than steps, so their bands are wider


def comparable_events(events: pd.DataFrame, pairs: str = "human", split_seed: int = 0) -> pd.DataFrame:
    """The non-test events of humans behind an AV or a human-driven car, with their `driver` and `kind`.

    They are chosen whatever `pairs` says, but a test driver of `pairs` is left out too.
    """
    firsts = events.drop_duplicates("event").astype({"event": str})
    # People hang back from a truck for reasons of its own.
    firsts = firsts[is_pair(firsts, "human") & (firsts["leader_type"] != "truck")]
    kinds = pd.Series(np.where(firsts["leader_type"] == "av", *KINDS), firsts["event"])
    if kinds.nunique() < len(KINDS):
        raise Unsupported("Comparing leaders needs humans both behind an AV and behind a human.")
    indexes = {name: index_events(events, name, split_seed) for name in {"human", pairs}}
    tested = pd.concat(indexes).query("split == 'test'")["driver"]
    index = indexes["human"][~indexes["human"]["driver"].isin(tested)]
    labels = index.assign(kind=index["event"].map(kinds))[["event", "driver", "kind"]].dropna()
    columns = ["event", "time", "gap", "speed", "leader_speed", "leader_length"]
    return labelled_steps(events[columns], labels)


def matched_steps(events: pd.DataFrame, settings: LeaderSettings) -> pd.DataFrame:
    """The steps in motion, at the speeds where both kinds of leader were followed."""
    steps = in_shared_bands(events[events["speed"] >= MOVING], settings.speed_bin, settings.fewest_drivers)
    if steps.empty:
        raise Unsupported(
            f"At no speed do {settings.fewest_drivers} non-test drivers follow an AV and as many a human."
        )
    return steps


def fitted_traits(events: pd.DataFrame, bounds: IDMSettings, seed: int) -> pd.DataFrame:
    """IDM fitted to each event alone, beside the event's mean speed."""
    fits = pd.concat(
        fit_each_event(EventSet.from_table(own).at_most(FITS_PER_KIND), bounds, seed)
        for _, own in events.groupby("kind")
    )
    labels = events.groupby("event").agg({"driver": "first", "kind": "first", "speed": "mean"})
    return fits.set_index("event").add_prefix("idm_").join(labels)


def compare_following(
    events: pd.DataFrame, settings: LeaderSettings, bounds: IDMSettings, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure at matched speeds, and gaps and headways in each band. `speed` shows the match."""
    steps = matched_steps(events, settings)
    steps = steps.assign(
        time_gap=steps["gap"] / steps["speed"],
        headway=(steps["gap"] + steps["leader_length"]) / steps["speed"],
    )
    overall, by_speed = matched_means(steps, list(STEP_UNITS), COMPARISONS)
    traits = in_shared_bands(
        fitted_traits(events, bounds, seed), settings.speed_bin * EVENT_BAND_FACTOR, settings.fewest_drivers
    )
    if len(traits):
        of_traits, _ = matched_means(traits, list(TRAIT_UNITS), COMPARISONS)
        overall = pd.concat([overall, of_traits], ignore_index=True)
    by_speed = by_speed[by_speed["measure"] != "speed"].sort_values(["measure", "speed"], ignore_index=True)
    for table in (overall, by_speed):
        table.insert(1, "unit", table["measure"].map(STEP_UNITS | TRAIT_UNITS))
    return overall, by_speed
