"""The Pareto analysis that a policy may learn from, and a sweep of its weight in the reward."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from followlab.core.errors import InputError
from followlab.core.units import DT
from followlab.events.groups import ALL
from followlab.learning.algorithms.grpo import GRPOSettings, learn
from followlab.learning.jobs import Job, plan_jobs, run, task_of
from followlab.parallel.tasks import parallel_map
from followlab.pareto.analysis import Analysis
from followlab.pareto.settings import OBJECTIVES
from followlab.pareto.study import refit_without
from followlab.scoring.metrics import score
from followlab.simulation.rollout import simulate
from followlab.tracks.identity import among


def hold_out_from_surface(
    surface: bytes | None,
    metrics: pd.DataFrame,
    pairs: pd.DataFrame,
    traffic: pd.DataFrame | None,
    held_out: pd.DataFrame,
    surface_from: str | None,
) -> bytes:
    """The borrowed Pareto analysis, fitted again if it saw our test drivers; empty without one."""
    if not surface_from:
        return b""
    if surface is None:
        raise InputError(f"'{surface_from}' has no saved Pareto analysis. Run its `pareto` pipeline first.")
    vehicles = held_out.rename(columns={"follower": "vehicle"})
    if traffic is not None:
        vehicles = pd.concat([vehicles, traffic[among(traffic["driver"], held_out["driver"])]])
    return refit_without(Analysis.load(surface), metrics, pairs, vehicles).to_bytes()


def _trade_off(job: Job, events: pd.DataFrame) -> dict[str, float]:
    assert isinstance(job.settings, GRPOSettings)
    driver = run(job, task_of(job, events)).driver
    driven = simulate(driver, events[events["split"] == "validation"], job.warmup_s)
    acceleration = driven.groupby("event")["speed"].diff() / DT
    states = driven.assign(acceleration=acceleration, jerk=acceleration.groupby(driven["event"]).diff() / DT)
    columns = states[["gap", "speed", "leader_speed", "acceleration", "jerk"]].dropna().to_numpy().T
    objectives, headroom = Analysis.load(job.inputs["surface"]).score_following(*columns)
    means = dict(zip(OBJECTIVES, objectives.mean(0), strict=True)) | {"headroom": headroom.mean()}
    return {"weight": job.settings.reward.pareto, **score(driven, in_sample=True), **means}


def sweep_pareto_weight(
    events: pd.DataFrame, surface: bytes, settings: GRPOSettings, label: str, **plan: Any
) -> pd.DataFrame:
    """Imitation error, comfort and safety on validation events at each weight, as means over seeds.

    `plan` holds the other arguments of `plan_jobs`.
    """
    if not surface:
        raise InputError("The sweep needs `surface_from=`, the name of a run with a saved Pareto analysis.")
    jobs = plan_jobs("grpo", learn, settings, events, [ALL], surface=surface, **plan)
    weighted = [
        replace(job, settings=settings.changed({"reward.pareto": weight}))
        for job in jobs
        for weight in settings.pareto_sweep
    ]
    rows = parallel_map(partial(_trade_off, events=events), weighted, "Sweeping the Pareto weight")
    return pd.DataFrame(rows).groupby("weight", as_index=False).mean().assign(seeds=len(jobs), data=label)
