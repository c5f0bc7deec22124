"""docs/python.md, run as it is written."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from followlab.cli.scaffold import make_project

PAGE = Path(__file__).parents[1] / "docs/python.md"
KEEP = """
agent_board.to_csv("agent_board.csv")
board.to_csv("board.csv")
for pipeline in ("evaluation", "export"):
    followlab.run(pipeline, groups="all", folds=2, models=["speed_match", "custom"], stress={"cars": 3})
for name in ("leaderboard", "custom.cross_validation", "stress_summary", "exports"):
    followlab.load(name).to_csv(f"{name}.csv")
"""
OWN = {"two_seconds", "mean_headway", "fixed_gap", "agent"}


@pytest.mark.slow
def test_the_examples_run_and_every_kind_of_model_gets_the_outputs_of_a_built_in_one(tmp_path):
    make_project(folder := tmp_path / "study")
    script = []
    for block in re.findall(r"(?s)```(?:python|yaml)\n(.*?)```", PAGE.read_text(encoding="utf-8")):
        if file := re.match(r"# (\S+\.(?:py|yml))\n", block):
            (folder / file[1]).write_text(block)
        else:
            script.append(block)
    command = [sys.executable, "-c", "\n".join([*script, KEEP])]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]

    def table(name):
        return pd.read_csv(folder / f"{name}.csv", index_col="model").iloc[:, 1:]

    agent, baseline = table("agent_board").loc[["agent", "speed_match"]].itertuples()
    assert (
        agent.crashes == 0 and agent.mse_gap < 1.5 * baseline.mse_gap
    )  # untrained, it crashes in most events
    assert set(table("board").index) == {"IQ-Learn", "idm"}

    leaderboard = table("leaderboard")
    assert set(leaderboard.index) == set(table("stress_summary").index) == {*OWN, "speed_match"}
    shared = ["events", "drivers", "mse_gap", "mse_gap_low", "mse_gap_high", "jerk"]
    pd.testing.assert_series_equal(
        *(t.loc["speed_match", shared] for t in (leaderboard, table("agent_board")))
    )
    assert set(table("custom.cross_validation").loc["fixed_gap", "setting"]) == {
        f"metres={m}" for m in (15, 20, 25)
    }
    exports = table("exports")
    assert set(exports.index[exports["file"].notna()]) == {*OWN, "speed_match"} - {"fixed_gap"}
    assert "torch module" in exports.loc["fixed_gap", "note"]
