"""Every saved driver through the stress test."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from followlab.pipelines.saved_drivers import import_drivers, saved_drivers

if TYPE_CHECKING:
    import pandas as pd

    from followlab.learning.custom import CustomModel
    from followlab.simulation.conditions import Conditions
    from followlab.simulation.stress_settings import StressSettings
    from followlab.sources.settings import SourceSettings


def _stress_one(
    saved: bytes, conditions: Conditions, settings: StressSettings, custom: dict[str, CustomModel]
) -> dict[str, pd.DataFrame]:
    from followlab.drivers.store import describe, load_driver
    from followlab.simulation.stress import stress_test

    import_drivers(custom)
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
    from followlab.workflow.datasets.partitions import map_partitions

    drivers = saved_drivers(folders)  # first: without events there are none, and this gives the reason
    if not settings.styles:
        drivers = {
            name: saved for name, saved in drivers.items() if describe(saved)["group"] == ALL
        } or drivers
    conditions = Conditions.of_checked(events[events["split"] != "extra"])
    stress_one = partial(_stress_one, conditions=conditions, settings=settings, custom=custom)
    parts = map_partitions(stress_one, drivers, "Stress test")
    summary, cases, gains, flow, platoons = (
        parts[name].concat() for name in ("summary", "cases", "gains", "flow_density", "trajectories")
    )
    first_seed = platoons["seed"] == platoons.groupby(["model", "group"])["seed"].transform("min")
    recorded = recorded_flow(conditions).assign(model="recorded", group=ALL, seed=flow["seed"].min())
    tables = (
        over_seeds(summary).sort_values("group", kind="stable", key=lambda group: group.replace(ALL, "")),
        cases,
        gains,
        pd.concat([flow, recorded]),
        platoons[first_seed],
    )
    return [table.reset_index(drop=True).assign(data=source.label) for table in tables]
