"""The table of algorithms. Each line gives a parameter block and a pipeline `train_<name>`."""

from dataclasses import dataclass

from followlab.learning import settings


@dataclass(frozen=True)
class Algorithm:
    learner: str
    settings: type[settings.LearnerSettings]
    products: tuple[str, ...] = ()  # saved beside its drivers: `rewards` or `event_fits`


ALGORITHMS = {
    "speed_match": Algorithm("followlab.learning.algorithms.speed_match:learn", settings.LearnerSettings),
    "idm": Algorithm("followlab.learning.algorithms.idm:learn", settings.IDMSettings, ("event_fits",)),
    "lstm": Algorithm("followlab.learning.algorithms.lstm:learn", settings.LSTMSettings),
    "gail": Algorithm("followlab.learning.algorithms.gail:learn", settings.AdversarialSettings),
    "airl": Algorithm("followlab.learning.algorithms.airl:learn", settings.AdversarialSettings, ("rewards",)),
    "iqlearn": Algorithm(
        "followlab.learning.algorithms.iqlearn:learn", settings.IQLearnSettings, ("rewards",)
    ),
    "ppo": Algorithm("followlab.learning.algorithms.ppo:learn", settings.PPOSettings),
    "sac": Algorithm("followlab.learning.algorithms.sac:learn", settings.SACSettings),
    "grpo": Algorithm("followlab.learning.algorithms.grpo:learn", settings.GRPOSettings),
    "adaptive": Algorithm("followlab.learning.algorithms.adaptive:learn", settings.AdaptiveSettings),
}
