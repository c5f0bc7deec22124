import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import Unsupported
from followlab.pareto.front.objectives import fit_scalers, score_steps
from followlab.pareto.settings import ParetoSettings

RAMP = np.linspace(0, 1, 21)
PARKED = pd.DataFrame({"role": ["ego"], "steps": [7], "left_out": ["vehicle never moves"]})


def steps(**columns):
    usual = {
        "scene": "s",
        "ego": "a",
        "driver": "av",
        "role": "ego",
        "context": "c",
        "agents": 1,
        "speed": 5.0,
    }
    metrics = {
        "risk": 4 * RAMP - 1,
        "headway": 1 + RAMP,
        "gain": 2 - RAMP,
        "jerk": RAMP,
        "deceleration": RAMP**2,
    }
    return pd.DataFrame({"time": RAMP} | usual | metrics | columns)


def score(*tables, **settings):
    metrics, settings = pd.concat(tables, ignore_index=True), ParetoSettings(**settings)
    scalers = fit_scalers(metrics, settings)
    return *score_steps(metrics, PARKED, scalers, settings), " ".join(scalers.notes)


def test_each_context_is_scaled_by_itself_and_averaged_by_eq_9():
    scores, _, notes = score(steps(), steps(context="other", risk=50 * RAMP, jerk=9 * RAMP))
    expected = np.c_[1 - RAMP, np.full(21, 0.5), 1 - (RAMP + RAMP**2) / 2]
    assert scores[["safety", "efficiency", "interaction"]].to_numpy() == pytest.approx(
        np.tile(expected, (2, 1))
    )
    assert notes == ""


def test_compared_drivers_are_scored_without_moving_the_scale():
    scores, _, _ = score(steps(), steps(role="compared", risk=8 * RAMP - 1))
    assert scores["safety"].to_numpy() == pytest.approx(np.r_[1 - RAMP, np.maximum(1 - 2 * RAMP, 0)])


def test_a_metric_can_be_better_when_higher():
    added = {"ttc": {"function": "a:b", "better": "higher"}}
    scores, _, _ = score(steps(ttc=10 * RAMP), metrics=added, objectives={"safety": ["ttc"]})
    assert scores["safety"].to_numpy() == pytest.approx(RAMP)


def test_imputation_weighs_the_nearest_steps_of_the_same_context():
    holed = steps(deceleration=RAMP, headway=np.where(np.isin(range(21), [5, 6]), np.nan, 1 + RAMP))
    scores, _, _ = score(
        holed, steps(context="other", headway=2 - RAMP), neighbours=3, objectives={"efficiency": ["headway"]}
    )
    assert scores["efficiency"][5] == pytest.approx(1 - np.average(RAMP[[4, 3, 7]], weights=[1, 0.5, 0.5]))
    assert np.flatnonzero(scores["headway_imputed"]).tolist() == [5, 6]


def test_every_step_is_accounted_for():
    metrics = steps()
    metrics.loc[[0, 1], "jerk"], metrics.loc[[1, 2], "headway"] = 13, 40
    metrics.loc[3, "agents"], metrics.loc[4, "jerk"], metrics.loc[[0, 8], "gain"] = 0, np.nan, np.nan
    scores, account, _ = score(metrics, steps(context="empty", headway=np.nan, gain=np.nan))
    assert account.set_index(["outcome", "reason"])["steps"].to_dict() == {
        ("kept", ""): 16,
        ("dropped", "jerk over 12"): 1,
        ("dropped", "headway over 12"): 2,
        ("dropped", "no agent in any zone"): 1,
        ("dropped", "track too short for jerk"): 1,
        ("dropped", "context has no scaler"): 21,
        ("dropped", "vehicle never moves"): 7,
        ("imputed", "no gain"): 1,
    }
    assert len(scores) == 16 and scores.notna().all(axis=None)


def test_with_no_follower_efficiency_rests_on_headway_and_says_so():
    scores, _, notes = score(steps(gain=np.r_[1.0, 2.0, np.full(19, np.nan)]))
    assert scores["efficiency"].to_numpy() == pytest.approx(1 - RAMP)
    assert "gain is left out: 2 of 21" in notes


def test_a_constant_metric_scores_one_and_says_so():
    scores, _, notes = score(steps(jerk=0.3, deceleration=0.0))
    assert (scores["interaction"] == 1).all() and "jerk is constant" in notes


@pytest.mark.parametrize(
    "columns, message",
    [
        ({"headway": np.nan, "gain": np.nan}, "headway or gain to score efficiency"),
        ({"jerk": 99.0}, "jerk over 12: 21"),
    ],
)
def test_with_nothing_to_score_the_reason_is_given(columns, message):
    with pytest.raises(Unsupported, match=message):
        score(steps(**columns))


def test_a_context_of_one_step_cannot_take_over_the_front_with_perfect_scores():
    scores, _, notes = score(steps(), steps(context="glimpse").head(1))
    assert len(scores) == 21 and "'glimpse' is dropped" in notes
