"""Generative adversarial imitation learning (Ho and Ermon, 2016; Wen et al.'s eqs. 7-8)."""

from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import AdversarialSettings
from followlab.learning.task import Task, Trained


class GAILSettings(AdversarialSettings):
    """The shared defaults suit GAIL."""


def learn(task: Task, settings: GAILSettings) -> Trained:
    from followlab.learning.rl.adversarial import imitate
    from followlab.learning.rl.gail_network import GAILDiscriminator

    return imitate(task, settings, GAILDiscriminator)


ALGORITHM = Algorithm(
    learn,
    GAILSettings,
    label="GAIL",
    colour="#E69F00",
    driver="followlab.drivers.policy:GaussianPolicy",
)
