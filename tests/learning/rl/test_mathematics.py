import math

import pandas as pd
import pytest
import torch

from followlab.drivers.policy import GaussianPolicy
from followlab.learning.algorithms.grpo import GRPORewardSettings, group_relative_advantage
from followlab.learning.algorithms.iqlearn import inverse_loss
from followlab.learning.algorithms.sac import SACSettings
from followlab.learning.jobs import Job, task_of
from followlab.learning.registry import ALGORITHMS
from followlab.learning.rl.actor_critic import generalised_advantage
from followlab.learning.rl.adversarial import discriminator_loss
from followlab.learning.rl.airl_networks import AIRLDiscriminator
from followlab.learning.rl.clipped import clipped_loss, discounted_sums
from followlab.learning.rl.experience import Transitions, demonstrations, explore
from followlab.learning.rl.gail_network import GAILDiscriminator
from followlab.learning.rl.settings import AdversarialSettings
from followlab.learning.rl.soft import SoftActorCritic
from followlab.simulation.batch import EventSet
from followlab.simulation.reward_settings import RewardSettings
from followlab.simulation.rewards import TERMS, Outcome, weighted_terms
from tests.known_drivers import simulated_events, steady_event


def column(*values):
    return torch.tensor(values)[:, None]


def transitions(count=6, inputs=4):
    torch.manual_seed(0)
    crashed = torch.arange(count) == 0
    return Transitions(
        torch.randn(count, inputs),
        torch.randn(count),
        torch.randn(count, inputs),
        crashed,
        torch.zeros(count),
    )


@pytest.mark.parametrize(
    ("crash", "last"), [(False, 1 + 0.5 * 8 - 4), (True, 1 - 4)], ids=["time limit", "crash"]
)
def test_advantage_looks_past_a_time_limit_but_not_past_a_crash(crash, last):
    alive, crashed = column(True, True, False), column(False, crash, False)
    advantage = generalised_advantage(
        column(1.0, 1.0, 99.0), column(2.0, 4.0, 8.0, 99.0), alive, crashed, 0.5, 0.8
    )
    torch.testing.assert_close(advantage, column((1 + 0.5 * 4 - 2) + 0.4 * last, last, 0.0))


def test_group_advantage_is_the_return_less_its_own_groups_mean():
    reward = torch.tensor([[1.0, 3.0, 100.0, 100.0], [2.0, 6.0, 100.0, 7.0]])
    alive = torch.tensor([[True] * 4, [True, True, True, False]])
    expected = torch.tensor([[-2.0, 2.0, 25.0, -25.0], [-2.0, 2.0, 0.0, 0.0]])
    torch.testing.assert_close(
        group_relative_advantage(discounted_sums(reward, alive, 0.5), alive, 2), expected
    )


@pytest.mark.parametrize(
    ("ratio", "advantage", "slope"), [(1.5, 1, 0), (0.5, -1, 0), (1.1, 1, -1.1), (1.5, -1, 1.5)]
)
def test_clipping_stops_only_the_steps_that_have_gained_enough(ratio, advantage, slope):
    log_ratio = torch.tensor([math.log(ratio)], requires_grad=True)
    clipped_loss(log_ratio, torch.tensor([float(advantage)]), 0.2).backward()
    assert log_ratio.grad.item() == pytest.approx(slope)


def test_the_kl_term_estimates_the_divergence_from_the_previous_policy():
    action = torch.randn(100_000, generator=torch.Generator().manual_seed(0))
    log_ratio = (action**2 - (action - 0.3) ** 2) / 2
    assert clipped_loss(log_ratio, action * 0, 0.2, kl_weight=2).item() == pytest.approx(0.3**2, rel=0.03)


def test_the_discriminator_is_the_probability_of_a_human():
    human, policy = torch.tensor([2.0, -1.0]), torch.tensor([0.5, -3.0])
    expected = -human.sigmoid().log().mean() - (1 - policy.sigmoid()).log().mean()
    torch.testing.assert_close(discriminator_loss(human, policy), expected)
    gail = GAILDiscriminator(AdversarialSettings())
    torch.testing.assert_close(gail.reward(policy), -(1 - policy.sigmoid()).log())


def test_airl_splits_into_reward_and_potential_and_reports_the_reward():
    settings, batch = AdversarialSettings(), transitions()
    policy = GaussianPolicy(settings.width, 0.3)
    airl = AIRLDiscriminator(settings)
    after = airl.potential(batch.next_state) * ~batch.crashed
    f = airl.unshaped(batch.state, batch.action) + settings.discount * after - airl.potential(batch.state)
    density = policy.log_probability(batch.state, batch.action).exp()
    torch.testing.assert_close(airl.logit(batch, policy).sigmoid(), f.exp() / (f.exp() + density))

    state = (torch.tensor([20.0]), torch.tensor([10.0]), torch.tensor([9.0]))
    unshaped = airl.unshaped(policy.observe(*state), policy.accelerate(*state))
    torch.testing.assert_close(airl.recovered(policy)(*state), unshaped)


def test_the_inverse_loss_by_hand():
    q, value, future = torch.tensor([3.0, 1.0]), torch.tensor([2.0, 4.0]), torch.tensor([1.0, 2.0])
    assert inverse_loss(q, value, future, 0.5).item() == pytest.approx(-2 + (1 + 2) / 2 + 0.5 * (4 + 1) / 2)


def test_the_soft_future_takes_the_lower_target_and_ends_at_a_crash():
    settings = SACSettings(temperature=0.5)
    sac = SoftActorCritic(
        task_of(Job("sac", ALGORITHMS["sac"].learn, settings), simulated_events(count=2)),
        settings,
        6,
        critics=2,
    )
    for target, value in zip(sac.targets, (3.0, 7.0), strict=True):
        torch.nn.init.zeros_(target.network.last.weight)
        torch.nn.init.constant_(target.network.last.bias, value)
    future = sac.next_value(transitions(4000, 6))
    entropy = math.log(settings.noise * math.sqrt(2 * math.pi * math.e))
    assert future[0] == 0
    assert future[1:].mean().item() == pytest.approx(settings.discount * (3 + 0.5 * entropy), abs=0.05)


def outcome(**changes):
    values = {
        "gap": 20,
        "speed": 10,
        "leader_speed": 10,
        "recorded_gap": 20,
        "recorded_speed": 10,
        "acceleration": 0,
        "jerk": 0,
    }
    return Outcome(**{name: torch.tensor([float(value)]) for name, value in (values | changes).items()})


@pytest.mark.parametrize(
    ("term", "changes", "expected"),
    [
        ("speed", {"speed": 11}, math.log(10)),
        ("speed", {"speed": 9}, math.log(10)),
        ("speed", {}, math.log(100)),
        ("gap", {"gap": 21}, -0.04),
        ("crash", {"gap": 0}, -1),
        ("jerk", {"jerk": -2}, -4),
        ("ttc", {"speed": 20}, math.log(0.5)),
        ("ttc", {"speed": 5}, 0),
    ],
)
def test_reward_terms_by_hand(term, changes, expected):
    weights = RewardSettings(**dict.fromkeys(TERMS, 0) | {term: 2})
    assert weighted_terms(outcome(**changes), weights).item() == pytest.approx(2 * expected, abs=1e-3)


def test_the_pareto_term_acts_only_with_a_surface():
    weights = GRPORewardSettings(**dict.fromkeys(TERMS, 0), pareto=2)
    assert weighted_terms(outcome(), weights) == 0
    assert weighted_terms(outcome(), weights, lambda gap, *_: gap / 4) == 10


def test_a_crash_ends_the_episode_and_never_pays():
    events = EventSet.from_table(
        pd.concat([steady_event(4.0, 15.0, 10.0, name="a"), steady_event(90.0, 15.0, 10.0, name="b")])
    )
    experience = explore(GaussianPolicy(8, 1e-3), events.whole(hold=5))
    assert experience.alive.sum(0).tolist() == [2, 6] and experience.crashed.nonzero().tolist() == [[1, 0]]
    weights = RewardSettings(speed=0, crash=0)
    plain = weighted_terms(experience.outcome(), weights)
    assert experience.reward(weights, 0.9)[1, 0] <= 9.99 * plain[1, 0] < 0


def test_a_demonstrated_action_is_the_mean_acceleration_within_one_event():
    rising = steady_event(30.0, torch.arange(31).numpy() / 20, 10.0)
    events = EventSet.from_table(pd.concat([rising, rising[:21].assign(event="shorter")]))
    humans = demonstrations(GaussianPolicy(8, 0.3), events.whole(hold=10))
    torch.testing.assert_close(humans.action, torch.full((5,), 0.5))
