"""The Pareto analysis that a policy may learn from, and a sweep of its weight in the reward."""

from dataclasses import replace
from functools import partial

import pandas as pd

from followlab.core.units import DT
from followlab.learning.algorithms.grpo import GRPOSettings
from followlab.learning.jobs import Job, run, task_of
from followlab.parallel.tasks import parallel_map
from followlab.pareto.analysis import Analysis
from followlab.pareto.settings import OBJECTIVES
from followlab.scoring.metrics import score
from followlab.simulation.rollout import simulate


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


def sweep(jobs: list[Job], events: pd.DataFrame, weights: list[float]) -> pd.DataFrame:
    """Imitation error, comfort and safety on validation events at each weight, as means over seeds."""
    weighted = [
        replace(job, settings=job.settings.changed({"reward.pareto": weight}))
        for job in jobs
        if isinstance(job.settings, GRPOSettings)
        for weight in weights
    ]
    rows = parallel_map(partial(_trade_off, events=events), weighted, "Sweeping the Pareto weight")
    return pd.DataFrame(rows).groupby("weight", as_index=False).mean().assign(seeds=len(jobs))
