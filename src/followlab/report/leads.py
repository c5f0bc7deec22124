"""Whether the best model's lead over each other one is real."""

import pandas as pd

FEWEST_DRIVERS = 6  # to test a lead: fewer all favour one of two equal models more than 5% of the time
_PAIRED = {f"mse_gap_vs_best{end}": f"difference{end}" for end in ("", "_low", "_high")}


def leads_in(leaderboard: pd.DataFrame) -> pd.DataFrame:
    """Each model's gap MSE less that of its group's best. A lead is `real` if the interval excludes zero."""
    board = leaderboard.assign(best=leaderboard.groupby("group")["model"].transform("first"))
    behind = board[board["model"] != board["best"]]
    leads = behind.reindex(columns=["model", "group", "best", *_PAIRED]).rename(columns=_PAIRED)
    leads.loc[behind["drivers"] < FEWEST_DRIVERS, ["difference_low", "difference_high"]] = float("nan")
    return leads.assign(real=leads["difference_low"] > 0).reset_index(drop=True)
