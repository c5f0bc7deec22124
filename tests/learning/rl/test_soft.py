import pytest

from followlab.drivers.store import to_bytes
from followlab.learning.algorithms.iqlearn import IQLearnSettings
from followlab.learning.algorithms.sac import SACSettings
from followlab.learning.rl import soft
from followlab.learning.training import train
from tests.known_drivers import simulated_events

EVENTS = simulated_events(count=6, seconds=4)
SMALL = {"checks": 1, "windows": 8, "batch": 16}


def weights(model, **settings):
    return to_bytes(train(model, EVENTS, **SMALL, **settings).driver)


@pytest.mark.parametrize("model", ["sac", "iqlearn"])
@pytest.mark.parametrize(("rounds", "updates"), [(1, 1), (2, 20), (5, 10)])
def test_the_actor_trains_at_any_budget(model, rounds, updates):
    """The weights of an actor that takes no step do not depend on its learning rate."""
    budget = {"rounds": rounds, "updates_per_round": updates, "weight_decay": 0}
    assert weights(model, learning_rate=1e-3, **budget) != weights(model, learning_rate=1e-2, **budget)


@pytest.mark.parametrize("settings", [SACSettings(), IQLearnSettings()])
def test_the_default_budgets_leave_the_critic_its_whole_head_start(settings):
    assert soft.LONGEST_WARMUP * settings.rounds * settings.updates_per_round >= soft.CRITIC_WARMUP
