import pandas as pd
import pytest
import torch

from followlab.core.errors import InputError, Unsupported
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.policy import GaussianPolicy
from followlab.drivers.store import to_bytes
from followlab.events.groups import trainable_groups
from followlab.learning import cross_validation, custom
from followlab.learning.algorithms.adaptive import AdaptiveSettings
from followlab.learning.algorithms.grpo import GRPOSettings
from followlab.learning.custom import CustomModel
from followlab.learning.jobs import Job, run, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.learning.settings import LearnerSettings
from followlab.learning.trainer import Trainer
from followlab.learning.training import train
from followlab.scoring.metrics import score
from followlab.simulation.rollout import drive
from tests.known_drivers import simulated_events

EVENTS = simulated_events()
QUICK = {
    "idm": {"event_fits": 0},
    "lstm": {"rounds": 25, "windows": 32, "window_s": 8},
    "gail": {"rounds": 50},
    "airl": {"rounds": 50},
    "iqlearn": {"rounds": 30},
    "ppo": {"rounds": 25},
    "sac": {"rounds": 30},
    "grpo": {"rounds": 25},
    "adaptive": {"rounds": 30, "members": 1},
}


@pytest.mark.parametrize("model", QUICK)
def test_it_learns_a_known_driver(model):
    """Speed matching keeps the first gap, so beating it shows that the preferred gap was learned."""
    unseen = simulated_events(count=20, seed=1)
    settings = QUICK[model] | ({} if model == "idm" else {"checks": 4})
    drivers = (train(model, EVENTS, **settings).driver, train("speed_match", EVENTS).driver)
    learned, baseline = (score(drive(driver, unseen)) for driver in drivers)
    assert learned["mse_gap"] < 0.3 * baseline["mse_gap"] and learned["crashes"] == 0


def test_speed_matching_finds_its_constant():
    assert train("speed_match", simulated_events(SpeedMatch(0.7), 10)).driver.gain == pytest.approx(
        0.7, abs=0.01
    )


@pytest.mark.parametrize("model", [name for name in ALGORITHMS if name != "speed_match"])
def test_the_seed_alone_decides_the_weights(model):
    few = simulated_events(count=6, seconds=4)
    tiny = {"generations": 3, "event_fits": 0} if model == "idm" else {"rounds": 2, "checks": 1, "windows": 8}
    with_test = pd.concat([few, simulated_events(count=3, seconds=4, seed=5).assign(split="test")])
    first, again, other = (
        to_bytes(train(model, events, seed=seed, **tiny).driver)
        for events, seed in [(few, 0), (with_test, 0), (few, 1)]
    )
    assert first == again != other
    if model != "idm":  # two rounds must move the driver itself, or the seed would only have drawn it
        assert first != to_bytes(train(model, few, learning_rate=1e-9, **tiny).driver)


def test_a_job_gets_other_events_only_when_it_asks():
    marks = [
        ("train", "aggressive"),
        ("validation", "aggressive"),
        ("train", None),
        ("extra", "aggressive"),
        ("test", "aggressive"),
    ]
    events = pd.concat(
        simulated_events(count=1, seconds=2, seed=number).assign(split=split, style=style)
        for number, (split, style) in enumerate(marks)
    )

    def splits(settings, **shared):
        return list(
            task_of(Job("any", custom.learn, settings, "aggressive", **shared), events).events.index["split"]
        )

    for settings in [*(entry.settings() for entry in ALGORITHMS.values()), CustomModel(learner="a:b")]:
        assert splits(settings) == ["train", "validation"]
        assert splits(settings, extra_events=True) == ["train", "validation", "extra"]
    assert splits(LearnerSettings(extra_events=True)) == ["train", "validation", "extra"]
    assert splits(LearnerSettings(extra_events=False), extra_events=True) == ["train", "validation"]
    assert splits(AdaptiveSettings(pool_styles=True)) == ["train", "validation", "extra"]


def test_a_group_needs_enough_training_events():
    events = EVENTS.assign(
        style=EVENTS["event"].map(lambda name: "aggressive" if name < "0-058" else "non_aggressive")
    )
    assert trainable_groups(events) == ["all", "aggressive"]
    with pytest.raises(Unsupported, match="non_aggressive"):
        trainable_groups(events, ["non_aggressive"])


def test_weight_decay_falls_in_proportion_on_large_data():
    def weights(**settings):
        events = simulated_events(count=8, seconds=4).assign(split="train")
        return to_bytes(train("grpo", events, rounds=3, checks=1, **settings).driver)

    assert weights(weight_decay=4, decay_events=2) == weights(weight_decay=1) != weights(weight_decay=4)


def break_in_round(broken):
    settings, policy = GRPOSettings(rounds=4, checks=4), GaussianPolicy(4, 0.3)
    trainer = Trainer(
        task_of(Job("grpo", ALGORITHMS["grpo"].learn, settings), simulated_events(count=3, seconds=3)),
        settings,
        policy,
    )
    for done in trainer.rounds():
        if done == broken:
            torch.nn.init.constant_(policy.network.last.bias, torch.nan)
    return trainer.result()


def test_divergence_is_reported_and_an_earlier_driver_kept():
    trained = break_in_round(3)
    assert trained.notes == ("diverged by round 3 of 4",)
    assert all(weight.isfinite().all() for weight in trained.driver.parameters())
    with pytest.raises(InputError, match="diverged"):
        break_in_round(1)


def test_a_device_that_is_not_there_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    job = Job("grpo", ALGORITHMS["grpo"].learn, GRPOSettings(), device="cuda")
    with pytest.raises(InputError, match="device=cuda"):
        run(job, task_of(job, EVENTS))


def test_a_learner_of_ones_own_must_give_a_driver():
    job = Job("mine", custom.learn, CustomModel(driver="builtins:dict"))
    with pytest.raises(InputError, match="must give a followlab Driver"):
        run(job, task_of(job, EVENTS))


def test_folds_keep_a_drivers_events_from_its_own_model(monkeypatch):
    events = simulated_events(count=12, seconds=3).assign(driver=lambda table: table["event"].str[-1])
    events.loc[events["driver"] == "9", "split"] = "extra"
    met = []
    monkeypatch.setattr(
        cross_validation,
        "run",
        lambda job, task: met.append(set(task.events.index["driver"])) or run(job, task),
    )
    scores = cross_validation.cross_validate(
        [Job("speed_match", ALGORITHMS["speed_match"].learn, LearnerSettings(extra_events=True))], events, 3
    )
    assert sorted(scores["event"]) == sorted(set(events.loc[events["split"] != "extra", "event"]))
    for fold, drivers in scores.groupby("fold")["driver"]:
        assert met[fold] == set(events["driver"]) - set(drivers)


def test_a_grid_spans_its_values_and_is_checked_at_once():
    jobs = cross_validation.grid_of(
        Job("grpo", ALGORITHMS["grpo"].learn, GRPOSettings(grid={"noise": [0.1, 0.2], "reward.jerk": [0, 1]}))
    )
    assert len(jobs) == 4 and jobs["noise=0.2, reward.jerk=1"].settings.reward.jerk == 1
    with pytest.raises(ValueError, match="nosie"):
        GRPOSettings(grid={"nosie": [0.1]})
