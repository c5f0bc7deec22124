"""Fits a classic model to a table of events, without a project."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from followlab.core.errors import InputError, nearest
from followlab.drivers.base import Driver
from followlab.events.groups import ALL
from followlab.learning.registry import ALGORITHMS
from followlab.learning.training import train


@dataclass(frozen=True)
class Calibration:
    """A classic model, fitted."""

    driver: Driver
    parameters: pd.DataFrame  # model, group, parameter, value; in SI units
    tables: dict[str, pd.DataFrame]  # the model's further ones, such as IDM's `event_fits`
    notes: tuple[str, ...]  # such as a parameter that ended on a bound


def calibrate(
    model: str,
    events: pd.DataFrame,
    *,
    group: str = ALL,
    seed: int = 0,
    warmup_s: float = 0.0,
    check_units: bool = True,
    **settings: Any,
) -> Calibration:
    """Fit a classic model's parameters to the gaps that it keeps in closed loop.

    Args:
        model: A classic model's name, such as `idm`.
        events: A table of events. Those marked `test` are left out.
        group: `all`, or the style whose events count.
        seed: Of the search.
        warmup_s: Seconds at the start of each event that are not driven.
        check_units: False skips the checks of units.
        **settings: The keys of the model's parameter block, such as the bounds `headway=(0.5, 3)`.

    Returns:
        The fitted `driver`, a table of its `parameters`, and the fit's further `tables` and `notes`.
    """
    classic = [name for name, algorithm in ALGORITHMS.items() if algorithm.classic]
    if model not in classic:
        raise InputError(f"There is no classic model '{model}'. {nearest(str(model), classic)}")
    fit = train(model, events, group=group, seed=seed, warmup_s=warmup_s, check_units=check_units, **settings)
    values = fit.driver.arguments
    parameters = {"model": model, "group": group, "parameter": list(values), "value": list(values.values())}
    return Calibration(fit.driver, pd.DataFrame(parameters), fit.tables, fit.notes)
