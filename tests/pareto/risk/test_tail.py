import numpy as np
import pandas as pd
import pytest
from scipy.stats import genpareto

from followlab.pareto.risk.tail import fit_gpd, fit_tail
from followlab.pareto.settings import ParetoSettings


def tail_of(risk, vehicles=100):
    steps = pd.DataFrame({"scene": "s", "ego": range(vehicles), "role": "ego"})
    pairs = pd.DataFrame({"step": np.arange(len(risk)) % vehicles})
    return fit_tail(steps, pairs, risk, ParetoSettings(), 0)


@pytest.mark.parametrize("shape", [-0.4, 0.0, 0.19, 0.9])
def test_a_known_gpd_is_recovered_as_scipy_would(shape):
    excess = genpareto.rvs(shape, scale=0.62, size=5000, random_state=1)
    assert fit_gpd(excess) == pytest.approx((shape, 0.62), abs=0.05)
    assert fit_gpd(excess) == pytest.approx(genpareto.fit(excess, floc=0)[::2], abs=1e-3)


def test_a_true_gpd_is_stable_over_thresholds_with_intervals_of_the_right_width():
    tail, stability = tail_of(genpareto.rvs(0.2, size=100_000, random_state=0))
    assert (tail.exceedances, tail.shape) == (3000, pytest.approx(0.2, abs=0.05))
    assert ((stability["shape_low"] < 0.2) & (stability["shape_high"] > 0.2)).mean() > 0.7
    theory = 2 * 1.96 * 1.2 / np.sqrt(stability["exceedances"])
    assert ((stability["shape_high"] - stability["shape_low"]) / theory).between(0.7, 1.4).all()
    by_eq_3 = (1 + tail.shape * 2 / tail.scale) ** (-1 / tail.shape)
    assert tail.probability(tail.threshold + np.array([-1, 2])) == pytest.approx([1, by_eq_3])


def test_too_few_exceedances_give_no_tail():
    tail, stability = tail_of(np.arange(100.0))
    assert tail.shape is None and "no tail" in tail.note and stability.empty
