"""Small finished tables, made by the real scoring from drivers whose errors are known."""

import numpy as np
import pandas as pd

from followlab.core.errors import Unavailable
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.evaluation.nodes import compare_drivers
from followlab.pipelines.report import nodes
from followlab.pipelines.report.pipeline import create_pipeline
from followlab.report.legend import Legend
from followlab.report.settings import ReportSettings
from followlab.scoring.metrics import score_events
from followlab.sources.settings import SourceSettings

SOURCE = SourceSettings(title="Ring road")
LEGEND = Legend.of(ALGORITHMS)
WRITER = create_pipeline().only_nodes("report.write_report").nodes[0]
STEPS = 20


def driven(model, offsets, prefix="e", seed=0, group="all"):
    """Rollouts and scores of a model that misses the gap of 20 m by `offsets[i]` throughout event i."""
    events = pd.Series([f"{prefix}{number:03}" for number in range(len(offsets))]).repeat(STEPS).to_numpy()
    steps = pd.DataFrame({"event": events, "time": np.tile(np.arange(STEPS) / 10, len(offsets))})
    steps = steps.assign(speed=10.0, leader_speed=10.0, recorded_speed=10.0, recorded_gap=20.0)
    steps["gap"] = 20.0 + np.repeat(offsets, STEPS)
    identity = {"model": model, "group": group, "seed": seed}
    return steps.assign(**identity), score_events(steps, steps.assign(driver=events)).assign(**identity)


def results_of(offsets, source=SOURCE, replay=0.001, training_events=None, prefix="e", warmup_s=0.0):
    """What `write_report` takes, for models with those offsets. All else is unavailable."""
    runs = {model: driven(model, own, prefix) for model, own in offsets.items()}
    tables = {}
    for model, (_, scores) in runs.items():
        events = (training_events or {}).get(model, 100)
        facts = {"model": model, "group": "all", "training_events": events, "training_s": 1.0}
        tables[f"{model}.event_scores"] = scores
        tables[f"{model}.training_cost"] = pd.DataFrame([facts | {"trained_on": source.label}])
    board, differences = compare_drivers(source.label, "human", warmup_s, 0, **tables)
    quality = pd.DataFrame({"measure": ["replay error, m²"], "value": [replay]})
    names = (name.removeprefix("report.") for name in WRITER.inputs if ":" not in name)
    return {name: Unavailable(f"There is no {name}.") for name in names if name != "provenance"} | {
        "quality": quality,
        "leaderboard": board,
        "differences": differences,
        "examples": nodes.pick_examples(200, *(table for run in runs.values() for table in run)),
    }


def written(results, source=SOURCE, raw="a.csv", legend=LEGEND):
    provenance = {"followlab": "1", "parameters": {"name": raw}, "raw": {raw: "00"}, "libraries": {}}
    return nodes.write_report(source, ReportSettings(), provenance, legend, **results)[1:]
