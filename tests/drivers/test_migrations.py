import json

import pytest
import safetensors.torch
import torch

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.migrations import current_tensors
from followlab.drivers.store import load_model
from followlab.learning.rl.airl_networks import AIRLReward
from followlab.learning.rl.iq_reward import IQReward

OLD_NAMES = {"log_std": "log_spread", "std": "spread", "gap_weights": "trust"}
MODELS = {
    "followlab.drivers.speed_match:SpeedMatch": lambda: SpeedMatch(0.4),
    "followlab.drivers.adaptive:AdaptiveDriver": lambda: AdaptiveDriver(8, 2, 10, 0.5),
    "followlab.learning.airl:AIRLReward": lambda: AIRLReward(8, 0.3),
    "followlab.learning.iqlearn:IQReward": lambda: IQReward(8, 8, 0.3, 0.05, 0.9, 1.0),
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("old_class", MODELS)
def test_a_file_of_an_earlier_format_loads_with_every_tensor(old_class, version):
    model = MODELS[old_class]()
    tensors = {name: torch.rand_like(tensor) for name, tensor in model.state_dict().items()}
    old = {
        ".".join(OLD_NAMES.get(part, part) for part in name.split(".")): each
        for name, each in tensors.items()
    }
    description = {"format": version, "class": old_class, "arguments": model.arguments}
    loaded = load_model(safetensors.torch.save(old, {"followlab": json.dumps(description)}))
    assert type(loaded) is type(model) and loaded.arguments == model.arguments
    torch.testing.assert_close(dict(loaded.state_dict()), tensors)


def test_a_users_tensor_keeps_a_name_that_ours_gave_up():
    saved = dict.fromkeys(["spread", "scaler.spread"], torch.zeros(1))
    assert list(current_tensors(saved, ["spread", "scaler.std"])) == ["spread", "scaler.std"]
