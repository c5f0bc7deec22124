"""The nodes of the template that score. Only these take test events."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from followlab.core.errors import Unsupported
from followlab.pipelines.saved_drivers import import_custom
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    from collections.abc import Callable

    import pandas as pd

    from followlab.drivers.adaptive import AdaptiveDriver
    from followlab.drivers.base import Driver
    from followlab.learning.custom import CustomModel
    from followlab.sources.settings import SourceSettings

LITTLE_STEPS = 1_000_000  # these are driven before workers would have started


def _for_each_driver(
    work: Callable[..., Any],
    drivers: dict[str, bytes],
    events: pd.DataFrame,
    warmup_s: float,
    custom: dict[str, CustomModel] | None = None,
) -> list[Any]:
    """`work(driver, its group's events, warmup_s, identity)` for each saved driver that has test events."""
    from followlab.drivers.store import describe
    from followlab.events.groups import ALL, of_group
    from followlab.parallel.tasks import parallel_map
    from followlab.simulation.rollout import outlasting

    events = outlasting(events, warmup_s)
    grouped = [(saved, describe(saved)["group"]) for saved in drivers.values()]
    grouped.sort(key=lambda driver: driver[1] != ALL)  # so that a refusal counts all events
    own = {group: of_group(events, group) for group in {group for _, group in grouped}}
    tasks = [(saved, own[group]) for saved, group in grouped if len(own[group])]
    if not tasks:
        raise Unsupported("No test event belongs to the chosen `groups`.")
    each = partial(_with_driver, work=work, warmup_s=warmup_s, custom=custom or {})
    return parallel_map(each, tasks, "Scoring", little=len(tasks) * len(events) < LITTLE_STEPS)


def _with_driver(
    task: tuple[bytes, pd.DataFrame],
    work: Callable[..., Any],
    warmup_s: float,
    custom: dict[str, CustomModel],
) -> Any:
    from followlab.drivers.store import IDENTITY, describe, load_driver

    saved, events = task
    import_custom(custom)
    facts = describe(saved)
    return work(load_driver(saved), events, warmup_s, {key: facts[key] for key in IDENTITY})


def labelled(table: pd.DataFrame, source: SourceSettings, pairs: str, warmup_s: float) -> pd.DataFrame:
    """A score table that says what it covers."""
    table.insert(2, "warmup_s", warmup_s)
    return table.assign(data=source.label, pairs=pairs)


def score_drivers(
    drivers: dict[str, bytes],
    events: pd.DataFrame,
    source: SourceSettings,
    pairs: str,
    warmup_s: float,
    learner: str,  # unused; it makes the driver's code, which a saved file only names, part of the recipe
    custom: dict[str, CustomModel] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    import pandas as pd

    from followlab.core.columns import join_tables
    from followlab.drivers.store import describe
    from followlab.scoring.leaderboard import score_table

    rollouts, scores = zip(*_for_each_driver(_score, drivers, events, warmup_s, custom), strict=True)
    event_scores = pd.concat(scores, ignore_index=True)
    trained_on = describe(next(iter(drivers.values())))["trained_on"]
    table = labelled(score_table(event_scores), source, pairs, warmup_s).assign(trained_on=trained_on)
    return join_tables(list(rollouts)), event_scores, table


def _score(driver: Driver, events: pd.DataFrame, warmup_s: float, identity: dict) -> tuple[pd.DataFrame, ...]:
    from followlab.scoring.metrics import score_events
    from followlab.simulation.rollout import simulate

    driven = simulate(driver, events, warmup_s)
    rollout = driven.assign(**identity).astype({"model": "category", "group": "category"})
    return rollout, score_events(driven, events).assign(**identity)


def _bands(driver: AdaptiveDriver, events: pd.DataFrame, warmup_s: float, identity: dict) -> pd.DataFrame:
    from followlab.drivers.population import bands_of

    return bands_of(driver, events, warmup_s, seed=identity["seed"]).assign(**identity)


def predict_bands(
    drivers: dict[str, bytes], events: pd.DataFrame, source: SourceSettings, warmup_s: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    import pandas as pd

    table = pd.concat(_for_each_driver(_bands, drivers, events, warmup_s))
    widths = table.assign(width=table["gap_high"] - table["gap_low"]).groupby(
        ["model", "group"], as_index=False
    )
    coverage = widths.agg(coverage=("covered", "mean"), mean_width=("width", "mean"))
    return table.reset_index(drop=True), coverage.assign(warmup_s=warmup_s, data=source.label)


def score_folds(source: SourceSettings, pairs: str, warmup_s: float, *fold_scores: object) -> pd.DataFrame:
    import pandas as pd

    from followlab.scoring.leaderboard import score_table

    return labelled(score_table(pd.concat(available(fold_scores))), source, pairs, warmup_s)
