"""The test events that the page's explorer offers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from followlab.core.columns import IDENTITY
from followlab.report.legend import Legend
from followlab.report.render.screen import values
from followlab.report.text.vocabulary import main_group

MOST_POINTS = 150  # of a line
SCORES = ["rmspe_gap", "mse_gap", "crashed"]
RECORDED = ["time", "recorded_gap", "recorded_speed", "leader_speed"]


def choose_events(scores: pd.DataFrame, limit: int) -> list[str]:
    """Half are the worst, taking each model's in turn, crashes first; the rest span the range of errors."""
    ranked = scores.sort_values(["crashed", "mse_gap"], ascending=False, na_position="first")
    turns = ranked.groupby("model").cumcount().to_numpy()
    events = ranked["event"].iloc[np.argsort(turns, kind="stable")].unique()
    worst, rest = np.split(np.asarray(events), [(limit + 1) // 2])
    spread = np.linspace(0, len(rest) - 1, min(len(rest), limit - len(worst))).round().astype(int)
    return [*worst, *rest[spread]]


def pick_examples(rollouts: Sequence[pd.DataFrame], scores: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The first seed's rollouts on the chosen events, thinned, each with its event's scores."""
    scores = main_group(scores)
    scores = scores[scores["seed"] == scores.groupby("model")["seed"].transform("min")]
    chosen = choose_events(scores, limit)
    # Each table is cut before they are joined, since together they can fill gigabytes.
    steps = pd.concat(table[table["event"].isin(chosen)] for table in rollouts)
    steps = steps.merge(scores[IDENTITY].drop_duplicates(), on=IDENTITY)
    runs = steps.groupby(["model", "event"])
    step, length = runs.cumcount(), runs["time"].transform("size")
    thinned = steps[(step % (1 + length // MOST_POINTS) == 0) | (step == length - 1)]
    return thinned.merge(scores[["model", "event", *SCORES]], on=["model", "event"])


def for_page(examples: pd.DataFrame, models: list[str], legend: Legend) -> dict[str, Any]:
    """What the explorer's script reads. An event's `runs` are in the order of `models`."""
    columns = {name: examples[name].to_numpy() for name in [*RECORDED, "gap", "speed", *SCORES]}
    rows = examples.groupby(["event", "model"]).indices

    def run(own: np.ndarray) -> dict[str, Any]:
        lines = {name: values(columns[name][own], decimals=2) for name in ("gap", "speed")}
        return lines | {name: float(columns[name][own[0]]) for name in SCORES}

    events = [
        {
            "name": str(event),
            **{name: values(columns[name][rows[event, models[0]]], decimals=2) for name in RECORDED},
            "runs": [run(rows[event, model]) for model in models],
        }
        for event in examples["event"].unique()
    ]
    return {"models": [legend[model]._asdict() for model in models], "events": events}
