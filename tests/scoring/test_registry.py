import pytest

from followlab.report.text.vocabulary import quantity
from followlab.scoring.leaderboard import score_table
from followlab.scoring.metrics import score, score_events
from followlab.scoring.registry import SCORES
from followlab.scoring.scores.base import Score, steps
from followlab.simulation.rollout import drive
from tests.known_drivers import Constant, simulated_events


def absolute_gap_error(driven):
    return (driven["gap"] - driven["recorded_gap"]).abs()


@pytest.mark.parametrize("intervals", [True, False])
def test_one_definition_gives_a_score_its_value_its_interval_and_its_heading(monkeypatch, intervals):
    added = Score("mae_gap", "Gap MAE", "m", absolute_gap_error, steps, intervals=intervals)
    monkeypatch.setitem(SCORES, added.name, added)
    events = simulated_events(count=12, seconds=4)
    driven = drive(Constant(0.0), events)
    (row,) = score_table(score_events(driven, events).assign(model="m", group="all", seed=0)).to_dict(
        "records"
    )
    assert row["mae_gap"] == score(driven)["mae_gap"] == pytest.approx(absolute_gap_error(driven).mean())
    assert ("mae_gap_low" in row and row["mae_gap_low"] < row["mae_gap"] < row["mae_gap_high"]) == intervals
    assert quantity("mae_gap") == "Gap MAE, m"


def test_two_sums_cannot_share_a_name(monkeypatch):
    def gap_error(driven):
        return absolute_gap_error(driven)

    monkeypatch.setitem(SCORES, "mine", Score("mine", "Mine", "m", gap_error, steps))
    with pytest.raises(ValueError, match="another sum's name"):
        score(drive(Constant(0.0), simulated_events(count=1, seconds=2)))
