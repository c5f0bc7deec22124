import numpy as np
import pandas as pd
import pytest

from followlab.scoring.intervals import ratio_limits
from followlab.scoring.leaderboard import score_table, score_tables
from followlab.scoring.registry import terms


def scores(model, errors, seed=0, drivers=None):
    events = np.arange(len(errors))
    table = pd.DataFrame(
        {"event": events, "driver": events if drivers is None else drivers, **dict.fromkeys(terms(), 1.0)}
    )
    rest = {"ttc": 5.0, "recorded_ttc": 6.0, "recorded_jerk_sum": 2.0, "crashed": False, "group": "all"}
    return table.assign(model=model, seed=seed, gap_error=errors, **rest)


ERRORS = np.random.default_rng(0).normal(20, 5, 100)


def test_seeds_give_their_mean_and_spread_never_their_best():
    (row,) = score_table(pd.concat([scores("m", [2.0] * 4, 0), scores("m", [4.0] * 4, 1)])).itertuples()
    assert (row.mse_gap, row.seeds, row.events, row.recorded_jerk) == (3, 2, 4, 2)
    assert row.mse_gap_sd == pytest.approx(2**0.5)


def test_the_interval_matches_the_standard_error():
    errors = np.random.default_rng(0).uniform(10, 30, 2500)
    (row,) = score_table(scores("m", errors)).itertuples()
    assert row.mse_gap_high - row.mse_gap_low == pytest.approx(2 * 1.96 * errors.std() / 50, rel=0.06)
    assert row.rmspe_gap_high == pytest.approx(row.mse_gap_high**0.5)


def test_repeating_a_drivers_events_does_not_narrow_the_interval():
    once, often = (
        score_table(scores("m", ERRORS)),
        score_table(scores("m", ERRORS.repeat(5), 0, np.arange(500) // 5)),
    )
    assert often["mse_gap_low"][0] == pytest.approx(once["mse_gap_low"][0])


def test_pairing_shows_a_small_steady_lead():
    table = score_table(pd.concat([scores("idm", ERRORS), scores("m", ERRORS - 0.1)[::-1]]))
    assert list(table["model"]) == ["m", "idm"]
    np.testing.assert_allclose(
        table.loc[0, ["mse_gap_vs_idm_low", "mse_gap_vs_idm_high"]].astype(float), -0.1, rtol=0.1
    )
    assert np.isnan(table.loc[1, "mse_gap_vs_idm"])


@pytest.mark.parametrize("drivers", [1, 9, 10])
def test_intervals_and_leads_take_ten_drivers(drivers):
    own = np.arange(100) % drivers
    table, pairs = score_tables(pd.concat([scores("a", ERRORS, 0, own), scores("b", 2 * ERRORS, 0, own)]))
    assert table["mse_gap_low"].notna().all() == pairs["real"].item() == (drivers == 10)
    assert pairs["mse_gap_difference"].item() == pytest.approx(ERRORS.mean())


def test_a_model_without_a_score_comes_last():
    table = score_table(
        pd.concat([scores("broken", [np.nan] * 2), scores("b", [2.0] * 2), scores("a", [1.0] * 2)])
    )
    assert list(table["model"]) == ["a", "b", "broken"]


def board(**errors):
    return pd.concat(scores(model, own) for model, own in errors.items())


def skewed(seed, shape=100, sd=0.3):
    """Lognormal, with a mean of 1."""
    return np.random.default_rng(seed).lognormal(-(sd**2) / 2, sd, shape)


def test_every_pair_is_saved_and_the_leaderboard_repeats_its_own():
    table, pairs = score_tables(board(idm=2 * skewed(0), a=skewed(1), b=3 * skewed(2)))
    assert list(zip(pairs["model"], pairs["rival"], strict=True)) == [("idm", "a"), ("b", "a"), ("b", "idm")]
    assert pairs["mse_gap_ratio"].tolist() == pytest.approx([2, 3, 1.5], rel=0.1)
    for name in ("mse_gap", "rmspe_gap"):
        low, high = pairs[f"{name}_difference_low"], pairs[f"{name}_difference_high"]
        assert table[f"{name}_vs_best_low"][1:].tolist() == low[:2].tolist()
        assert table[f"{name}_vs_idm_low"][[0, 2]].tolist() == [-high[0], low[2]]


def test_a_lead_is_real_on_every_scale_or_on_none():
    _, pairs = score_tables(board(**{f"m{n}": 1.04**n * skewed(n) for n in range(12)}))
    assert 10 < pairs["real"].sum() < 50
    for agrees in (pairs["mse_gap_ratio_low"] > 1, pairs["rmspe_gap_difference_low"] > 0):
        assert agrees.tolist() == pairs["real"].tolist()


def test_more_models_and_more_groups_widen_a_lead_but_no_score():
    two = board(a=skewed(0), b=1.1 * skewed(1))
    others = board(**{f"m{n}": 2 * skewed(n) for n in range(2, 10)})
    alone = score_table(two).iloc[1]
    for more in (others, pd.concat([two.assign(group=style) for style in ("aggressive", "non_aggressive")])):
        row = score_table(pd.concat([two, more])).iloc[1]
        assert row["mse_gap_vs_best_low"] < alone["mse_gap_vs_best_low"]
        assert row["mse_gap_low"] == alone["mse_gap_low"]


@pytest.mark.parametrize(("luck", "real"), [((0.99, 1, 1.01), True), ((0.7, 1, 1.3), False)])
def test_a_lead_within_the_luck_of_training_is_not_real(luck, real):
    seeds = [scores("b", 1.2 * factor * ERRORS, seed) for seed, factor in enumerate(luck)]
    table, pairs = score_tables(pd.concat([scores("a", ERRORS), *seeds]))
    assert pairs["real"].item() == real
    assert (table["mse_gap_low"][1] > table["mse_gap"][0]) == real


@pytest.mark.parametrize(
    "odd",
    [
        np.nan * ERRORS,
        np.inf * ERRORS,
        0 * ERRORS,
        ERRORS * (1 + 1e-15),
        np.r_[1e9, ERRORS[1:]],
        9 * ERRORS[:50],
    ],
    ids=["nan", "infinite", "perfect", "twin", "runaway", "other events"],
)
def test_an_odd_model_leaves_the_others_their_lead(odd):
    _, pairs = score_tables(board(a=ERRORS, b=1.3 * ERRORS * skewed(0), odd=odd))
    real = {frozenset(pair) for pair in pairs.loc[pairs["real"], ["model", "rival"]].to_numpy()}
    assert {"a", "b"} in real
    assert not (pairs["mse_gap_difference_low"] < -2 * ERRORS.mean()).any()
    assert ({"a", "odd"} in real) == (odd[0] in (0, 1e9))


def test_ten_equal_models_of_unlike_skew_seldom_have_a_lead():
    rival, model = np.triu_indices(10, 1)
    wrong = 0
    for trial in range(100):
        errors = skewed(trial, 18, 1) * skewed(1000 + trial, (10, 18), np.linspace(0.2, 0.9, 10)[:, None])
        ratio = errors.sum(1)[model] / errors.sum(1)[rival]
        low, high = ratio * ratio_limits(list(errors[:, None]), model, rival, jointly=True)
        wrong += (low > 1).any() or (high < 1).any()
    assert wrong <= 7


def test_intervals_cover_the_mean_of_skewed_errors():
    samples, steps = skewed(0, (500, 1, 18), 1), np.ones((1, 18))
    factors = ratio_limits([*samples, steps], np.arange(500), np.full(500, 500))
    low, high = samples.mean((1, 2)) * factors
    assert 0.92 <= np.mean((low < 1) & (high > 1)) < 0.99
