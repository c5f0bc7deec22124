"""Runs training jobs in parallel and gathers what they leave: model files and tables."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from followlab.core.errors import InputError, Unsupported
from followlab.drivers.store import IDENTITY, describe, to_bytes
from followlab.learning.jobs import Job, run, task_of
from followlab.parallel.tasks import parallel_map
from followlab.simulation.batch import EventSet

SUFFIX = ".safetensors"
LITTLE_STEPS = 500_000  # a baseline is fitted to these before workers would have started


@dataclass(frozen=True)
class Products:
    drivers: dict[str, bytes]
    rewards: dict[str, bytes]
    training: pd.DataFrame  # a row per driver
    curves: pd.DataFrame
    event_fits: pd.DataFrame


def _produce(job: Job, events: pd.DataFrame, origin: dict) -> Products:
    trained = run(job, task_of(job, events))
    identity = {key: getattr(job, key) for key in IDENTITY}
    facts = identity | origin | {"warmup_s": job.warmup_s, "training_events": trained.events}
    fitted = {} if trained.driver.state_dict() else trained.driver.arguments
    training = facts | {
        "training_s": trained.training_s,
        "parameters": ", ".join(
            f"{name} {value:.4g}" for name, value in fitted.items() if isinstance(value, float)
        ),
        "notes": "; ".join(trained.notes),
    }
    return Products(
        {job.name + SUFFIX: to_bytes(trained.driver, **facts)},
        {job.name + SUFFIX: to_bytes(trained.reward, **facts)} if trained.reward else {},
        pd.DataFrame([training]),
        trained.curve.assign(**identity),
        trained.tables.get("event_fits", pd.DataFrame()).assign(**identity),
    )


def produce(jobs: list[Job], events: pd.DataFrame, origin: dict, classic: bool) -> Products:
    little = classic and len(jobs) * len(events) < LITTLE_STEPS
    parts = parallel_map(partial(_produce, events=events, origin=origin), jobs, "Training", little=little)
    return Products(
        {name: data for part in parts for name, data in part.drivers.items()},
        {name: data for part in parts for name, data in part.rewards.items()},
        pd.concat([part.training for part in parts], ignore_index=True),
        pd.concat([part.curves for part in parts], ignore_index=True),
        pd.concat([part.event_fits for part in parts], ignore_index=True),
    )


def borrow(drivers: dict[str, bytes], here: dict, groups: list[str] | None) -> Products:
    """Drivers trained elsewhere, with what their files say of them. `here` is our own events' origin."""
    drivers = {
        name: data for name, data in drivers.items() if not groups or describe(data)["group"] in groups
    }
    if not drivers:
        raise Unsupported("None of the borrowed drivers belongs to the chosen `groups`.")
    facts = pd.DataFrame([describe(data) for data in drivers.values()])
    if facts["trained_on"][0] == here["trained_on"] and facts["split_seed"][0] != here["split_seed"]:
        raise InputError(
            f"These drivers learned from {here['trained_on']} with split_seed={facts['split_seed'][0]}. "
            "Use that seed here too, or they would be tested on their own training events."
        )
    training = facts[[*IDENTITY, "trained_on", "warmup_s", "training_events"]]
    nothing = pd.DataFrame(columns=IDENTITY)
    return Products(drivers, {}, training.assign(training_s=0.0, parameters="", notes=""), nothing, nothing)


def refuse_untraceable(drivers: dict[str, bytes], theirs: pd.DataFrame | None, ours: pd.DataFrame) -> None:
    """A file of format 1 has no digests, so all that its lender read must be other driving than ours."""
    if all(describe(data)["format"] > 1 for data in drivers.values()):
        return
    if theirs is None:
        why = "and their events are no longer stored, so they might"
    else:
        own, known = (EventSet.from_table(events).digests() for events in (ours, theirs))
        if not (shared := len(own.among(known.thinned()))):
            return
        why = f"on data that holds {shared:,} of this run's events, in other splits, so they would"
    raise InputError(
        f"These drivers were trained by followlab 0.1, {why} be tested on their own training events. "
        "Train them again."
    )
