"""The `reward` block of PPO, SAC, GRPO and the Gymnasium environment."""

from pydantic import NonNegativeFloat

from followlab.core.settings import Settings


class RewardSettings(Settings):
    """Weights of the reward terms."""

    speed: NonNegativeFloat = 0.05
    gap: NonNegativeFloat = 1.0
    crash: NonNegativeFloat = 10.0
    jerk: NonNegativeFloat = 0.0
    ttc: NonNegativeFloat = 0.0
