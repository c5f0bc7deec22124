import numpy as np
import pandas as pd
import pytest

from followlab.scoring.leaderboard import score_table
from followlab.scoring.metrics import SUMS


def scores(model, errors, seed=0, drivers=None):
    events = np.arange(len(errors))
    table = pd.DataFrame(
        {"event": events, "driver": events if drivers is None else drivers, **dict.fromkeys(SUMS, 1.0)}
    )
    rest = {"ttc": 5.0, "recorded_ttc": 6.0, "recorded_jerk_sum": 2.0, "crashed": False, "group": "all"}
    return table.assign(model=model, seed=seed, gap_error=errors, **rest)


ERRORS = np.random.default_rng(0).normal(20, 5, 100)


def test_seeds_give_their_mean_and_spread_never_their_best():
    (row,) = score_table(pd.concat([scores("m", [2.0] * 4, 0), scores("m", [4.0] * 4, 1)])).itertuples()
    assert (row.mse_gap, row.seeds, row.events, row.recorded_jerk) == (3, 2, 4, 2)
    assert row.mse_gap_sd == pytest.approx(2**0.5)


def test_the_interval_matches_the_standard_error():
    (row,) = score_table(scores("m", ERRORS)).itertuples()
    assert row.mse_gap_high - row.mse_gap_low == pytest.approx(2 * 1.96 * ERRORS.std() / 10, rel=0.08)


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
        table.loc[0, ["mse_gap_vs_idm_low", "mse_gap_vs_idm_high"]].astype(float), -0.1
    )
    assert np.isnan(table.loc[1, "mse_gap_vs_idm"])


def test_one_driver_gives_no_interval():
    assert score_table(scores("m", [1.0, 3.0], drivers=["a", "a"]))["mse_gap_low"].isna().all()


def test_a_model_without_a_score_comes_last():
    table = score_table(
        pd.concat([scores("broken", [np.nan] * 2), scores("b", [2.0] * 2), scores("a", [1.0] * 2)])
    )
    assert list(table["model"]) == ["a", "b", "broken"]
