"""Cross-validation by driver on non-test events, over a grid of settings."""

import itertools
from dataclasses import replace
from functools import partial

import pandas as pd

from followlab.events.groups import of_group
from followlab.events.splits import assign_folds
from followlab.learning.jobs import Job, run, task_of
from followlab.parallel.tasks import parallel_map
from followlab.scoring.metrics import score_events
from followlab.simulation.rollout import outlasting, simulate


def grid_of(job: Job) -> dict[str, Job]:
    """The job at each point of its settings' grid, by a description of that point."""
    grid, jobs = job.settings.grid, {}
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        described = ", ".join(f"{name}={value}" for name, value in point.items())
        jobs[described or "as set"] = replace(job, settings=job.settings.changed(point)) if point else job
    return jobs


def with_folds(events: pd.DataFrame, folds: int, split_seed: int) -> pd.DataFrame:
    """Extra events get fold -1: always there to learn from, never scored."""
    fold = assign_folds(events[events["split"].isin(["train", "validation"])], folds, split_seed)
    return events.assign(fold=fold.reindex(events.index, fill_value=-1))


def _score_fold(item: tuple[str, Job, int], events: pd.DataFrame) -> pd.DataFrame:
    setting, job, fold = item
    held_out = of_group(events[events["fold"] == fold], job.group)
    if held_out.empty:
        return pd.DataFrame()
    trained = run(job, task_of(job, events[events["fold"] != fold]))
    scores = score_events(simulate(trained.driver, held_out, job.warmup_s), held_out)
    return scores.assign(model=job.model, setting=setting, group=job.group, seed=job.seed, fold=fold)


def cross_validate(jobs: list[Job], events: pd.DataFrame, folds: int, split_seed: int = 0) -> pd.DataFrame:
    """Per-event scores, each from a model that never met that driver, not even to choose a checkpoint."""
    items = [
        (setting, each, fold)
        for job in jobs
        for setting, each in grid_of(job).items()
        for fold in range(folds)
    ]
    events = with_folds(outlasting(events, jobs[0].warmup_s).reset_index(drop=True), folds, split_seed)
    scores = parallel_map(partial(_score_fold, events=events), items, "Cross-validating")
    return pd.concat(scores, ignore_index=True)
