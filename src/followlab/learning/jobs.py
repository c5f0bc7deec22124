"""Training jobs: which there are, the events that each may use, and a run that its seed alone decides."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import torch

from followlab.core.columns import DRIVER_NAME
from followlab.core.errors import InputError, Unsupported
from followlab.core.progress import progress
from followlab.drivers.base import Driver
from followlab.events.groups import ALL, of_group, trainable_groups
from followlab.learning.settings import LearnerSettings
from followlab.learning.task import Task, Trained
from followlab.parallel.threads import one_thread
from followlab.simulation.batch import EventSet, steps_in
from followlab.simulation.rollout import drivable, outlasting

_seeding = threading.Lock()  # torch has one global generator, so jobs in one process take turns


@dataclass(frozen=True)
class Job:
    """One driver to train. It is small enough to send to a worker with its events."""

    model: str
    learn: Callable[..., Trained | Driver]
    settings: LearnerSettings
    group: str = ALL
    seed: int = 0
    warmup_s: float = 0.0
    device: str = "cpu"
    extra_events: bool = False  # unless the model's own settings say
    inputs: Mapping[str, Any] = field(default_factory=dict)  # further arguments of `learn`

    @property
    def name(self) -> str:
        return DRIVER_NAME.format_map(vars(self))


def plan_jobs(
    model: str,
    learn: Callable[..., Trained | Driver],
    settings: LearnerSettings | Mapping[str, LearnerSettings],
    events: pd.DataFrame,
    groups: list[str] | None,
    seed: int,
    seeds: int,
    warmup_s: float,
    device: str,
    extra_events: bool,
    **inputs: Any,
) -> list[Job]:
    """A job for each group and seed. `settings` is the block of `model`, or several blocks by their names."""
    blocks = settings if isinstance(settings, Mapping) else {model: settings}
    if not blocks:
        raise Unsupported(f"No model of your own is named under `{model}` in the parameters.")
    trainable = trainable_groups(outlasting(events, warmup_s), groups)
    return [
        Job(name, learn, block, group, each_seed, warmup_s, device, extra_events, inputs)
        for name, block in blocks.items()
        for group in trainable
        for each_seed in range(seed, seed + seeds)
    ]


def task_of(job: Job, events: pd.DataFrame) -> Task:
    """The job's own events and, marked `extra`, any others that its settings ask for."""
    if "split" not in events:
        events = events.assign(split="train")
    everything = drivable(EventSet.from_table(events[events["split"] != "test"]), steps_in(job.warmup_s))
    index = everything.index
    optional = index["split"] == "extra"
    own = index.index.isin(of_group(index, job.group).index) & ~optional
    if not (own & (index["split"] == "train")).any():
        raise Unsupported(f"Group {job.group} has no training event that outlasts the warm-up.")
    others = optional & (job.extra_events if job.settings.extra_events is None else job.settings.extra_events)
    others |= ~optional & job.settings.pools_groups
    marked = replace(everything, index=index.assign(split=index["split"].astype(str).where(own, "extra")))

    def show(driver: Driver, share: float) -> None:
        progress(job.name, share, 1)

    return Task(marked.select(own | others), job.seed, steps_in(job.warmup_s), job.device, show)


def run(job: Job, task: Task) -> Trained:
    """Train one driver. The same job and events give the same weights."""
    if job.device != "cpu" and not getattr(torch, torch.device(job.device).type).is_available():
        raise InputError(f"device={job.device} was asked for, but torch finds none here. Use device=cpu.")
    with _seeding, one_thread(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(job.seed)
        started = time.perf_counter()
        result = job.learn(task, job.settings, **job.inputs)
    trained = result if isinstance(result, Trained) else Trained(result)
    if not isinstance(trained.driver, Driver):
        raise InputError(
            f"Model {job.model} gave a {type(trained.driver).__name__}; it must give a followlab Driver."
        )
    training_s = time.perf_counter() - started
    if trained.used_events:
        known = task.events.digests().thinned()
        for model in filter(None, (trained.driver, trained.reward)):
            model.learned_from = known
    return replace(trained, events=len(task.events), training_s=training_s)
