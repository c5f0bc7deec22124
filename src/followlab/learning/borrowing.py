"""Drivers that another run trained, and the checks that they have not learned from this run's test events."""

import pandas as pd

from followlab.core.columns import IDENTITY
from followlab.core.errors import InputError, Unsupported
from followlab.drivers.store import describe
from followlab.learning.fits import Fits
from followlab.simulation.batch import EventSet


def shared_events(ours: pd.DataFrame, theirs: pd.DataFrame | None) -> int | None:
    """How many of our events the source run also read; None if its events are no longer stored."""
    if theirs is None:
        return None
    own, known = (EventSet.from_table(events).digests() for events in (ours, theirs))
    return len(own.among(known.thinned()))


def refuse_untraceable(drivers: dict[str, bytes], shared: int | None) -> None:
    """A file of format 1 has no digests, so its source run must share no event with ours."""
    if shared == 0 or all(describe(data)["format"] > 1 for data in drivers.values()):
        return
    if shared is None:
        why = "and their events are no longer stored, so they might"
    else:
        why = f"on data that holds {shared:,} of this run's events, in other splits, so they would"
    raise InputError(
        f"These drivers were trained by followlab 0.1, {why} be tested on their own training events. "
        "Train them again."
    )


def borrow(drivers: dict[str, bytes], groups: list[str] | None, label: str, split_seed: int) -> Fits:
    """The drivers of `groups`, with what their files say of them. `label` and `split_seed` are this run's."""
    if groups:
        drivers = {name: data for name, data in drivers.items() if describe(data)["group"] in groups}
    if not drivers:
        raise Unsupported("None of the borrowed drivers belongs to the chosen `groups`.")
    facts = pd.DataFrame([describe(data) for data in drivers.values()])
    if facts["trained_on"][0] == label and facts["split_seed"][0] != split_seed:
        raise InputError(
            f"These drivers learned from {label} with split_seed={facts['split_seed'][0]}. "
            "Use that seed here too, or they would be tested on their own training events."
        )
    summary = facts[[*IDENTITY, "trained_on", "warmup_s", "training_events"]]
    return Fits(drivers, summary.assign(training_s=0.0, parameters="", notes=""))
