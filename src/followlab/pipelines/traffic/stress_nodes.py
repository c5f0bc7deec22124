"""Every saved driver through the stress test."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from followlab.drivers.store import describe
from followlab.events.groups import ALL
from followlab.learning.custom import CustomModel
from followlab.learning.saved_drivers import load_with
from followlab.pipelines.model_inputs import made
from followlab.simulation.conditions import Conditions
from followlab.simulation.equilibrium import recorded_flow
from followlab.simulation.stress import over_seeds, stress_test
from followlab.simulation.stress_settings import StressSettings
from followlab.workflow.cache.tasks import map_partitions


def _stress_one(
    saved: bytes, conditions: Conditions, settings: StressSettings, driver_code: Sequence[str]
) -> dict[str, pd.DataFrame]:
    facts = describe(saved)
    tables = stress_test(load_with(saved, driver_code), conditions, settings)
    for table in tables.values():
        for key in ("seed", "group", "model"):
            table.insert(0, key, facts[key])
    return tables


def stress_drivers(
    events: pd.DataFrame,
    settings: StressSettings,
    label: str,
    custom: Mapping[str, CustomModel],
    driver_code: Sequence[str],
    **models: Any,
) -> list[pd.DataFrame]:
    # First: without events there are no drivers, and this gives the reason.
    drivers = {name: saved for folder in made(models, "fitted_drivers") for name, saved in folder.items()}
    if not settings.styles:
        drivers = {
            name: saved for name, saved in drivers.items() if describe(saved)["group"] == ALL
        } or drivers
    conditions = Conditions.of_checked(events[events["split"] != "extra"])
    code = [*driver_code, *(model.driver_code for model in custom.values())]
    stress_one = partial(_stress_one, conditions=conditions, settings=settings, driver_code=code)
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
    return [table.reset_index(drop=True).assign(data=label) for table in tables]
