"""Designs of the adaptive driver, each one change from the default: five folds of non-test waymo_events."""

import argparse

import pandas as pd
import torch
from recordings import training_events
from sklearn.ensemble import ExtraTreesRegressor

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.base import Driver
from followlab.drivers.idm import PARAMETERS, coefficients, idm_law
from followlab.learning import custom
from followlab.learning.algorithms.adaptive import AdaptiveSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.idm_fit import fit_each_event
from followlab.learning.cross_validation import cross_validate
from followlab.learning.custom import CustomModel
from followlab.learning.jobs import Job
from followlab.learning.registry import ALGORITHMS
from followlab.parallel.tasks import spread_over
from followlab.scoring.leaderboard import score_table

DESIGNS = {
    "default": {},
    "one encoder": {"members": 1, "windows": 256},
    "no correction": {"correction": 0},
    "extra events": {"extra_events": True},
    "event starts only": {"every_window": False},
}


class PredictedIDM(Driver):
    """IDM whose parameters a forest predicts from the history, having learned from per-event fits."""

    def __init__(self, summarise, forest):
        super().__init__()
        self.summarise, self.forest = summarise, forest

    def begin(self, history):
        parameters = torch.as_tensor(self.forest.predict(self.summarise(history).numpy())).exp().float()
        return torch.stack(coefficients(*parameters.T), -1)

    def forward(self, gap, speed, leader_speed, memory):
        return idm_law(gap, speed, leader_speed, memory.T), memory


def from_event_fits(task, _):
    fits = torch.tensor(
        fit_each_event(task.events, IDMSettings(), task.seed)[list(PARAMETERS)].to_numpy()
    ).log()
    summarise = AdaptiveDriver(2, 1, task.warmup, 0).summarise
    forest = ExtraTreesRegressor(200, min_samples_leaf=5, random_state=task.seed)
    return PredictedIDM(summarise, forest.fit(summarise(task.events.whole(task.warmup).history), fits))


def main(warmup_s):
    events = training_events("waymo_events")
    jobs = {
        name: Job(
            "adaptive", ALGORITHMS["adaptive"].learn, AdaptiveSettings(checks=1, **changes), warmup_s=warmup_s
        )
        for name, changes in DESIGNS.items()
    }
    prior = CustomModel(learner="adaptive_designs:from_event_fits")
    jobs["per-event fits as a prior"] = Job("prior", custom.learn, prior, warmup_s=warmup_s)
    for pooled in (True, False):
        settings = AdaptiveSettings(checks=1, pool_styles=pooled)
        jobs[f"styles {'pooled' if pooled else 'apart'}"] = Job(
            "adaptive", ALGORITHMS["adaptive"].learn, settings, "aggressive", warmup_s=warmup_s
        )
    with spread_over():
        scores = [cross_validate([job], events, 5).assign(setting=name) for name, job in jobs.items()]
    print(
        score_table(pd.concat(scores))[["group", "setting", "events", "mse_gap", "crashes"]]
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warmup-s", type=float, default=3)
    main(parser.parse_args().warmup_s)
