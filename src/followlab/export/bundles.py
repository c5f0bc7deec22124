"""Saved drivers to folders of exported files, each with a table of what it holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.columns import DRIVER_NAME, IDENTITY
from followlab.drivers.store import describe
from followlab.export.extras import require
from followlab.export.notice import notice
from followlab.export.onnx_graphs import OnnxDriver, to_onnx
from followlab.learning.saved_drivers import load_with
from followlab.simulation.rollout import simulate

TOLERANCE_M = 0.01


@dataclass
class Bundle:
    files: dict[str, bytes | str] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    notices: set[str] = field(default_factory=set)

    def add(self, facts: Mapping[str, Any], files: Mapping[str, bytes | str], **row: Any) -> None:
        self.files |= files
        self.notices.add(notice(facts))  # borrowed drivers may come from several sources
        self.files["NOTICE.txt"] = "\n\n".join(sorted(self.notices)) + "\n"
        self.rows.append({key: facts[key] for key in (*IDENTITY, "trained_on")} | row)


def largest_difference(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    """In gap, between two rollouts of the same events."""
    return float(np.abs(ours["gap"].to_numpy() - theirs["gap"].to_numpy()).max())


def onnx_bundle(
    saved_drivers: Iterable[bytes], events: pd.DataFrame, driver_code: Sequence[str] = ()
) -> Bundle:
    """A folder for each driver whose export repeats its rollouts of `events`; a note for any other."""
    require("onnx")
    bundle = Bundle()
    for saved in saved_drivers:
        facts, driver = describe(saved), load_with(saved, driver_code)
        name, warmup_s = DRIVER_NAME.format_map(facts), facts["warmup_s"]
        try:
            files = to_onnx(driver, warmup_s, name=name, notice=notice(facts))
            repeated = simulate(OnnxDriver(files), events, warmup_s)
        except Exception as error:  # a user's own driver may do anything, and must not cost the others theirs
            difference, problem = np.nan, str(error).partition("\n")[0]
        else:
            difference = largest_difference(simulate(driver, events, warmup_s), repeated)
            problem = f"its graph drives {difference:.2g} m apart; does it branch on a tensor in Python?"
        row = {"holds": "driver", "difference_m": difference}
        if difference <= TOLERANCE_M:
            folder = {f"{name}/{file}": data for file, data in files.items()}
            bundle.add(facts, folder, file=f"{name}/", **row, note="")
        else:
            bundle.add(facts, {}, file="", **row, note=f"not exported: {problem}")
    return bundle
