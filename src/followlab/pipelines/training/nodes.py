"""Training and cross-validation. No test event enters here. `plan` holds the arguments of `plan_jobs`."""

import logging
from collections import Counter
from typing import Any

import pandas as pd

from followlab.core.columns import IDENTITY
from followlab.core.errors import Unsupported
from followlab.core.imports import resolve
from followlab.drivers.store import describe, load_model, with_facts
from followlab.events.groups import of_group
from followlab.learning import cross_validation
from followlab.learning.borrowing import borrow, refuse_untraceable, shared_events
from followlab.learning.fits import fit_all
from followlab.learning.jobs import plan_jobs
from followlab.learning.reward_maps import reward_maps

logger = logging.getLogger(__name__)


def compare_with_borrowed(
    events: pd.DataFrame, borrowed_events: pd.DataFrame | None, drivers_from: str | None, label: str
) -> dict[str, Any]:
    """What borrowed drivers are checked against. Empty without any, so that a new title retrains nothing."""
    if not drivers_from:
        return {}
    return {"name": drivers_from, "label": label, "shared_events": shared_events(events, borrowed_events)}


def train_drivers(
    model: str,
    events: pd.DataFrame,
    borrowed: dict[str, bytes] | None,
    borrowing: dict[str, Any],
    split_seed: int,
    classic: bool,
    outputs: tuple[str, ...],
    **plan: Any,
) -> list[Any]:
    """Trains a driver for each group and seed, or takes those of `drivers_from`."""
    if not borrowing:
        fits = fit_all(plan_jobs(model, events=events, **plan), events, split_seed, classic)
    elif borrowed:
        refuse_untraceable(borrowed, borrowing["shared_events"])
        fits = borrow(borrowed, plan["groups"], borrowing["label"], split_seed)
    else:
        raise Unsupported(f"'{borrowing['name']}' has no {model} driver. Run its `train_{model}` first.")
    _tell_notes(fits.summary)
    results = {"fitted_drivers": fits.drivers, "fit_summary": fits.summary, "fitted_rewards": fits.rewards}
    results |= fits.tables
    if undeclared := [name for name, value in results.items() if len(value) and name not in outputs]:
        logger.warning("%s: not saved, since no `Algorithm` declares it: %s.", model, ", ".join(undeclared))
    return [results.get(name, pd.DataFrame(columns=IDENTITY)) for name in outputs]


def _tell_notes(summary: pd.DataFrame) -> None:
    """Each note once, however many groups and seeds share it."""
    for model, own in summary.groupby("model", sort=False):
        for note, count in Counter(filter(None, own["notes"].str.split("; ").explode())).items():
            share = f", in {count} of {len(own)} drivers (see training.csv)" if len(own) > 1 else ""
            logger.warning("%s: %s%s.", model, note, share)


def add_credit(
    label: str, credit: str, licence: str, summary: pd.DataFrame, *folders: dict[str, bytes]
) -> list[Any]:
    """The training table, its cost per group, and each folder's files, with the data named in them.

    This is apart from training so that new wording retrains nothing. Borrowed drivers keep their own facts.
    """
    origin = {"trained_on": label, "credit": credit, "licence": licence}
    if "trained_on" not in summary:
        summary = summary[IDENTITY].assign(**origin).join(summary.drop(columns=IDENTITY))
        folders = tuple(
            {name: with_facts(saved, **origin) for name, saved in files.items()} for files in folders
        )
    cost = summary.groupby(["model", "group"], as_index=False).agg(
        training_events=("training_events", "first"),
        training_s=("training_s", "mean"),
        trained_on=("trained_on", "first"),
    )
    return [summary, cost, *folders]


def cross_validate(events: pd.DataFrame, folds: int, split_seed: int, **plan: Any) -> pd.DataFrame:
    if not folds:
        raise Unsupported("Cross-validation needs `folds=`.")
    return cross_validation.cross_validate(plan_jobs(events=events, **plan), events, folds, split_seed)


def map_rewards(
    rewards: dict[str, bytes], events: pd.DataFrame, label: str, model: str, reward_class: str
) -> pd.DataFrame:
    if not rewards:
        raise Unsupported("Rewards are mapped where they were learned, not with `drivers_from=`.")
    resolve(reward_class)  # loading a file never imports a user's module
    by_group: dict[str, list] = {}
    for saved in rewards.values():
        by_group.setdefault(describe(saved)["group"], []).append(load_model(saved))
    own = events[events["split"] != "extra"]
    maps = [
        reward_maps(models, of_group(own, group)).assign(group=group) for group, models in by_group.items()
    ]
    return pd.concat(maps, ignore_index=True).assign(model=model, data=label)
