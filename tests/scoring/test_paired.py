import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.scoring.paired import paired_scores
from tests.scoring.test_leaderboard import ERRORS, scores


@pytest.mark.parametrize("change", [-0.1, 0.1])
def test_a_small_steady_change_is_found_with_its_sign(change):
    (row,) = paired_scores(scores("m", ERRORS), scores("m", ERRORS + change)[::-1]).itertuples()
    assert row.mse_gap_difference == pytest.approx(change) and row.real
    assert row.mse_gap_difference_low < change < row.mse_gap_difference_high
    assert row.mse_gap_difference_low * row.mse_gap_difference_high > 0


def test_shuffled_errors_are_no_change():
    (row,) = paired_scores(scores("m", ERRORS), scores("m", ERRORS[::-1] - 0.1)).itertuples()
    assert row.mse_gap_difference_low < 0 < row.mse_gap_difference_high and not row.real


def test_only_shared_events_and_models_count():
    old = pd.concat([scores("m", ERRORS), scores("gone", ERRORS)])
    (row,) = paired_scores(old, scores("m", ERRORS)[60:]).itertuples()
    assert (row.model, row.events, row.mse_gap_old) == ("m", 40, pytest.approx(ERRORS[60:].mean()))
    with pytest.raises(InputError, match="no test event in common"):
        paired_scores(old[old["event"] < 60], scores("m", ERRORS)[60:])


def test_runs_of_different_models_stand_against_each_other():
    (row,) = paired_scores(scores("idm", ERRORS), scores("lstm", ERRORS / 2)).itertuples()
    assert (row.model, row.mse_gap_difference) == ("lstm against idm", pytest.approx(-ERRORS.mean() / 2))
