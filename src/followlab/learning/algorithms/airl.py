"""Adversarial inverse reinforcement learning (Fu, Luo and Levine, 2018; Wen et al.'s eqs. 9-12)."""

from followlab.learning.algorithm import Algorithm
from followlab.learning.rl.settings import AdversarialSettings
from followlab.learning.task import Task, Trained


class AIRLSettings(AdversarialSettings):
    """The shared defaults suit AIRL."""


def learn(task: Task, settings: AIRLSettings) -> Trained:
    from followlab.learning.rl.adversarial import imitate
    from followlab.learning.rl.airl_networks import AIRLDiscriminator

    return imitate(task, settings, AIRLDiscriminator)


ALGORITHM = Algorithm(
    learn,
    AIRLSettings,
    label="AIRL",
    colour="#a6a51b",
    driver="followlab.drivers.policy:GaussianPolicy",
    reward="followlab.learning.rl.airl_networks:AIRLReward",
)
