"""What makes a run of the simulated demo take seconds."""

import pandas as pd

NEURAL = ("lstm", "gail", "airl", "iqlearn", "ppo", "sac", "grpo", "adaptive")
BUDGETS = {
    "groups": ["all"],
    "styles": {"min_events": 10, "min_drivers": 5, "resamples": 5},
    "idm": {"generations": 10, "event_fits": 3},
    **{model: {"rounds": 2, "checks": 1, "windows": 8, "width": 8, "window_s": 5} for model in NEURAL},
    "pareto": {
        "max_steps": 400,
        "compared_steps": 600,
        "resamples": 20,
        "spacing": {"steps": 200, "hidden": [16], "residual_hidden": [8]},
    },
    "stress": {"cars": 4, "duration_s": 240},
    "leaders": {"refits": 2, "rounds": 1, "fewest_drivers": 2},
    "report": {"explorer_events": 2},
}


def cut_demo(folder, recording, seconds):
    """Leave only the start of one recording in the working folder."""
    demo = folder / "data/01_raw/demo"
    rows = pd.read_parquet(demo / recording)
    for file in demo.iterdir():
        file.unlink()
    rows[rows["frame"] < rows["frame"].min() + 10 * seconds].to_parquet(demo / recording, compression="zstd")
