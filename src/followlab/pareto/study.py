"""The whole analysis in one call, for tracks that are in memory."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from followlab.core.errors import InputError
from followlab.pareto import stages
from followlab.pareto.analysis import Analysis, Scored
from followlab.pareto.encounters.egos import Egos, analysed, choose_egos, list_vehicles
from followlab.pareto.encounters.exclusions import without_vehicles
from followlab.pareto.encounters.tables import find_encounters, join_encounters
from followlab.pareto.front.dominance import place
from followlab.pareto.graph import FIT, METRICS, PAIRS, STEPS
from followlab.pareto.metrics import MetricFunction
from followlab.pareto.settings import ParetoSettings


def analyse(
    tracks: pd.DataFrame,
    egos: Egos = "automated",
    settings: ParetoSettings | None = None,
    seed: int = 0,
    data: str = "",
) -> tuple[Analysis, Scored]:
    """Fit on prepared tracks. The scores cover the egos and the compared drivers, told apart by `role`."""
    settings = settings or ParetoSettings()
    chosen = choose_egos([list_vehicles(tracks)], egos, settings.max_steps, settings.compared_steps, seed)
    steps, pairs = join_encounters([find_encounters(tracks, analysed(chosen), settings)])
    return _fit(steps, pairs, chosen, settings, seed, data)


def refit_without(
    analysis: Analysis, metrics: pd.DataFrame, pairs: pd.DataFrame, vehicles: pd.DataFrame
) -> Analysis:
    """The analysis of these `metrics` and `pairs`, had it never seen the vehicles."""
    steps, left = without_vehicles(metrics, pairs, vehicles)
    if len(steps) == len(metrics) and len(left) == len(pairs):
        return analysis
    if not (steps["role"] == "ego").any():
        raise InputError(
            "Every ego of the Pareto analysis is a test driver here, so it cannot give a reward."
        )
    # Added metrics keep their values, since a saved analysis never chooses code to run.
    measured = {name: partial(_column, steps[name]) for name in analysis.settings.metrics}
    nobody = pd.DataFrame(columns=["role", "steps", "left_out"])
    return _fit(steps, left, nobody, analysis.settings, seed=0, data=analysis.data, functions=measured)[0]


def _column(values: pd.Series, steps: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    return values


def _fit(
    steps: pd.DataFrame,
    pairs: pd.DataFrame,
    chosen: pd.DataFrame,
    settings: ParetoSettings,
    seed: int,
    data: str,
    functions: Mapping[str, MetricFunction] | None = None,
) -> tuple[Analysis, Scored]:
    values: dict[str, Any] = {STEPS: steps, PAIRS: pairs, "chosen_egos": chosen}
    values |= {"settings": settings, "spacing_settings": settings.spacing, "seed": seed, "label": data}
    bound = {"measure_steps": {"functions": functions}}
    for name, (inputs, outputs) in FIT.items():
        result = getattr(stages, name)(*(values[each] for each in inputs), **bound.get(name, {}))
        values.update(zip(outputs, result if len(outputs) > 1 else [result], strict=True))
    analysis = Analysis.load(values["pareto_analysis"])
    objectives = place(values["ego_scores"], analysis.front)
    return analysis, Scored(objectives, values[METRICS], values["step_account"].drop(columns="data"))
