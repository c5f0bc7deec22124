"""The nodes of the template that score. Only these take test events."""

from __future__ import annotations

from typing import TYPE_CHECKING

from followlab.core.errors import Unsupported
from followlab.pipelines.saved_drivers import import_custom
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    from collections.abc import Iterator

    import pandas as pd

    from followlab.drivers.base import Driver
    from followlab.learning.settings import CustomModel
    from followlab.sources.settings import SourceSettings


def _with_events(
    drivers: dict[str, bytes], events: pd.DataFrame, warmup_s: float
) -> Iterator[tuple[dict, Driver, pd.DataFrame]]:
    """Each saved driver that has test events of its group."""
    from followlab.drivers.store import describe, load_driver
    from followlab.events.groups import of_group
    from followlab.simulation.rollout import outlasting

    events, found = outlasting(events, warmup_s), False
    for saved in drivers.values():
        facts = describe(saved)
        if len(own := of_group(events, facts["group"])):
            found = True
            yield {key: facts[key] for key in ("model", "group", "seed")}, load_driver(saved), own
    if not found:
        raise Unsupported("No test event belongs to the chosen `groups`.")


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

    from followlab.core.threads import one_thread
    from followlab.drivers.store import describe
    from followlab.scoring.leaderboard import score_table
    from followlab.scoring.metrics import score_events
    from followlab.simulation.rollout import drive

    import_custom(custom or {})
    rollouts, scores = [], []
    with one_thread():
        for identity, driver, own in _with_events(drivers, events, warmup_s):
            driven = drive(driver, own, warmup_s)
            rollouts.append(driven.assign(**identity))
            scores.append(score_events(driven, own).assign(**identity))
    event_scores = pd.concat(scores, ignore_index=True)
    trained_on = describe(next(iter(drivers.values())))["trained_on"]
    table = labelled(score_table(event_scores), source, pairs, warmup_s).assign(trained_on=trained_on)
    return pd.concat(rollouts, ignore_index=True), event_scores, table


def predict_bands(
    drivers: dict[str, bytes], events: pd.DataFrame, source: SourceSettings, warmup_s: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    import pandas as pd

    from followlab.core.threads import one_thread
    from followlab.drivers.adaptive import AdaptiveDriver
    from followlab.drivers.population import bands

    with one_thread():
        table = pd.concat(
            bands(driver, own, warmup_s, seed=identity["seed"]).assign(**identity)
            for identity, driver, own in _with_events(drivers, events, warmup_s)
            if isinstance(driver, AdaptiveDriver)
        )
    widths = table.assign(width=table["gap_high"] - table["gap_low"]).groupby(
        ["model", "group"], as_index=False
    )
    coverage = widths.agg(coverage=("covered", "mean"), mean_width=("width", "mean"))
    return table.reset_index(drop=True), coverage.assign(warmup_s=warmup_s, data=source.label)


def score_folds(source: SourceSettings, pairs: str, warmup_s: float, *fold_scores: object) -> pd.DataFrame:
    import pandas as pd

    from followlab.scoring.leaderboard import score_table

    return labelled(score_table(pd.concat(available(fold_scores))), source, pairs, warmup_s)
