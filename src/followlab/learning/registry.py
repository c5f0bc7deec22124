"""The built-in models. Each line gives a parameter block, a pipeline `train_<name>` and a leaderboard row."""

from followlab.learning.algorithm import Algorithm
from followlab.learning.algorithms import (
    adaptive,
    airl,
    gail,
    grpo,
    idm,
    iqlearn,
    lstm,
    ppo,
    sac,
    speed_match,
)

ALGORITHMS: dict[str, Algorithm] = {
    "speed_match": speed_match.ALGORITHM,
    "idm": idm.ALGORITHM,
    "lstm": lstm.ALGORITHM,
    "gail": gail.ALGORITHM,
    "airl": airl.ALGORITHM,
    "iqlearn": iqlearn.ALGORITHM,
    "ppo": ppo.ALGORITHM,
    "sac": sac.ALGORITHM,
    "grpo": grpo.ALGORITHM,
    "adaptive": adaptive.ALGORITHM,
}
