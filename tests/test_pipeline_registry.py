import subprocess
import sys
from pathlib import Path

import pytest

from followlab.learning.registry import ALGORITHMS
from followlab.pipeline_registry import register_pipelines
from followlab.project import open_session
from followlab.workflow import VersionedDataset

ROOT = Path(__file__).parents[1]
PIPELINES = register_pipelines()
NODES = {node for pipeline in PIPELINES.values() for node in pipeline.nodes}
LAYERS = ["raw", "intermediate", "primary", "feature", "model input", "models", "model output", "reporting"]


@pytest.fixture
def catalog(monkeypatch):
    monkeypatch.chdir(ROOT)
    return open_session().load_context().catalog


def test_every_pipeline_can_be_the_first_to_run(catalog):
    stages = {"ingestion", "events", "clustering", "evaluation", "pareto", "export", "report"}
    assert PIPELINES.keys() >= stages | {f"train_{name}" for name in ALGORITHMS}
    for pipeline in PIPELINES.values():
        assert "raw" in pipeline.inputs()
        for name in pipeline.inputs():
            assert not isinstance(catalog[name], VersionedDataset) or catalog[name].borrowed


def test_the_default_leaves_out_exports_and_sweeps():
    default = set(PIPELINES["__default__"].nodes)
    assert default >= set(PIPELINES["report"].nodes) | set(PIPELINES["evaluation"].nodes)
    assert not default >= set(PIPELINES["export"].nodes) and not default >= set(
        PIPELINES["pareto_sweep"].nodes
    )


def test_the_lineage_runs_in_one_direction_through_the_layers(catalog):
    def depth(name):
        return LAYERS.index(catalog[name].metadata["kedro-viz"]["layer"])

    backward = [
        (source, target)
        for node in NODES
        for source in node.inputs
        for target in node.outputs
        if not source.startswith("params:") and depth(source) > depth(target)
    ]
    assert backward == []


def test_test_events_reach_no_trained_driver():
    downstream = PIPELINES["__default__"].from_inputs("test_events").all_outputs()
    assert "leaderboard" in downstream
    assert [name for name in downstream if name.endswith((".drivers", ".rewards", ".fold_scores"))] == []


def test_starting_a_run_imports_nothing_heavy():
    check = """
import sys, followlab.cli.kedro_run, followlab.settings, followlab.pipeline_registry as registry
registry.register_pipelines()
print(*sorted({"torch", "numba", "sklearn", "scipy", "plotly"} & set(sys.modules)), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True) == ""


@pytest.mark.slow
def test_a_second_run_does_no_work_and_a_mistake_gives_one_message(kedro_run):
    first, second = kedro_run("--pipeline=train_speed_match"), kedro_run("--pipelines=train_speed_match")
    assert (first.stderr, second.stderr) == ("", "")
    assert "  ran " in first.stdout and "  ran " not in second.stdout
    assert "rmspe_gap" in second.stdout and len(second.stdout.splitlines()) < 30

    events = kedro_run("--pipeline=events").stdout
    assert "funnel.csv" in events and "quality.csv" in events and "funnel.csv" not in second.stdout

    mistake = kedro_run("--pipeline=train_iqlern")
    assert mistake.returncode == 1
    assert mistake.stderr == "Error: There is no pipeline 'train_iqlern'. Did you mean 'train_iqlearn'?\n"
