import sys

import pandas as pd
import pytest
import torch

from followlab.core.errors import InputError
from followlab.drivers import store
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.idm import IDM
from followlab.drivers.lstm import LSTMDriver
from followlab.drivers.policy import GaussianPolicy, SquashedPolicy
from followlab.simulation.rollout import drive
from tests.known_drivers import KeepsHeadway, simulated_events

DRIVERS = [
    IDM(1, 1.5, 30, 2, 1.2),
    SpeedMatch(0.5),
    KeepsHeadway(2.0),
    LSTMDriver(8),
    GaussianPolicy(8, 0.3),
    SquashedPolicy(8, 0.3),
    AdaptiveDriver(8, 2, 10, 0.5),
]


@pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: type(driver).__name__)
def test_a_saved_driver_drives_the_same(driver, tmp_path):
    for name, tensor in driver.state_dict().items():
        if "scaler" in name or "output" in name:
            tensor.add_(torch.rand_like(tensor))
    (path := tmp_path / "driver.safetensors").write_bytes(store.to_bytes(driver, seed=3))
    events = simulated_events(count=2, seconds=4)
    pd.testing.assert_frame_equal(drive(store.load_driver(path), events, 1), drive(driver, events, 1))
    assert store.describe(path.read_bytes())["seed"] == 3


def test_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        saved = store.to_bytes(DRIVERS[0])
    with pytest.raises(InputError, match="format version"):
        store.load_driver(saved)


@pytest.mark.parametrize("kept", [0, 20, -8])
def test_a_cut_file_is_refused(kept):
    with pytest.raises(InputError, match="cut short|damaged"):
        store.load_driver(store.to_bytes(DRIVERS[3])[:kept])


def test_a_file_cannot_import_a_module():
    saved = store.to_bytes(DRIVERS[0], **{"class": "this:Driver"})
    with pytest.raises(InputError, match="import this"):
        store.load_driver(saved)
    assert "this" not in sys.modules
