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
    settings = job.settings
    if not settings.grid:
        return {"as set": job}
    points = [
        dict(zip(settings.grid, values, strict=True)) for values in itertools.product(*settings.grid.values())
    ]
    return {
        ", ".join(f"{name}={value}" for name, value in point.items()): replace(
            job, settings=settings.changed(point)
        )
        for point in points
    }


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
    score = partial(
        _score_fold,
        events=with_folds(outlasting(events, jobs[0].warmup_s).reset_index(drop=True), folds, split_seed),
    )
    return pd.concat(parallel_map(score, items, "Cross-validating"), ignore_index=True)
