"""The training template as users run it, on a small table of simulated pairs."""

import re
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from followlab.cli.scaffold import make_project
from followlab.drivers.store import load_driver
from followlab.learning.registry import ALGORITHMS
from followlab.scoring.metrics import score
from followlab.simulation.rollout import drive
from tests.known_drivers import simulated_events

pytestmark = pytest.mark.slow

OWN_MODELS = """
from followlab.drivers.base import Driver


class Headway(Driver):
    def __init__(self, seconds):
        super().__init__(seconds=seconds)
        self.seconds = seconds

    def accelerate(self, gap, speed, leader_speed):
        return 0.15 * (gap - self.seconds * speed) + 0.5 * (leader_speed - speed)


def learn(task, settings):
    gap, speed, _ = task.events.states[:, task.events.rows()]
    return Headway(float(gap.mean() / speed.mean()) * settings["caution"])
"""
CUSTOM = {
    "truth": {"driver": "my_models:Headway", "settings": {"seconds": 1.5}},
    "mean_headway": {"learner": "my_models:learn", "settings": {"caution": 1.1}},
}
TINY = {
    name: {"rounds": 2, "checks": 1, "windows": 8}
    for name in ALGORITHMS
    if name not in ("idm", "speed_match")
}
PAIRS = {"layout": "pairs", "spacing": "net", "length_unit": "m"}
COLUMNS = {
    "follower": "event",
    "time": "time",
    "spacing": "gap",
    "speed": "speed",
    "leader_speed": "leader_speed",
}


class Study:
    def __init__(self, path):
        self.path = path
        make_project(path)
        (path / "my_models.py").write_text(OWN_MODELS)
        source = {
            "format": "table",
            "title": "Pairs",
            "simulated": True,
            "table": PAIRS | {"columns": COLUMNS},
        }
        conf = {"source": source, "custom": CUSTOM, "groups": "all", "idm": {"event_fits": 0}, **TINY}
        (path / "conf/table/parameters.yml").write_text(yaml.safe_dump(conf))

    def run(self, name, events, *arguments, code=0, **parameters):
        events.drop(columns=["split", "style"]).to_csv(self.path / f"{name}.csv")
        given = ",".join(
            f"{key}={value}" for key, value in {"name": name, "raw": f"{name}.csv", **parameters}.items()
        )
        command = [sys.executable, "-m", "kedro", "run", "--env=table", *arguments, f"--params={given}"]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def newest(self, name, file):
        return max(self.path.glob(f"data/0*/{name}/{file}/*/{file.split('/')[-1]}"))

    def drivers(self, name):
        return {
            path.name: path.read_bytes() for path in self.path.glob(f"data/06_models/{name}/*/drivers/*/*/*")
        }


EVENTS = simulated_events(count=80, seconds=6)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study"))
    study.printed = study.run("first", EVENTS, "--to-outputs=leaderboard", seeds=2)
    return study


def test_the_leaderboard_holds_every_algorithm_and_ones_own_models(study):
    board = pd.read_csv(study.newest("first", "leaderboard.csv")).set_index("model")
    assert set(board.index) == {*ALGORITHMS, *CUSTOM}
    assert board.index[0] == "truth" and board.loc["truth", "mse_gap"] < 1e-6
    assert board.loc["truth", "mse_gap_vs_speed_match_high"] < 0
    assert (board["seeds"] == 2).all() and board.loc["grpo", "mse_gap_sd"] > 0
    assert "Pairs (simulated)" in study.printed and "mean_headway" in study.printed


def test_a_saved_driver_repeats_its_score_from_python(study):
    events = pd.read_parquet(study.newest("first", "test_events.parquet"))
    saved = study.newest("first", "lstm/drivers")
    scores = [score(drive(load_driver(path), events))["mse_gap"] for path in saved.iterdir()]
    assert pd.read_csv(study.newest("first", "lstm/scores.csv"))["mse_gap"][0] == pytest.approx(
        sum(scores) / 2, rel=1e-4
    )


def test_changing_the_test_events_changes_no_trained_weight(study):
    tested = pd.read_parquet(study.newest("first", "test_events.parquet"))["follower"].astype(str)
    altered = EVENTS.assign(gap=EVENTS["gap"] + 9 * EVENTS["event"].isin(tested))
    before, board = study.drivers("first"), pd.read_csv(study.newest("first", "leaderboard.csv"))
    study.run("first", altered, "--to-outputs=leaderboard", seeds=2, force=True)
    for name, saved in before.items():
        assert (
            study.newest(
                "first", f"{'custom' if name.split('-')[0] in CUSTOM else name.split('-')[0]}/drivers"
            )
            .joinpath(name)
            .read_bytes()
            == saved
        )
    assert len(before) == 2 * (len(ALGORITHMS) + len(CUSTOM))
    assert pd.read_csv(study.newest("first", "leaderboard.csv"))["mse_gap"][0] > board["mse_gap"][0] + 1


def test_drivers_of_one_name_are_scored_on_another(study):
    elsewhere = simulated_events(count=30, seconds=6, seed=1, headway=2.5)
    study.run("elsewhere", elsewhere, "--pipeline=train_idm", drivers_from="first")
    assert study.drivers("elsewhere").items() <= study.drivers("first").items()
    assert pd.read_csv(study.newest("elsewhere", "idm/scores.csv"))["mse_gap"][0] > 5
    assert "has no lstm driver" in study.run(
        "third", elsewhere, "--pipeline=train_lstm", code=1, drivers_from="elsewhere"
    )


def test_folds_compare_a_grid_on_non_test_events(study):
    conf = study.path / "conf/table/parameters.yml"
    grid = {"idm": {"event_fits": 0, "grid": {"headway": [[0.1, 0.2], [0.1, 3]]}}}
    conf.write_text(yaml.safe_dump(yaml.safe_load(conf.read_text()) | grid))
    assert "Cross-validation" in study.run("folded", EVENTS, "--pipeline=train_idm", folds=3)
    table = pd.read_csv(study.newest("folded", "idm/cross_validation.csv"))
    tested = pd.read_csv(study.newest("folded", "idm/scores.csv"))["events"][0]
    assert list(table["setting"]) == ["headway=[0.1, 3]", "headway=[0.1, 0.2]"]
    assert (table["events"] == 80 - tested).all()


def test_borrowed_drivers_are_not_tested_on_their_training_events(study):
    printed = study.run("resplit", EVENTS, "--pipeline=train_idm", code=1, drivers_from="first", split_seed=1)
    assert "split_seed=0" in printed


def test_borrowed_drivers_know_their_events_under_any_name(study):
    renamed = EVENTS.assign(event="x" + EVENTS["event"])
    given = {"drivers_from": "first", "source.title": "Other", "split_seed": 1}
    printed = study.run("renamed", renamed, "--pipeline=train_idm", code=1, **given)
    assert re.search(r"learned from [1-9]\d* of these \d+ events", printed) and "Traceback" not in printed


def test_a_run_says_when_the_test_set_changed(study):
    assert "test set changed" not in study.run("moving", EVENTS, "--pipeline=clustering")
    more = pd.concat([EVENTS, simulated_events(count=20, seconds=6, seed=3)])
    assert "test set changed" not in study.run("moving", more, "--pipeline=clustering")
    assert "test set changed" in study.run("moving", more, "--pipeline=clustering", split_seed=1)
