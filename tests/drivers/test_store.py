import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from followlab.core.errors import InputError
from followlab.drivers import store
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.base import Driver
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.idm import IDM
from followlab.drivers.lstm import LSTMDriver
from followlab.drivers.policy import GaussianPolicy, SquashedPolicy
from followlab.learning.training import train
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
        patch.setattr(store, "FORMAT", replace(store.FORMAT, version=store.FORMAT.version + 1))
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


def test_a_reward_is_saved_and_answers_numbers_arrays_and_tensors_alike(tmp_path):
    reward = train("iqlearn", simulated_events(count=5, seconds=5), rounds=1, checks=1, windows=4).reward
    loaded = store.load_reward(path := store.save_driver(reward, tmp_path / "new/reward.safetensors"))
    gaps = np.array([[5.0, 10.0], [20.0, 40.0]])
    expected = reward(torch.tensor(gaps).float().flatten(), torch.full((4,), 12.0), torch.full((4,), 11.0))
    np.testing.assert_allclose(loaded(gaps, 12, leader_speed=11), expected.detach().view(2, 2), rtol=1e-5)
    assert isinstance(one := loaded(40, 12, 11), float) and one == pytest.approx(expected[3].item(), rel=1e-4)
    with pytest.raises(InputError, match="`load_reward` loads rewards"):
        store.load_driver(path)
    with pytest.raises(InputError, match="`load_driver` loads drivers"):
        store.load_reward(store.to_bytes(DRIVERS[0]))


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    before = store.save_driver(DRIVERS[0], path := tmp_path / "driver.safetensors").read_bytes()

    def write_half(self, data):
        with self.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError("No space left on device")

    monkeypatch.setattr(type(path), "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        store.save_driver(DRIVERS[1], path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == before


def test_a_url_makes_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="writes local files"):
        store.save_driver(DRIVERS[0], "memory://driver.safetensors")
    assert not list(tmp_path.iterdir())


class KeepsItsArgument(Driver):
    def __init__(self, seconds=1.5):
        super().__init__()
        self.seconds = seconds


class NeedsItsArgument(Driver):
    def __init__(self, network):
        super().__init__()


def local_driver():
    class Local(Driver):
        pass

    return Local()


@pytest.mark.parametrize(
    ("driver", "advice"),
    [
        (KeepsItsArgument(2.0), r"super\(\).__init__\(seconds=seconds\)"),
        (NeedsItsArgument(None), r"super\(\).__init__\(network=network\)"),
        (KeepsHeadway(torch.nn.Tanh()), "one is a Tanh"),
        (local_driver(), "top level of a module"),
        (torch.nn.Tanh(), "as_driver"),
    ],
)
def test_a_driver_that_would_not_load_as_it_is_says_how_to_mend_it(driver, advice, tmp_path):
    with pytest.raises(InputError, match=advice):
        store.save_driver(driver, tmp_path / "driver.safetensors")
