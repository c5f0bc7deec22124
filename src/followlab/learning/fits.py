"""Runs training jobs in parallel and gathers what they leave: model files and tables."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from followlab.core.columns import IDENTITY
from followlab.drivers.store import to_bytes
from followlab.learning.jobs import Job, run, task_of
from followlab.parallel.tasks import parallel_map

SUFFIX = ".safetensors"
LITTLE_STEPS = 500_000  # a classic model is fitted to these before workers would have started


@dataclass(frozen=True)
class Fits:
    drivers: dict[str, bytes]
    summary: pd.DataFrame  # a row per driver
    rewards: dict[str, bytes] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # `curves`, and the learner's own


def _fit(job: Job, events: pd.DataFrame, split_seed: int) -> Fits:
    trained = run(job, task_of(job, events))
    identity = {key: getattr(job, key) for key in IDENTITY}
    facts = identity | {"split_seed": split_seed, "warmup_s": job.warmup_s, "training_events": trained.events}
    constants = {} if trained.driver.state_dict() else trained.driver.arguments
    summary = facts | {
        "training_s": trained.training_s,
        "parameters": ", ".join(
            f"{name} {value:.4g}" for name, value in constants.items() if isinstance(value, float)
        ),
        "notes": "; ".join(trained.notes),
    }
    return Fits(
        {job.name + SUFFIX: to_bytes(trained.driver, **facts)},
        pd.DataFrame([summary]),
        {job.name + SUFFIX: to_bytes(trained.reward, **facts)} if trained.reward else {},
        {
            name: table.assign(**identity)
            for name, table in {"curves": trained.curve, **trained.tables}.items()
        },
    )


def fit_all(jobs: list[Job], events: pd.DataFrame, split_seed: int, classic: bool = False) -> Fits:
    little = classic and len(jobs) * len(events) < LITTLE_STEPS
    parts = parallel_map(partial(_fit, events=events, split_seed=split_seed), jobs, "Training", little=little)
    return Fits(
        {name: data for part in parts for name, data in part.drivers.items()},
        pd.concat([part.summary for part in parts], ignore_index=True),
        {name: data for part in parts for name, data in part.rewards.items()},
        {
            name: pd.concat([part.tables[name] for part in parts if name in part.tables], ignore_index=True)
            for name in {name for part in parts for name in part.tables}
        },
    )
