import numpy as np
import pandas as pd
import pytest
import torch

from followlab.drivers.population import band, bands
from followlab.learning.training import train
from followlab.scoring.metrics import score
from followlab.simulation.rollout import drive
from tests.known_drivers import KeepsHeadway, simulated_events


def varied_drivers(seed):
    """The first gap says little of the preferred one; three seconds of driving give it away."""
    headways = torch.tensor(np.random.default_rng(seed).uniform(1.1, 1.9, 150), dtype=torch.float32)
    return simulated_events(KeepsHeadway(headways), 150, seed=seed)


@pytest.fixture(scope="module")
def drivers():
    return {
        warmup_s: train(
            "adaptive", varied_drivers(0), warmup_s=warmup_s, rounds=50, members=2, checks=1
        ).driver
        for warmup_s in (0, 3)
    }


def test_watching_a_driver_tells_its_preferred_gap(drivers):
    unseen = varied_drivers(1)
    blind, watched = (score(drive(drivers[warmup_s], unseen, 3))["mse_gap"] for warmup_s in (0, 3))
    assert watched < 0.3 * blind


def test_bands_cover_their_share_of_unseen_gaps(drivers):
    table = bands(drivers[0], varied_drivers(1), samples=39)
    assert 0.83 < table["covered"].mean() < 0.96
    pd.testing.assert_frame_equal(table, bands(drivers[0], varied_drivers(1), samples=39))


@pytest.mark.parametrize("samples", [19, 39, 99])
def test_a_band_holds_nine_in_ten_further_samples(samples):
    draws = torch.randn(20_000, samples + 1, generator=torch.Generator().manual_seed(0))
    low, high = band(draws[:, 1:])
    assert ((low < draws[:, 0]) & (draws[:, 0] < high)).float().mean().item() == pytest.approx(0.9, abs=0.01)
