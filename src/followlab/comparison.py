"""The leaderboard of any drivers, without a project."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from followlab.core.errors import InputError
from followlab.drivers.adapters import as_driver
from followlab.drivers.base import Driver
from followlab.events.checks import checked
from followlab.events.groups import ALL, of_group
from followlab.learning.algorithm import Algorithm
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.task import Trained
from followlab.learning.training import check_group, job_of, without_test
from followlab.scoring.leaderboard import score_table
from followlab.scoring.metrics import score_events
from followlab.simulation.rollout import outlasting, simulate


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    events: pd.DataFrame,
    *,
    group: str = ALL,
    seed: int = 0,
    seeds: int = 1,
    warmup_s: float = 0.0,
    check_units: bool = True,
) -> pd.DataFrame:
    """The leaderboard of several models on the test events, with the intervals that `evaluation` gives.

    Args:
        models: A list, or a dict by the names to show. Each is a built-in model's name or an `Algorithm`,
            which is trained here on the other events; or the result of `train`, a `Driver`, or anything
            that `as_driver` takes. In a dict, a list of trained ones is one model's seeds.
        events: A table of events. Those marked `test` are scored, or all if there is no column `split`.
            A driver that learned from any of those is refused.
        group: `all`, or the style whose events count.
        seed: The first seed of the models that are trained here.
        seeds: How many seeds to train of each. Scores are means over seeds.
        warmup_s: Seconds of the recorded follower that a model may watch first.
        check_units: False skips the checks of units.

    Returns:
        A row for each model, best first, with the columns of `leaderboard.csv` that concern scores.
    """
    if seeds < 1:
        raise InputError(f"seeds cannot be {seeds}: train at least one.")
    # All that can be wrong is found before any training.
    entrants = {
        name: _entrants(name, model, group, range(seed, seed + seeds), warmup_s)
        for name, model in _named(models).items()
    }
    events = checked(events, check_units=check_units)
    check_group(events, group)
    untrained = [name for name, own in entrants.items() if isinstance(own[0], Job)]
    if "split" not in events and untrained:
        raise InputError(
            f"{untrained[0]} needs training and test events, but these have no `split`. "
            "`read_events(events)` deals them to splits."
        )
    test = of_group(events[events["split"] == "test"] if "split" in events else events, group)
    if test.empty:
        raise InputError(f"No event of group {group} is marked `test`.")
    test = outlasting(test, warmup_s)

    def scores(name: str, entrant: Job | Driver) -> pd.DataFrame:
        if isinstance(entrant, Job):
            entrant = run(entrant, task_of(entrant, without_test(events))).driver
        try:
            return score_events(simulate(entrant, test, warmup_s), test)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    event_scores = [
        scores(name, entrant).assign(model=name, group=group, seed=number)
        for name in sorted(entrants, key=untrained.__contains__)
        for number, entrant in enumerate(entrants[name], seed)
    ]
    table = score_table(pd.concat(event_scores, ignore_index=True))
    table.insert(2, "warmup_s", warmup_s)
    return table


def _named(models: Mapping[str, Any] | Sequence[Any]) -> dict[str, Any]:
    if not isinstance(models, Mapping):
        given = models if isinstance(models, list | tuple) else [models]
        if len(models := {_name_of(model): model for model in given}) < len(given):
            raise InputError("Two models have the same name. Give them as a dict, by names of your own.")
    if not models:
        raise InputError("There is no model to compare.")
    return dict(models)


def _name_of(model: Any) -> str:
    if isinstance(model, str):
        return model
    if isinstance(model, Algorithm):
        return model.label or model.learn.__name__
    model = model.driver if isinstance(model, Trained) else model
    return getattr(getattr(model, "function", model), "__name__", type(model).__name__)


def _entrants(name: str, model: Any, group: str, seeds: range, warmup_s: float) -> list[Job | Driver]:
    """One for each seed."""
    if isinstance(model, str | Algorithm):
        return [job_of(model, group, seed, warmup_s, {}) for seed in seeds]
    if not (trained := model if isinstance(model, list | tuple) else [model]):
        raise InputError(f"The list for {name} is empty.")
    return [as_driver(each.driver if isinstance(each, Trained) else each) for each in trained]
