import numpy as np
import pytest
import torch

from followlab.core.errors import InputError
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.base import Driver
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.idm import IDM
from followlab.drivers.lstm import LSTMDriver
from followlab.drivers.networks import Scaler
from followlab.drivers.policy import GaussianPolicy, SquashedPolicy
from followlab.drivers.store import to_bytes
from followlab.export import extras
from followlab.export.bundles import largest_difference, onnx_bundle
from followlab.export.onnx_graphs import OnnxDriver, to_onnx
from followlab.simulation.rollout import drive
from tests.known_drivers import Constant, simulated_events

onnxruntime = pytest.importorskip("onnxruntime")

DRIVERS = {
    "speed_match": lambda: SpeedMatch(0.5),
    "idm": lambda: IDM(1, 0.1, 30, 2, 1.2),
    "gaussian": lambda: GaussianPolicy(16, 0.3),
    "squashed": lambda: SquashedPolicy(16, 0.3),
    "lstm": lambda: LSTMDriver(16),
    "adaptive": lambda: AdaptiveDriver(width=16, members=2, warmup=30, correction=0.5),
}
FACTS = {"group": "all", "seed": 0, "warmup_s": 0.0, "trained_on": "demo (simulated)"}


class Branches(Driver):
    def accelerate(self, gap, speed, leader_speed):
        return leader_speed - speed if gap.max() > 5 else -speed


@pytest.fixture(scope="module")
def events():
    return simulated_events(count=7)


def shaken(name):
    """With weights and scalers that are not the initial ones, so that leaving any out would show."""
    torch.manual_seed(0)
    driver = DRIVERS[name]().requires_grad_(False)
    for weight in driver.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    for scaler in (module for module in driver.modules() if isinstance(module, Scaler)):
        scaler.fit(2 + 3 * torch.randn(50, len(scaler.mean)))
    return driver


@pytest.mark.parametrize("warmup_s", [0.0, 3.0])
@pytest.mark.parametrize("name", DRIVERS)
def test_onnx_runtime_repeats_a_rollout_within_a_centimetre(name, warmup_s, events):
    driver = shaken(name)
    exported = OnnxDriver(to_onnx(driver, warmup_s))
    assert largest_difference(drive(driver, events, warmup_s), drive(exported, events, warmup_s)) < 0.01


def test_the_files_run_as_documented_and_keep_to_the_limits():
    files = to_onnx(Constant(-20.0))
    begin, step = (onnxruntime.InferenceSession(files[name]) for name in ("begin.onnx", "step.onnx"))
    now = {"gap": np.float32([20]), "speed": np.float32([10]), "leader_speed": np.float32([9])}
    (memory,) = begin.run(["memory"], {name: value[None] for name, value in now.items()})
    acceleration, _ = step.run(["acceleration", "next_memory"], now | {"memory": memory})
    assert acceleration.tolist() == [-8]


def test_too_short_a_warm_up_is_refused(events):
    with pytest.raises(InputError, match="watches 3 s first, but got 1 s"):
        drive(OnnxDriver(to_onnx(shaken("lstm"), 3.0)), events, 1.0)


def test_the_same_driver_gives_the_same_bytes():
    assert to_onnx(shaken("adaptive"), 3.0) == to_onnx(shaken("adaptive"), 3.0)


def test_a_driver_that_does_not_trace_is_left_out_with_the_reason(events):
    saved = [to_bytes(Branches(), model="mine", **FACTS), to_bytes(shaken("idm"), model="idm", **FACTS)]
    bundle = onnx_bundle(saved, events)
    assert set(bundle.files) == {"NOTICE.txt", "idm-all-seed0/begin.onnx", "idm-all-seed0/step.onnx"}
    assert "does it branch" in bundle.rows[0]["note"]


@pytest.mark.parametrize(
    ("facts", "restricted"),
    [({}, False), ({"trained_on": "waymo_motion"}, True), ({"licence": "Waymo Dataset License"}, True)],
)
def test_waymo_drivers_carry_its_licence_in_every_file(facts, restricted, events):
    bundle = onnx_bundle([to_bytes(shaken("gaussian"), model="ppo", **FACTS | facts)], events)
    assert len(bundle.files) == 3
    for data in bundle.files.values():
        assert ("no commercial use" in str(data)) == restricted


def test_a_missing_extra_is_named_once(monkeypatch, events):
    monkeypatch.setitem(extras.MODULES, "onnx", ("onnx", "not_installed"))
    with pytest.raises(InputError, match=r'not_installed not found.*pip install "followlab\[onnx\]"'):
        onnx_bundle([to_bytes(shaken("idm"), model="idm", **FACTS)], events)
