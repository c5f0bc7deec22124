"""Every saved driver through the stress test."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from followlab.core.errors import Unsupported
from followlab.core.imports import resolve

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd

    from followlab.learning.settings import CustomModel
    from followlab.simulation.conditions import Conditions
    from followlab.simulation.stress_settings import StressSettings
    from followlab.sources.settings import SourceSettings


def saved_drivers(folders: Sequence[Any]) -> dict[str, bytes]:
    """The files of all models that have any."""
    saved = {name: data for folder in folders if isinstance(folder, dict) for name, data in folder.items()}
    if not saved:
        raise Unsupported(folders[0].reason)
    return saved


def import_custom(custom: dict[str, CustomModel]) -> None:
    for model in custom.values():
        resolve(str(model.learner or model.driver))  # loading a driver never imports a user's module


def _stress_one(
    item: tuple[bytes, str, Conditions, dict[str, CustomModel]], settings: StressSettings
) -> dict[str, pd.DataFrame]:
    from followlab.drivers.store import describe, load_driver
    from followlab.simulation.stress import stress_test

    saved, _, conditions, custom = item
    import_custom(custom)
    facts = describe(saved)
    tables = stress_test(load_driver(saved), conditions, settings)
    for table in tables.values():
        for key in ("seed", "group", "model"):
            table.insert(0, key, facts[key])
    return tables


def stress_drivers(
    events: pd.DataFrame,
    settings: StressSettings,
    source: SourceSettings,
    custom: dict[str, CustomModel],
    *folders: Any,
) -> list[pd.DataFrame]:
    import pandas as pd

    from followlab.drivers.store import describe
    from followlab.events.groups import ALL
    from followlab.simulation.conditions import Conditions
    from followlab.simulation.equilibrium import recorded_flow
    from followlab.simulation.stress import over_seeds
    from followlab.storage.partitions import map_partitions

    drivers = saved_drivers(folders)  # first: without events there are none, and this gives the reason
    if not settings.styles:
        drivers = {
            name: saved for name, saved in drivers.items() if describe(saved)["group"] == ALL
        } or drivers
    conditions = Conditions.of(events[events["split"] != "extra"])
    # The class is named so that an edit to a driver's code makes its results stale.
    items = {name: (saved, describe(saved)["class"], conditions, custom) for name, saved in drivers.items()}
    parts = map_partitions(partial(_stress_one, settings=settings), items, "Stress test")
    summary, cases, gains, flow, platoons = (
        parts[name].concat() for name in ("summary", "cases", "gains", "flow_density", "trajectories")
    )
    first_seed = platoons["seed"] == platoons.groupby(["model", "group"])["seed"].transform("min")
    recorded = recorded_flow(conditions).assign(model="recorded", group=ALL, seed=flow["seed"].min())
    tables = (
        over_seeds(summary).sort_values("group", kind="stable"),
        cases,
        gains,
        pd.concat([flow, recorded]),
        platoons[first_seed],
    )
    return [table.reset_index(drop=True).assign(data=source.label) for table in tables]
