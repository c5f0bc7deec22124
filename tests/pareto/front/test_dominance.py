import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlab.pareto.front.dominance import chance_sizes, headroom, on_front


@given(st.integers(0, 10**6), st.integers(1, 150), st.sampled_from([2, 5, 1000]))
def test_front_and_headroom_equal_brute_force_with_ties(seed, count, levels):
    points = np.random.default_rng(seed).integers(0, levels, (count, 3)) / levels
    gains = points[None] - points[:, None]
    dominates = (gains >= 0).all(axis=2) & (gains > 0).any(axis=2)
    optimal = on_front(points)
    assert (optimal == ~dominates.any(axis=1)).all()
    assert (headroom(points, points[optimal]) == (gains * dominates[..., None]).max(axis=1)).all()


def test_chance_gives_the_expected_number_of_maxima_whatever_the_real_pairing():
    ranks = np.arange(1, 2001)
    expected = ((1 / ranks).sum() ** 2 + (1 / ranks**2).sum()) / 2
    assert chance_sizes(np.c_[ranks, ranks, ranks] / 2000, 100, 0).mean() == pytest.approx(expected, rel=0.08)
