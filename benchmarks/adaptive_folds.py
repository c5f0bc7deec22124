"""The adaptive driver beside the better baseline: five folds of non-test events, the same extra events."""

import argparse
from functools import partial

import pandas as pd
from recordings import training_events

from followlab.drivers.population import bands
from followlab.learning.algorithms.adaptive import AdaptiveSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.cross_validation import cross_validate, with_folds
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.learning.settings import LearnerSettings
from followlab.parallel.tasks import parallel_map, spread_over
from followlab.scoring.leaderboard import score_table
from followlab.scoring.metrics import score_events
from followlab.simulation.rollout import drive

FOLDS = 5
BASELINES = {
    "idm": IDMSettings(event_fits=0),
    "speed_match": LearnerSettings(),
}
MUSTS = {
    "waymo_events:3": 0.70,
    "waymo_events:0": 0.86,
    "ngsim_events:3": 0.8,
    "ngsim_pairs:3": 0.8,
    "openacc:3": None,
}


def held_out_scores(item, events):
    """As `cross_validate`, with the share of each event's gaps that the bands cover."""
    job, fold = item
    driver, held_out = (
        run(job, task_of(job, events[events["fold"] != fold])).driver,
        events[events["fold"] == fold],
    )
    scores = score_events(drive(driver, held_out, job.warmup_s), held_out)
    covered = (
        bands(driver, held_out, job.warmup_s, samples=39, seed=job.seed).groupby("event")["covered"].mean()
    )
    return scores.assign(
        model=job.model, group=job.group, seed=job.seed, covered=covered[scores["event"]].to_numpy()
    )


def compare(case, seeds):
    name, warmup_s = case.split(":")
    events, warmup_s = training_events(name), float(warmup_s)
    jobs = [
        Job(model, ALGORITHMS[model].learn, settings, seed=seed, warmup_s=warmup_s, extra_events=True)
        for model, settings in BASELINES.items()
        for seed in seeds
    ]
    items = [
        (
            Job(
                "adaptive",
                ALGORITHMS["adaptive"].learn,
                AdaptiveSettings(),
                seed=seed,
                warmup_s=warmup_s,
                extra_events=True,
            ),
            fold,
        )
        for seed in seeds
        for fold in range(FOLDS)
    ]
    adaptive = pd.concat(parallel_map(partial(held_out_scores, events=with_folds(events, FOLDS, 0)), items))
    table = score_table(
        pd.concat([cross_validate(jobs, events, FOLDS).drop(columns="setting"), adaptive])
    ).set_index("model")
    baseline = table.loc[list(BASELINES), "mse_gap"].idxmin()
    ours, coverage = (
        table.loc["adaptive"],
        (adaptive["covered"] * adaptive["steps"]).sum() / adaptive["steps"].sum(),
    )
    difference = [round(float(ours[f"mse_gap_vs_{baseline}{end}"]), 2) for end in ("_low", "_high")]
    print(f"\n{name}, {warmup_s:g} s of warm-up")
    print(
        table[["events", "mse_gap", "mse_gap_sd", "rmspe_gap", "jerk", "recorded_jerk", "crashes"]]
        .round(3)
        .to_string()
    )
    share = ours["mse_gap"] / table.loc[baseline, "mse_gap"]
    print(f"{share:.3f} of {baseline} (must: {MUSTS.get(case)}); the difference lies in {difference}")
    print(f"The 90% bands cover {coverage:.1%} (must: 85-95%)", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(MUSTS), help="recordings:warm-up")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    with spread_over():
        for each in options.cases:
            compare(each, range(options.seeds))
