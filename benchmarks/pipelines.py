"""Time and peak memory of each pipeline, through `kedro run` and through the Python functions.

The traffic is simulated afresh, with a seed that nothing was tuned on, at the demo's size and ten times it.
Each pipeline reuses those before it, so a row is that stage's own cost. Only group `all` is trained.
The Python side is one process on one thread, which imports once and stores nothing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from watching import PeakMemory, timed_command

from followlab.learning.registry import ALGORITHMS

SEED = 41
SIZES = {"usual": 4, "tenfold": 40}  # recordings
TRAINING = [f"train_{model}" for model in ALGORITHMS]
PIPELINES = [
    "ingestion",
    "events",
    "clustering",
    *TRAINING,
    "evaluation",
    "pareto",
    "traffic",
    "export",
    "report",
]


def python_stages(raw, out):
    """Yields the name of each pipeline once its functions have run. Imports count where they are needed."""
    from followlab.sources.ingest import read_tracks
    from followlab.sources.settings import SourceSettings
    from followlab.tracks.settings import TrackSettings

    tracks, _ = read_tracks(raw, SourceSettings(format="demo"), TrackSettings(smoothing_s=0))
    yield "ingestion"
    from followlab.events.extraction import extract_events
    from followlab.events.settings import ExtractionSettings

    every_pair, _ = extract_events(tracks, ExtractionSettings(rules="wen", max_duration_s=30))
    yield "events"
    from followlab.events.index import steps_of
    from followlab.events.roster import make_roster
    from followlab.events.style_settings import StyleSettings
    from followlab.events.styling import fit_styling

    roster = make_roster(every_pair)
    events = steps_of(every_pair, roster, fit_styling(roster, StyleSettings()).label(roster))
    yield "clustering"
    from followlab.learning.training import train
    from followlab.scoring.leaderboard import score_table
    from followlab.scoring.metrics import score_events
    from followlab.simulation.rollout import drive

    test, drivers, scores = events[events["split"] == "test"], {}, []
    for model in ALGORITHMS:
        drivers[model] = train(model, events, seed=SEED).driver
        scores.append(
            score_events(drive(drivers[model], test), test).assign(model=model, group="all", seed=SEED)
        )
        yield f"train_{model}"
    from followlab.simulation.conditions import Conditions
    from followlab.simulation.stress import stress_test

    score_table(pd.concat(scores))
    learned_from = events[events["split"] != "test"]
    conditions = Conditions.of(learned_from)
    for driver in drivers.values():
        stress_test(driver, conditions)
    yield "evaluation"
    from followlab.pareto.study import analyse

    analyse(tracks, seed=SEED)
    yield "pareto"
    from followlab.leader_comparison.following import comparable_events, compare_following
    from followlab.leader_comparison.rewards import compare_rewards
    from followlab.leader_comparison.settings import LeaderSettings
    from followlab.learning.algorithms.idm import IDMSettings
    from followlab.learning.algorithms.iqlearn import IQLearnSettings

    comparable = comparable_events(every_pair)
    compare_following(comparable, LeaderSettings(), IDMSettings(), SEED)
    compare_rewards(comparable, LeaderSettings(), IQLearnSettings(), SEED)
    yield "traffic"
    from followlab.export.onnx_graphs import to_onnx
    from followlab.learning.calibration.sampled_idm import sampled_idm

    for driver in drivers.values():
        to_onnx(driver)
    sampled_idm(drivers["adaptive"], learned_from, 0, IDMSettings(), SEED)
    yield "export"
    write_report(out)
    yield "report"


def write_report(out):
    """The report's functions, on the tables that `kedro run` left, since no other function makes them all."""
    from followlab.pipelines.report.pipeline import create_pipeline
    from followlab.project import open_session

    catalog = open_session(out=out).load_context().catalog
    made = {"provenance": {"followlab": "", "parameters": {}, "raw": {}, "libraries": {}}}
    for node in create_pipeline().nodes:
        made |= node.run({name: made[name] if name in made else catalog.load(name) for name in node.inputs})


def through_python(raw, out):
    from followlab.parallel.threads import one_thread

    with PeakMemory() as memory, one_thread():
        started = time.perf_counter()
        for pipeline in python_stages(raw, out):
            print(json.dumps([pipeline, time.perf_counter() - started, memory.take()]))
            started = time.perf_counter()


def measure(recordings, folder):
    raw = folder / "raw"
    simulate = [
        "-m",
        "followlab.sources.demo_simulation",
        raw,
        f"--recordings={recordings}",
        f"--seed={SEED}",
    ]
    subprocess.run([sys.executable, *simulate], check=True, capture_output=True)
    parameters = f"--params=raw={raw},out={folder / 'out'},seed={SEED},groups=all"
    kedro = {
        pipeline: timed_command([sys.executable, "-m", "kedro", "run", f"--pipeline={pipeline}", parameters])
        for pipeline in PIPELINES
    }
    lines = subprocess.check_output(
        [sys.executable, __file__, "--python", raw, folder / "out"], text=True
    ).splitlines()
    python = {pipeline: figures for pipeline, *figures in map(json.loads, lines)}
    tables = {"kedro": kedro, "python": python}
    return pd.concat({name: pd.DataFrame(table, ["s", "GB"]).T for name, table in tables.items()}, axis=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=list(SIZES))
    parser.add_argument("--python", type=Path, nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.python:
        sys.exit(through_python(*options.python))
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as name:
            print(f"\n{size}\n{measure(SIZES[size], Path(name)).round(1).to_string(na_rep='')}", flush=True)
