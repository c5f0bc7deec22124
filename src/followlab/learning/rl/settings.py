"""The settings of the cores that several algorithms share."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from followlab.core.settings import Batch, Few, Repeats, Width
from followlab.learning.settings import Discount, NeuralSettings, Seconds


class PolicySettings(NeuralSettings):
    hold_s: Seconds = 1.0  # action repeat in training; a trained driver acts every 0.1 s
    discount: Discount = 0.9  # per held action
    noise: PositiveFloat = 0.5  # initial standard deviation of actions, m/s²


class ClippedSettings(PolicySettings):
    learning_rate: PositiveFloat = 6e-3
    clip: PositiveFloat = 0.2
    epochs: Few = 2
    minibatches: Few = 4


class ActorCriticSettings(ClippedSettings):
    critic_learning_rate: PositiveFloat = 1e-2
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.8


class AdversarialSettings(ActorCriticSettings):
    hold_s: Seconds = 0.5
    discount: Discount = 0.97
    gae_lambda: Annotated[float, Field(ge=0, le=1)] = 0.9
    noise: PositiveFloat = 2.0
    learning_rate: PositiveFloat = 2e-3
    rounds: Repeats = 80
    windows: Batch = 160
    checks: Few = 20
    discriminator_steps: Repeats = 8
    discriminator_batch: Batch = 512
    discriminator_learning_rate: PositiveFloat = 3e-3


class SoftSettings(PolicySettings):
    """The soft actor-critic core."""

    noise: PositiveFloat = 0.3
    learning_rate: PositiveFloat = 1e-3
    windows: Batch = 64
    jitter: NonNegativeFloat = 1.0  # m/s² of noise on top of the policy's, when it gathers transitions
    updates_per_round: Repeats = 20
    batch: Batch = 256
    temperature: PositiveFloat = 0.05
    critic_width: Width = 64
    critic_learning_rate: PositiveFloat = 3e-3
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.05  # tau of the Polyak update
    replay_rounds: Few = 20
