"""Lets files of earlier formats load: classes that have moved, and tensors that were renamed."""

from collections.abc import Collection, Mapping

from torch import Tensor

MOVED_CLASSES = {
    "followlab.drivers.speed_match:SpeedMatch": "followlab.drivers.classic.speed_match:SpeedMatch",
    "followlab.learning.airl:AIRLReward": "followlab.learning.rl.airl_networks:AIRLReward",
    "followlab.learning.iqlearn:IQReward": "followlab.learning.rl.iq_reward:IQReward",
}
# By the last part of a dotted name
RENAMED_TENSORS = {"log_spread": "log_std", "spread": "std", "trust": "gap_weights"}


def current_class(path: str) -> str:
    return MOVED_CLASSES.get(path, path)


def current_tensors(tensors: Mapping[str, Tensor], expected: Collection[str]) -> dict[str, Tensor]:
    """Renames only what the model does not expect, since a user's own tensor may have an old name of ours."""

    def current(name: str) -> str:
        owner, dot, last = name.rpartition(".")
        return name if name in expected else owner + dot + RENAMED_TENSORS.get(last, last)

    return {current(name): tensor for name, tensor in tensors.items()}
