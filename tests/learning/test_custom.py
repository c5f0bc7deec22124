import pytest
import torch
from pydantic import ValidationError

from followlab import as_driver
from followlab.core.errors import InputError
from followlab.learning import custom
from followlab.learning.cross_validation import cross_validate, grid_of
from followlab.learning.custom import CustomModel
from followlab.learning.jobs import Job, run, task_of
from followlab.scoring.leaderboard import score_table
from tests.known_drivers import simulated_events

EVENTS = simulated_events(count=10, seconds=5, headway=1.5)
MODULE = torch.nn.Linear(3, 1)


def unmarked(observation, headway=2.0):
    gap, speed, closing_speed = observation
    return (0.15 * (gap - headway * speed) - 0.5 * closing_speed) / 8


policy = as_driver(unmarked)


def returns_policy(task, settings):
    return policy


def returns_module(task, settings):
    return torch.nn.Linear(3, 1)


def job(**model):
    named = {
        key: f"{__name__}:{model[key]}" for key in ("driver", "learner") if ":" not in model.get(key, ":")
    }
    return Job("mine", custom.learn, CustomModel(**model | named))


@pytest.mark.parametrize("driver", ["tests.known_drivers:KeepsHeadway", "policy"])
def test_a_grid_finds_the_true_headway(driver):
    mine = job(driver=driver, settings={"headway": 3}, grid={"headway": [1.0, 1.5, 2.0]})
    table = score_table(cross_validate([mine], EVENTS, folds=2))
    assert len(table) == 3 and table["setting"][0] == "headway=1.5"
    assert table["mse_gap"][0] < 1e-6 < 1 < table["mse_gap"][1]


def test_a_grid_reaches_into_nested_settings_and_changes_nothing_else():
    settings = {"reward": {"gap": 1, "jerk": 2}}
    mine = job(learner="returns_policy", settings=settings, grid={"reward.gap": [5], "extra_events": [True]})
    (changed,) = (each.settings for each in grid_of(mine).values())
    assert changed.settings == {"reward": {"gap": 5, "jerk": 2}} and changed.extra_events
    assert mine.settings.settings["reward"]["gap"] == 1


def test_a_grid_over_an_unknown_setting_is_refused():
    with pytest.raises(ValidationError, match="the grid varies 'hedway'"):
        job(driver="policy", settings={"headway": 3}, grid={"hedway": [1]})


@pytest.mark.parametrize(
    ("model", "learns"),
    [
        ({"driver": "MODULE"}, False),
        ({"learner": "returns_module"}, True),
        ({"learner": "returns_policy"}, True),
    ],
)
def test_a_policy_needs_no_wrapping_and_only_a_learner_is_charged_with_its_events(model, learns):
    driver = run(mine := job(**model), task_of(mine, EVENTS)).driver
    assert driver.accelerate(*torch.ones(3, 2)).shape == (2,)
    assert (driver.learned_from is not None) == learns
    assert policy.learned_from is None


def test_a_function_that_is_not_marked_as_a_policy_is_told_so():
    with pytest.raises(InputError, match="put `@followlab.as_driver` above it"):
        run(mine := job(driver="unmarked"), task_of(mine, EVENTS))
