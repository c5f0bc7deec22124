"""Whether the best model's lead over each other one is real."""

import pandas as pd

_PAIRED = {f"mse_gap_vs_best{end}": f"difference{end}" for end in ("", "_low", "_high")}


def leads_in(leaderboard: pd.DataFrame) -> pd.DataFrame:
    """Each model's gap MSE less that of its group's best; `real` if the simultaneous interval excludes 0."""
    board = leaderboard.assign(best=leaderboard.groupby("group")["model"].transform("first"))
    behind = board[board["model"] != board["best"]]
    leads = behind.reindex(columns=["model", "group", "best", *_PAIRED]).rename(columns=_PAIRED)
    return leads.assign(real=leads["difference_low"] > 0).reset_index(drop=True)
