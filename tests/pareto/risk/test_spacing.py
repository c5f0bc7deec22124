import numpy as np
import pandas as pd
import pytest

from followlab.pareto.risk.spacing import OF_EGO, OF_PAIR, pair_inputs, risk_score
from followlab.pareto.risk.spacing_fit import _split, cross_validate, fit_spacing
from followlab.pareto.settings import SpacingSettings
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from tests.pareto.traffic import encounters, trios


def test_eq_2_gives_its_check_values():
    s, mu, sigma = np.array(
        [(16.495848, 3.265477, 0.168677), (59.406624, 4.092964, 0.119883), (13.175641, 2.524589, 0.237989)]
    ).T
    assert risk_score(s, mu, sigma) == pytest.approx([2.35426, 0.03614, -0.10862], abs=2e-5)


def test_risk_is_finite_and_rises_all_the_way_to_contact():
    risk = risk_score(np.r_[np.geomspace(1000, 0.011, 5000), 0].astype(np.float32), 3.0, 0.05)
    assert np.isfinite(risk).all()
    assert (np.diff(risk) > 0).all()


def test_a_known_conditional_lognormal_is_recovered():
    random, count = np.random.default_rng(0), 8000
    steps = pd.DataFrame(dict.fromkeys(OF_EGO, 1.0) | {"speed": random.uniform(0, 20, count), "agents": 1})
    labels = {
        "scene": "s",
        "ego": (np.arange(count) // 80).astype(str),
        "role": "ego",
        "context": "a",
        "road": "a",
    }
    steps = steps.assign(**labels).astype(dict.fromkeys(labels, "category"))
    mu, sigma = 2 + steps["speed"] / 10, 0.2 + steps["speed"] / 100
    pairs = pd.DataFrame({"step": range(count), "distance": random.lognormal(mu, sigma), "approach": 0.0})
    pairs = pairs.assign(**dict.fromkeys(OF_PAIR, 1.0), agent=steps["scene"], agent_kind=steps["road"])
    model = fit_spacing(steps, pairs, SpacingSettings(steps=300, batch=256), 0)
    found_mu, found_sigma = model.lognormal(pair_inputs(steps, pairs))
    assert np.abs(found_mu - mu).mean() < 0.03
    assert np.abs(found_sigma - sigma).mean() < 0.03
    assert model.held_out["share_risk_above_0"] == pytest.approx(0.5, abs=0.05)
    assert np.quantile(model.risk(steps, pairs), 0.97) == pytest.approx(1.357, abs=0.15)


def test_folds_cover_each_pair_once_and_never_fit_on_a_held_out_track():
    steps, pairs = encounters(trios(), "all")
    scene = steps["scene"].to_numpy(str)[pairs["step"]]
    pairs = pairs.assign(
        one=scene + steps["ego"].to_numpy(str)[pairs["step"]], other=scene + pairs["agent"].to_numpy(str)
    )
    splits = [_split(steps, pairs, (fold / 5, (fold + 1) / 5), 0) for fold in range(5)]
    assert sorted(np.concatenate([held.index for _, held in splits])) == list(pairs.index)
    for rest, held in splits:
        assert len(rest) and set(held["one"]).isdisjoint({*rest["one"], *rest["other"]})


@pytest.mark.slow
def test_on_tgsim_it_beats_one_lognormal_and_is_calibrated(real_data):
    tracks, _ = read_tracks(real_data / "tgsim", SourceSettings(format="tgsim"))
    figures = cross_validate(*encounters(tracks, "human"), SpacingSettings(), 0)
    assert figures["log_likelihood"] > figures["log_likelihood_unconditional"]
    assert 0.4 <= figures["share_risk_above_0"] <= 0.6
