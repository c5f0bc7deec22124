"""GAIL's discriminator."""

from torch import Tensor
from torch.nn.functional import softplus

from followlab.drivers.networks import ActionValue
from followlab.drivers.policy import GaussianPolicy
from followlab.learning.rl.adversarial import Discriminator
from followlab.learning.rl.experience import Transitions
from followlab.learning.rl.settings import AdversarialSettings


class GAILDiscriminator(Discriminator):
    def __init__(self, settings: AdversarialSettings) -> None:
        super().__init__()
        self.network = ActionValue(settings.width)

    def logit(self, transitions: Transitions, policy: GaussianPolicy) -> Tensor:
        return self.network(transitions.state, transitions.action)

    def reward(self, logit: Tensor) -> Tensor:
        """Minus log (1 - D)."""
        return softplus(logit)
