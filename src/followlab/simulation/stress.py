"""The stress test of one driver, and its summary over seeds."""

import numpy as np
import pandas as pd

from followlab.simulation.conditions import Conditions
from followlab.simulation.equilibrium import NONE, STABLE, burn_in, find_equilibria, with_flow
from followlab.simulation.hazards import drive_cases
from followlab.simulation.platoon import drive_platoon
from followlab.simulation.rollout import Follower, evaluating
from followlab.simulation.stress_settings import StressSettings

CURVE_SPEEDS = np.r_[0:16:1.0, 16:37:2.0]


def stress_test(
    driver: Follower, conditions: Conditions, settings: StressSettings | None = None
) -> dict[str, pd.DataFrame]:
    """The tables `summary` (one row), `cases`, `gains`, `flow_density` and `trajectories`."""
    with evaluating(driver):
        return _stress_test(driver, conditions, settings or StressSettings())


def _stress_test(
    driver: Follower, conditions: Conditions, settings: StressSettings
) -> dict[str, pd.DataFrame]:
    speed = settings.speed or conditions.speeds[1]
    tested = sorted({*conditions.speeds, speed, settings.fast_speed})
    speeds = np.union1d(CURVE_SPEEDS, tested)
    memory = burn_in(driver, speeds, conditions)
    curve = with_flow(find_equilibria(driver, memory, speeds, conditions), conditions).set_index("speed")
    # A driver with no gap of its own starts from the recorded one.
    own_gaps = curve["gap"].fillna(pd.Series(conditions.usual_gap(speeds), speeds))
    cases = drive_cases(driver, own_gaps[tested].to_dict(), conditions)
    platoon = drive_platoon(driver, memory[speeds == speed], speed, own_gaps[speed], conditions, settings)

    # Without an equilibrium speeds drift by themselves, and their change is no answer to the leader's.
    steady = 1.0 if curve.loc[speed, "equilibrium"] != NONE else np.nan
    gains = platoon.gains.assign(gain=platoon.gains["gain"] * steady)
    starts, free = (cases[cases["case"] == name] for name in ("start_from_rest", "free_road"))
    summary = {
        "speed": speed,
        "equilibrium": curve.loc[speed, "equilibrium"],
        "equilibrium_gap": curve.loc[speed, "gap"],
        "string_gain": gains["gain"].max(skipna=False),
        "wave_growth": platoon.wave_growth * steady,
        "cars_reached": platoon.cars_reached * steady,
        "platoon_crashes": platoon.crashes,
        "cases": len(cases),
        "avoidable_crashes": (cases["crashed"] & cases["avoidable"]).sum(),
        "unavoidable_cases": (~cases["avoidable"]).sum(),
        "start_delay_s": starts["start_delay_s"].mean(skipna=False),
        "free_speed": free["final_speed"].iloc[-1],
        "capacity": curve.loc[curve["within_data"], "flow"].max(),
    }
    return {
        "summary": pd.DataFrame([summary]),
        "cases": cases,
        "gains": gains,
        "flow_density": curve.reset_index(),
        "trajectories": platoon.trajectories,
    }


def _verdict(kinds: pd.Series) -> str:
    return kinds.iloc[0] if kinds.nunique() == 1 else f"{(kinds == STABLE).sum()} of {len(kinds)} seeds"


def over_seeds(summaries: pd.DataFrame) -> pd.DataFrame:
    """Means for each model and group. What one seed lacks is blank, so that no mean is of the good seeds."""
    grouped = summaries.drop(columns="seed").groupby(["model", "group"], sort=False)
    table = grouped.mean(numeric_only=True, skipna=False).astype({"cases": int})
    table.insert(0, "seeds", grouped.size())
    table.insert(2, "equilibrium", grouped["equilibrium"].agg(_verdict))
    return table.reset_index()
