"""The table of algorithms. Each line gives a parameter block and a pipeline `train_<name>`."""

from dataclasses import dataclass

from followlab.learning import settings


@dataclass(frozen=True)
class Algorithm:
    learner: str
    settings: type[settings.LearnerSettings]
    products: tuple[str, ...] = ()  # saved beside its drivers: `rewards` or `event_fits`


ALGORITHMS = {
    "speed_match": Algorithm("followlab.learning.speed_match:learn", settings.LearnerSettings),
    "idm": Algorithm("followlab.learning.idm:learn", settings.IDMSettings, ("event_fits",)),
    "lstm": Algorithm("followlab.learning.lstm:learn", settings.LSTMSettings),
    "gail": Algorithm("followlab.learning.gail:learn", settings.AdversarialSettings),
    "airl": Algorithm("followlab.learning.airl:learn", settings.AdversarialSettings, ("rewards",)),
    "iqlearn": Algorithm("followlab.learning.iqlearn:learn", settings.IQLearnSettings, ("rewards",)),
    "ppo": Algorithm("followlab.learning.ppo:learn", settings.PPOSettings),
    "sac": Algorithm("followlab.learning.sac:learn", settings.SACSettings),
    "grpo": Algorithm("followlab.learning.grpo:learn", settings.GRPOSettings),
    "adaptive": Algorithm("followlab.learning.adaptive:learn", settings.AdaptiveSettings),
}
