"""Saved drivers as ONNX files and SUMO vehicle types."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from followlab.core.errors import Unsupported
from followlab.pipelines.saved_drivers import import_drivers, saved_drivers
from followlab.pipelines.wiring import available

if TYPE_CHECKING:
    import pandas as pd

    from followlab.learning.algorithms.idm import IDMSettings
    from followlab.learning.custom import CustomModel
    from followlab.sources.settings import SourceSettings

logger = logging.getLogger(__name__)

CHECKED_EVENTS, CHECKED_S = 32, 60


def export_onnx(
    events: pd.DataFrame, custom: dict[str, CustomModel], *folders: Any
) -> tuple[dict[str, bytes | str], pd.DataFrame]:
    import pandas as pd

    from followlab.drivers.store import describe
    from followlab.export.bundles import onnx_bundle
    from followlab.parallel.threads import one_thread

    drivers = saved_drivers(folders).values()
    import_drivers(custom)
    longest = events.groupby("event", observed=True).size().nlargest(CHECKED_EVENTS).index
    until = CHECKED_S + max(describe(saved)["warmup_s"] for saved in drivers)
    with one_thread():
        bundle = onnx_bundle(drivers, events[events["event"].isin(longest) & (events["time"] <= until)])
    return bundle.files, pd.DataFrame(bundle.rows)


def export_sumo(
    events: pd.DataFrame, bounds: IDMSettings, idm: Any, event_fits: Any, adaptive: Any
) -> tuple[dict[str, bytes | str], pd.DataFrame]:
    import pandas as pd

    from followlab.drivers.adaptive import AdaptiveDriver
    from followlab.drivers.store import describe, load_driver
    from followlab.events.groups import of_group
    from followlab.export.bundles import Bundle, add_calibrated, add_population
    from followlab.learning.calibration.sampled_idm import sampled_idm
    from followlab.parallel.threads import one_thread
    from followlab.simulation.conditions import Conditions

    drivers = saved_drivers([idm, adaptive]).values()
    events = events[events["split"] != "extra"]
    bundle, fast_speed = Bundle(), Conditions.of_checked(events).speeds[-1]
    for saved in drivers:
        facts, driver = describe(saved), load_driver(saved)
        if not isinstance(driver, AdaptiveDriver):
            add_calibrated(bundle, facts)
            fits = event_fits[(event_fits["group"] == facts["group"]) & (event_fits["seed"] == facts["seed"])]
            if len(fits):
                add_population(bundle, facts, "events", fits, fast_speed)
        elif len(own := of_group(events, facts["group"])):
            with one_thread():
                fits = sampled_idm(driver, own, facts["warmup_s"], bounds, facts["seed"])
            add_population(bundle, facts, "sampled", fits, fast_speed)
    if not bundle.rows:
        raise Unsupported("There is no IDM, and no event of the adaptive drivers' groups to sample from.")
    return bundle.files, pd.DataFrame(bundle.rows)


def list_exports(source: SourceSettings, *listings: Any) -> pd.DataFrame:
    import pandas as pd

    table = pd.concat(available(listings), ignore_index=True)
    for row in table[table["note"] != ""].itertuples():
        logger.warning("Export of %s, group %s, seed %s: %s.", row.model, row.group, row.seed, row.note)
    columns = ["model", "group", "seed", "file", "holds", "difference_m", "types", "median_rmspe_gap"]
    return table.reindex(columns=[*columns, "trained_on", "note"]).assign(data=source.label)
