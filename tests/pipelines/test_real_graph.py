"""The refresh and `models=` on followlab's own graph, in a user's project with a model of her own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import followlab
from followlab.cli.scaffold import make_project
from followlab.core.template import TEMPLATE
from followlab.drivers.store import describe
from followlab.workflow.runs.history import find_run
from tests.cli.test_commands import followlab as command
from tests.report.conftest import TINY_BUDGETS

pytestmark = pytest.mark.slow

MODELS = """
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.learning.algorithm import Algorithm
from followlab.learning.settings import LearnerSettings


class Settings(LearnerSettings):
    gain: float = 0.2


def learn(task, settings):
    return SpeedMatch(settings.gain)


MODELS = {"mine": Algorithm(learn, Settings, label="My own")}
"""


class Study:
    """A project beside a copy of followlab that a test may edit."""

    def __init__(self, folder):
        self.code = shutil.copytree(Path(followlab.__file__).parent, folder / "code/followlab")
        shutil.copytree(TEMPLATE / "conf", self.code / "template/conf")
        self.folder = folder / "study"
        make_project(self.folder)
        (self.folder / "src/study/models.py").write_text(MODELS)
        (self.folder / "conf/base/parameters.yml").write_text(yaml.safe_dump(TINY_BUDGETS))

    def run(self, *arguments):
        """The names of the nodes that ran."""
        line = [sys.executable, "-m", "kedro", "run", *arguments]
        environment = os.environ | {"PYTHONPATH": str(self.code.parent), "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(line, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        self.last = find_run(self.folder / "data", "last")
        return {name for name, node in self.last.nodes.items() if node.ran}

    def file(self, dataset):
        entry = self.last.datasets[dataset]
        return self.folder / "data" / entry["path"] / entry["version"] / Path(entry["path"]).name


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("real_graph"))
    study.run()
    study.first = study.last
    return study


# The file, the text and its replacement; what must rerun; and what else may, by the start of its name.
ALGORITHMS = "code/followlab/learning/algorithms"
COMPARISONS = ("compare_drivers", "stress_drivers", "report.")
EDITS = {
    "a credit": (
        ("study/conf/demo/parameters.yml", "Simulated with", "Made with"),
        {"idm.add_credit", "grpo.add_credit", "report.write_report"},
        (),
    ),
    "the list of sources": (
        ("code/followlab/sources/registry.py", "READERS = {", 'READERS = {"new": "new:READER",'),
        set(),
        (),
    ),
    "one algorithm's code": (
        (f"{ALGORITHMS}/ppo.py", "\nALGORITHM =", "\nEDITED = True\nALGORITHM ="),
        {"ppo.train"},
        ("ppo.", *COMPARISONS),
    ),
    "one algorithm's default": (
        (f"{ALGORITHMS}/lstm.py", "window_s: Seconds = 25.0", "window_s: Seconds = 20.0"),
        {"lstm.train", "lstm.score_on_test_events", "compare_drivers"},
        ("lstm.", *COMPARISONS),
    ),
    "her own algorithm": (
        ("study/src/study/models.py", "(settings.gain)", "(2 * settings.gain)"),
        {"mine.train", "compare_drivers"},
        ("mine.", *COMPARISONS),
    ),
    "the page's template": (
        ("code/followlab/report/render/templates/report.html", "</html>", "</html> "),
        {"report.write_report"},
        ("pareto.draw_pareto_figures",),
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reruns_what_rests_on_it_alone(study, edit):
    (name, old, new), must, may = EDITS[edit]
    file = study.folder.parent / name
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))
    try:
        ran = study.run()
    finally:
        file.write_text(text)
    assert ran >= must
    credited = {name for name in ran if edit == "a credit" and name.endswith(".add_credit")}
    assert {name for name in ran - must - credited if not name.startswith(may)} == set()
    if credited:
        assert describe(next(study.file("idm.drivers").iterdir()).read_bytes())["credit"].startswith("Made")


def test_her_model_has_the_outputs_of_a_built_in_one(study):
    def outputs(model):
        return {name.partition(".")[2] for name in study.first.datasets if name.startswith(f"{model}.")}

    assert outputs("mine") == outputs("lstm")
    study.run("--pipeline=report")
    assert "My own" in study.file("report_page").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("models", "pipeline", "expected"),
    [
        ("classic", "evaluation", {"idm", "speed_match"}),
        ("[lstm,mine]", "__default__", {"lstm", "mine"}),
        ("idm", "export", {"idm"}),
    ],
)
def test_models_chooses_what_is_trained_and_compared(study, models, pipeline, expected):
    study.run(f"--pipeline={pipeline}", f"--params=models={models}")
    assert {name.partition(".")[0] for name in study.last.nodes if name.endswith(".train")} == expected
    for table in ["exports"] if pipeline == "export" else ["leaderboard", "stress_summary"]:
        assert set(pd.read_csv(study.file(table))["model"]) == expected


def test_two_runs_are_compared_by_paired_differences(study, tmp_path):
    runs = []
    for gain in (0.5, 0.01):
        study.run("--pipelines=train_mine,train_idm", f"--params=mine.gain={gain},models=lstm")
        runs.append((study.last.id, pd.read_csv(study.file("mine.scores"))["mse_gap"].item()))
    (old, before), (new, after) = runs
    printed = command(
        "runs", "compare", old, new, "--out", study.folder / "data", "--csv", tmp_path / "t.csv"
    )
    assert "mine.gain: 0.5 -> 0.01" in printed
    table = pd.read_csv(tmp_path / "t.csv").set_index("model")
    mine = table.loc["mine"]
    assert mine["mse_gap_difference"] == pytest.approx(after - before)
    assert 0 < mine["mse_gap_difference_low"] < after - before and mine["real"]
    assert table.loc["idm", "mse_gap_difference"] == 0 and not table.loc["idm", "real"]
