import pytest
import torch
from torch.distributions import AffineTransform, Normal, TanhTransform, TransformedDistribution

from followlab.drivers.policy import COASTING, HALF_RANGE, MIDDLE, SLOPE, GaussianPolicy, SquashedPolicy


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_squashed_log_probability_is_that_of_the_transformed_normal():
    policy, states = SquashedPolicy(8, noise=2.0).double(), torch.randn(500, 4).double()
    action, log_density = policy.sample(states)
    mean, log_std = policy.network(states).unbind(-1)
    squash = [AffineTransform(COASTING, 1 / SLOPE), TanhTransform(), AffineTransform(MIDDLE, HALF_RANGE)]
    expected = TransformedDistribution(Normal(mean, 2.0 * log_std.exp()), squash).log_prob(action)
    torch.testing.assert_close(log_density, expected)
    assert action.min() > -8 and action.max() < 4


def test_the_squashed_density_integrates_to_one():
    action, log_density = SquashedPolicy(8, noise=2.0).sample(
        torch.zeros(2001, 4), torch.linspace(-6, 6, 2001)
    )
    assert torch.trapezoid(log_density.exp(), action).item() == pytest.approx(1, abs=1e-3)


def test_the_gaussian_log_probability_is_that_of_its_own_samples():
    policy, states = GaussianPolicy(8, noise=0.4), torch.randn(5000, 4)
    action = policy.explore(states)
    torch.testing.assert_close(
        policy.log_probability(states, action), Normal(policy.mean_action(states), 0.4).log_prob(action)
    )
    assert (action - policy.mean_action(states)).std().item() == pytest.approx(0.4, rel=0.05)
