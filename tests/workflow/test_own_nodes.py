"""A user's own nodes, datasets, parameters and hooks, under any of Kedro's sessions and runners."""

import json
import sys

import pandas as pd
import pytest
from kedro.framework.session import KedroSession
from kedro.framework.session.service_session import KedroServiceSession
from kedro.runner import ParallelRunner, ThreadRunner
from kedro.validation import DataValidationError

from followlab.core.errors import InputError
from followlab.project import load, run
from tests.cli.test_commands import followlab, snapshot

NODES = """
from toy.limits import Limits


def shorten(events, limits: Limits):
    return events[events["gap"] <= limits.longest]


def add_offset(short, offsets):
    return short + offsets["by"][0]


def total(shifted):
    return {"sum": float(shifted["gap"].sum())}
"""
PIPELINE = """"mine": Pipeline([
            Node(own.shorten, ["events", "params:limits"], "short", name="shorten"),
            Node(own.add_offset, ["short", "offsets"], "shifted", name="add_offset"),
            Node(own.total, "shifted", "total", name="total"),
        ]),
        "pareto":"""
CATALOG = """
offsets: {type: pandas.CSVDataset, filepath: data/offsets.csv}
shifted: {type: pandas.CSVDataset, filepath: data/08_reporting/shifted.csv}
total: {type: json.JSONDataset, filepath: data/total.json, versioned: true}
"""
HOOKS = """
from kedro.framework.hooks import hook_impl

CALLS = []


class Hooks:
    @hook_impl
    def before_pipeline_run(self, pipeline):
        CALLS.append(f"before {len(pipeline.nodes)}")

    @hook_impl
    def after_node_run(self, node):
        CALLS.append(node.name)

    @hook_impl
    def after_pipeline_run(self, pipeline):
        CALLS.append(f"after {len(pipeline.nodes)}")

    @hook_impl
    def on_pipeline_error(self, error):
        CALLS.append(type(error).__name__)


HOOKS = (Hooks(),)
SESSION_STORE_ARGS ="""
MINE = {"pipeline_names": ["mine"]}
OWN = {"shorten", "add_offset", "total"}


@pytest.fixture
def project(toy):
    (toy.folder / "src/toy/own.py").write_text(NODES)
    (toy.folder / "src/toy/limits.py").write_text(
        "import pydantic\nclass Limits(pydantic.BaseModel): longest: float"
    )
    toy.edit("src/toy/pipeline_registry.py", "import nodes", "import nodes, own")
    toy.edit("src/toy/pipeline_registry.py", '"pareto":', PIPELINE)
    (toy.folder / "conf/base/catalog_mine.yml").write_text(CATALOG)
    (toy.folder / "conf/base/parameters_mine.yml").write_text("limits: {longest: 3}")
    (toy.out / "offsets.csv").write_text("by\n10\n")
    return toy


def written(toy):
    return json.loads(max(toy.out.glob("total.json/*/total.json")).read_text())["sum"]


CHANGES = {
    "nothing": (lambda toy: None, set(), 36),
    "her parameter": (lambda toy: {"limits": {"longest": 2}}, OWN, 23),
    "her parameter, same rows": (lambda toy: {"limits": {"longest": 3.5}}, OWN - {"total"}, 36),
    "our parameter": (lambda toy: {"seed": 1}, set(), 36),
    "her input file": (lambda toy: (toy.out / "offsets.csv").write_text("by\n0\n") and None, OWN, 6),
    "her output deleted": (lambda toy: (toy.out / "08_reporting/shifted.csv").unlink(), OWN - {"total"}, 36),
    "her code": (lambda toy: toy.edit("src/toy/own.py", ".sum()", ".max()"), {"total"}, 13),
    "her entry": (
        lambda toy: toy.edit(
            "conf/base/catalog_mine.yml", "offsets.csv", "offsets.csv, load_args: {nrows: 1}"
        ),
        OWN - {"total"},
        36,
    ),
    "raw data": (lambda toy: (toy.raw / "d.txt").write_text("1") and None, OWN | {"ingest", "extract"}, 47),
}


@pytest.mark.parametrize("change", CHANGES)
def test_her_nodes_are_refreshed(project, change):
    make_change, expected, result = CHANGES[change]
    assert project.run(MINE) == OWN | {"ingest", "extract"}
    assert list(pd.read_csv(project.out / "08_reporting/shifted.csv")["gap"]) == [11, 12, 13]
    assert project.run(MINE, **make_change(project) or {}) == expected
    assert written(project) == load("total")["sum"] == result


def test_going_back_rewrites_a_file_that_keeps_no_versions(project):
    project.run(MINE)
    project.run(MINE, limits={"longest": 2})
    project.run(MINE)
    assert len(pd.read_csv(project.out / "08_reporting/shifted.csv")) == 3 and written(project) == 36


def test_a_result_that_is_only_in_memory_is_returned_every_time(project):
    project.edit("conf/base/catalog_mine.yml", "total:", "unused:")
    for _ in range(2):
        with project.session() as session:
            assert session.run(**MINE)["total"].load() == {"sum": 36}


def test_an_input_with_no_file_counts_as_new_in_every_run(project):
    (project.folder / "src/toy/feed.py").write_text(
        "import os\nfrom kedro.io import AbstractDataset\nclass Feed(AbstractDataset):\n"
        "    def __init__(self, filepath): pass\n    def save(self, data): pass\n"
        "    def _describe(self): return {}\n"
        "    def load(self): return {'by': [len(os.listdir('data/runs/demo'))]}\n"
    )
    project.edit(
        "conf/base/catalog_mine.yml", "offsets: {type: pandas.CSVDataset", "offsets: {type: toy.feed.Feed"
    )
    project.run(MINE)
    assert project.run(MINE) == OWN


def test_repeating_a_run_leaves_her_files_alone(project):
    project.run(MINE)
    project.run(MINE, limits={"longest": 2})
    before = snapshot(project.out)
    printed = followlab("runs", "repeat", project.runs()[0].id)
    assert "2 of 4 outputs not compared" in printed and "Those compared match." in printed
    assert snapshot(project.out) == before


def test_her_hooks_see_the_run_as_kedro_documents(toy):
    toy.edit("src/toy/settings.py", "CONTEXT_CLASS =", HOOKS + " {}\nCONTEXT_CLASS =")
    toy.run({"to_nodes": ["extract"]})
    assert sys.modules["toy.settings"].CALLS == ["before 2", "ingest", "extract", "after 2"]
    toy.edit("src/toy/step.py", "len(values)", "0")
    with pytest.raises(ZeroDivisionError):
        toy.run({"pipeline_names": ["train_idm"]})
    assert sys.modules["toy.settings"].CALLS == ["before 4", "ZeroDivisionError"]


@pytest.mark.parametrize("runner", [ThreadRunner, ParallelRunner])
def test_any_runner_gives_the_same_results_and_record(toy, runner):
    toy.run(name="usual")
    assert len(toy.run({"runner": runner()})) == 10
    assert toy.results() == toy.results("usual") and toy.last_run().status == "complete"


def test_a_service_session_refreshes_too(toy):
    toy.session()
    with KedroServiceSession.create(project_path=toy.folder) as session:
        for seed in (0, 0, 1):
            session.run(pipeline_names=["train_idm"], runtime_params={"seed": seed})
    assert [sum(node.ran for node in run.nodes.values()) for run in toy.runs()] == [4, 0, 2]


def test_conf_local_overrides_the_source_and_the_command_line_overrides_it(toy):
    (local := toy.folder / "conf/local").mkdir()
    (local / "parameters.yml").write_text("title: ${globals:title}\nseed: 3\nidm: {rate: 2}\n")
    (local / "globals.yml").write_text("title: Mine\n")
    (local / "catalog.yml").write_text("report: {type: text.TextDataset, filepath: mine.html}\n")
    toy.run(env="other", raw=str(toy.raw), seed=4)
    given = toy.last_run("other").parameters
    assert (given["title"], given["seed"], given["idm"]) == ("Mine", 4, {"rate": 2})
    assert "Mine" in (toy.folder / "mine.html").read_text()


@pytest.mark.parametrize(
    ("in_conf", "given", "message"),
    [
        ("colour: red", {"colour": "blue"}, None),
        ("where: ${runtime_params:site,home}", {"site": "away"}, None),
        ("date_from: 2020", {}, None),
        ("", {"colour": "blue"}, "no parameter 'colour'.*your own"),
        ("sead: 1", {}, "Did you mean 'seed'"),
        ("Pairs: av", {}, "Did you mean 'pairs'"),
        ("rate: 2", {}, "idm.rate, lstm.rate"),
    ],
)
def test_her_parameters_are_taken_and_a_near_miss_of_ours_is_refused(toy, in_conf, given, message):
    (toy.folder / "conf/base/parameters_mine.yml").write_text(in_conf)
    if message:
        with pytest.raises(InputError, match=message):
            toy.run(**given)
    else:
        toy.run(**given)
        assert toy.last_run().parameters.items() >= given.items()


def test_a_name_like_ours_is_hers_if_her_node_takes_it(project):
    project.edit("src/toy/pipeline_registry.py", "params:limits", "params:seeds")
    project.edit("conf/base/parameters_mine.yml", "limits", "seeds")
    project.run(MINE)
    assert written(project) == 36


def test_an_edit_between_two_runs_of_one_python_never_passes_for_the_old_code(project):
    project.run(MINE)
    project.edit("src/toy/own.py", ".sum()", ".max()")
    with (
        pytest.raises(InputError, match="toy.own has been edited"),
        KedroSession.create(project.folder) as old,
    ):
        old.run(**MINE)
    run("mine")
    assert written(project) == 13
    project.edit("src/toy/own.py", ".max()", ".min()")
    run(["mine"])
    assert written(project) == 11


def test_a_package_that_imports_its_pipeline_does_not_tie_its_nodes_together(project):
    (project.folder / "src/toy/__init__.py").write_text("from toy import own\n")
    project.run(MINE)
    project.edit("src/toy/own.py", ".sum()", ".max()")
    assert project.run(MINE) == {"total"}


def test_her_dataset_class_and_validator_are_part_of_the_key(project):
    (project.folder / "src/toy/feet.py").write_text(
        "from kedro_datasets.pandas import CSVDataset\n"
        "class Feet(CSVDataset):\n    def load(self): return super().load() * 1\n"
    )
    (project.folder / "src/toy/checks.py").write_text(
        "def small(data):\n    assert data['sum'] < 99\n    return data"
    )
    project.edit(
        "conf/base/catalog_mine.yml", "offsets: {type: pandas.CSVDataset", "offsets: {type: toy.feet.Feet"
    )
    project.run(MINE)
    project.edit("src/toy/feet.py", "* 1", "* 2")
    project.run(MINE)
    assert written(project) == 66
    project.edit(
        "conf/base/catalog_mine.yml", "versioned: true", "versioned: true, validator: toy.checks.small"
    )
    assert project.run(MINE) == {"total"}
    project.edit("src/toy/checks.py", "99", "9")
    with pytest.raises(DataValidationError):
        project.run(MINE)


def test_what_conf_local_sets_is_neither_stored_nor_printed(project, capsys):
    project.edit("src/toy/limits.py", "longest: float", "longest: float; token: str")
    (local := project.folder / "conf/local").mkdir()
    for token in ("hidden1", "hidden2"):
        (local / "parameters.yml").write_text(f"limits: {{token: {token}}}")
        assert "shorten" in project.run(MINE)
    assert "match" in followlab("runs", "repeat", "last")
    assert "not as it was" in followlab("runs", "repeat", project.runs()[0].id, code=1)
    assert "hidden" not in capsys.readouterr().out + str(snapshot(project.out))


def test_a_run_with_nothing_to_compare_is_not_said_to_match(toy):
    toy.edit("conf/base/catalog.yml", "02_intermediate/tracks.json", "elsewhere/tracks.json")
    toy.run()
    assert "no versioned output" in followlab("runs", "repeat", "last", code=1)


def test_a_dataset_in_memory_is_freed_after_its_last_use(project):
    hook = "\n    @hook_impl\n    def before_node_run(self, catalog): CALLS.append(catalog.exists('short'))\n"
    hooks = HOOKS.replace("class Hooks:", "class Hooks:" + hook)
    project.edit("src/toy/settings.py", "CONTEXT_CLASS =", hooks + " {}\nCONTEXT_CLASS =")
    project.run(MINE)
    assert sys.modules["toy.settings"].CALLS[-5:-1] == [True, "add_offset", False, "total"]


def test_values_from_her_resolvers_reach_entries_and_parameters(project):
    resolvers = '"custom_resolvers": {"kind": lambda: float, "day": lambda: __import__("datetime").date.min}'
    project.edit("src/toy/settings.py", '"base_env"', resolvers + ', "base_env"')
    project.edit("conf/base/catalog_mine.yml", "offsets.csv", 'offsets.csv, load_args: {dtype: "${kind:}"}')
    project.edit("conf/base/parameters_mine.yml", "limits", 'day: "${day:}"\nlimits')
    project.run(MINE)
    assert written(project) == 36 and project.last_run().parameters["day"] == "0001-01-01"
