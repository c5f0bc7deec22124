import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from followlab.tracks.kinematics import smoothed_derivative

TIME = np.arange(40) / 10


@pytest.mark.parametrize("smoothing_s", [0, 0.1, 0.5])
def test_steady_acceleration_has_no_jerk_up_to_each_track_end(smoothing_s):
    position = np.r_[500 + 12 * TIME, 20 * TIME - 1.5 * TIME**2]
    starts = np.array([0, 40, 80])
    assert smoothed_derivative(position, starts, 3, smoothing_s) == pytest.approx(0, abs=1e-9)
    assert smoothed_derivative(position, starts, 2, smoothing_s) == pytest.approx(
        np.repeat([0, -3], 40), abs=1e-9
    )


def test_inside_a_track_it_equals_smoothing_and_then_differencing():
    position = np.random.default_rng(0).normal(size=40).cumsum()
    expected = gaussian_filter1d(position, 1.0)
    for order in (1, 2, 3):
        expected = np.gradient(expected, 0.1)
        assert smoothed_derivative(position, np.array([0, 40]), order, 0.1)[8:-8] == pytest.approx(
            expected[8:-8]
        )


def test_a_track_too_short_for_jerk_has_none():
    jerk = smoothed_derivative(TIME[:15], np.array([0, 1, 7, 14, 15]), 3, 0.1)
    assert np.isnan(jerk).tolist() == [True] * 7 + [False] * 7 + [True]
