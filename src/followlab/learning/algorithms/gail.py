"""Generative adversarial imitation learning (Ho and Ermon, 2016; Wen et al.'s eqs. 7-8)."""

from torch import Tensor
from torch.nn.functional import softplus

from followlab.drivers.networks import ActionValue
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.adversarial import Discriminator, imitate
from followlab.learning.rl.experience import Transitions
from followlab.learning.settings import AdversarialSettings
from followlab.learning.task import Task, Trained


class GAILDiscriminator(Discriminator):
    def __init__(self, settings: AdversarialSettings) -> None:
        super().__init__()
        self.network = ActionValue(settings.width)

    def logit(self, transitions: Transitions, policy: GaussianPolicy) -> Tensor:
        return self.network.forward(transitions.state, transitions.action)

    def reward(self, logit: Tensor) -> Tensor:
        """Minus log (1 - D)."""
        return softplus(logit)


def learn(task: Task, settings: AdversarialSettings) -> Trained:
    return imitate(task, settings, GAILDiscriminator)
