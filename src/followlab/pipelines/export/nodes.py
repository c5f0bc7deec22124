"""Saved drivers as ONNX files and SUMO vehicle types."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from followlab.core.errors import Unavailable, Unsupported
from followlab.core.imports import resolve
from followlab.drivers.store import describe
from followlab.export.bundles import onnx_bundle
from followlab.export.sumo_bundle import SumoBundle
from followlab.learning.custom import CustomModel
from followlab.parallel.threads import one_thread
from followlab.pipelines.model_inputs import made
from followlab.pipelines.wiring import available

logger = logging.getLogger(__name__)

CHECKED_EVENTS, CHECKED_S = 32, 60


def export_onnx(
    events: pd.DataFrame, custom: Mapping[str, CustomModel], driver_code: Sequence[str], **models: Any
) -> tuple[dict[str, bytes | str], pd.DataFrame]:
    """Every driver as ONNX graphs, checked against its own rollouts of the longest events."""
    drivers = [saved for folder in made(models, "drivers") for saved in folder.values()]
    longest = events.groupby("event", observed=True).size().nlargest(CHECKED_EVENTS).index
    until = CHECKED_S + max(describe(saved)["warmup_s"] for saved in drivers)
    checked = events[events["event"].isin(longest) & (events["time"] <= until)]
    code = [*driver_code, *(model.driver_code for model in custom.values())]
    with one_thread():
        bundle = onnx_bundle(drivers, checked, code)
    return bundle.files, pd.DataFrame(bundle.rows)


def export_sumo(
    events: pd.DataFrame, functions: Mapping[str, str], **models: Any
) -> tuple[dict[str, bytes | str], pd.DataFrame]:
    """`functions` has each model's `SumoExport.function`, and `models` its inputs as `<model>.<argument>`."""
    (events,) = available([events])
    bundle = SumoBundle(events[events["split"] != "extra"])
    for model, function in functions.items():
        inputs = {
            name.partition(".")[2]: value for name, value in models.items() if name.startswith(f"{model}.")
        }
        if not any(isinstance(value, Unavailable) for value in inputs.values()):
            for saved in inputs.pop("drivers").values():
                with one_thread():
                    resolve(function)(bundle, saved, **inputs)
    if not bundle.rows:
        raise Unsupported(
            f"SUMO's vehicle types need a driver of {' or '.join(functions)}, and events of its group."
        )
    return bundle.files, pd.DataFrame(bundle.rows)


def list_exports(label: str, *listings: Any) -> pd.DataFrame:
    table = pd.concat(available(listings), ignore_index=True)
    for row in table[table["note"] != ""].itertuples():
        logger.warning("Export of %s, group %s, seed %s: %s.", row.model, row.group, row.seed, row.note)
    columns = ["model", "group", "seed", "file", "holds", "difference_m", "types", "median_rmspe_gap"]
    return table.reindex(columns=[*columns, "trained_on", "note"]).assign(data=label)
