"""The stages that take every model, node by node in memory, with a model of one's own among them."""

import pandas as pd
import pytest
from kedro.pipeline import Pipeline

from followlab.core.errors import Unavailable, Unsupported
from followlab.drivers.store import describe, load_driver
from followlab.learning.algorithm import Algorithm, Output, Step
from followlab.learning.registry import ALGORITHMS
from followlab.learning.settings import LearnerSettings
from followlab.learning.task import Trained
from followlab.pipelines.evaluation import pipeline as evaluation
from followlab.pipelines.export import pipeline as export
from followlab.pipelines.traffic import pipeline as traffic
from followlab.pipelines.training import pipeline as training
from followlab.pipelines.training.catalog import catalog_entries
from followlab.simulation.stress_settings import StressSettings
from tests.known_drivers import KeepsHeadway, simulated_events


class HeadwaySettings(LearnerSettings):
    seconds: float = 1.5


def learn_bare(task, settings):
    return KeepsHeadway(2.0)


def learn_with_table(task, settings):
    return Trained(KeepsHeadway(settings.seconds), tables={"sizes": pd.DataFrame({"n": [len(task.events)]})})


def count_drivers(drivers):
    return pd.DataFrame({"drivers": [len(drivers)]})


OWN = {
    "events": Algorithm(learn_bare),  # also the name of an argument of several nodes
    "full": Algorithm(
        learn_with_table,
        HeadwaySettings,
        tables=(Output("sizes", "06_models/{model}/sizes.csv"),),
        steps=(
            Step(
                "count",
                f"{__name__}:count_drivers",
                {"drivers": "{model}.drivers"},
                (Output("count", "07_model_output/{model}/count.csv", show="Drivers"),),
            ),
        ),
    ),
}
MODELS = ALGORITHMS | OWN
GRAPH = Pipeline([stage.create_pipeline(MODELS) for stage in (training, evaluation, traffic, export)])
PARAMETERS = {
    "source.label": "Ring (simulated)",
    "source.credit": "A. Recorder",
    "source.licence": "CC0",
    "groups": ["all"],
    "seed": 0,
    "seeds": 1,
    "split_seed": 0,
    "folds": 0,
    "warmup_s": 0.0,
    "device": "cpu",
    "extra_events": False,
    "pairs": "human",
    "drivers_from": None,
    "custom": {},
    "stress": StressSettings(),
    **{model: algorithm.settings() for model, algorithm in MODELS.items()},
}
DATA = {
    "training_events": simulated_events(count=12, seconds=4).assign(leader_length=5.0),
    "test_events": simulated_events(count=4, seconds=4, seed=1).assign(split="test"),
}


def make(outputs, chosen, parameters=(), data=()):
    """All datasets up to `outputs`. Those of the models that are not `chosen` are unavailable."""
    values = {f"params:{name}": value for name, value in (PARAMETERS | dict(parameters)).items()}
    values |= DATA | dict(data)
    for node in GRAPH.to_outputs(*outputs).nodes:
        try:
            if node.namespace and node.namespace not in chosen:
                raise Unsupported("Not chosen.")
            values |= node.run({name: values.get(name) for name in node.inputs})
        except Unsupported as reason:
            values |= dict.fromkeys(node.outputs, Unavailable(str(reason)))
    return values


def test_models_of_ones_own_are_compared_without_any_baseline():
    made = make(["leaderboard", "full.count"], OWN)
    assert list(made["leaderboard"]["model"]) == ["full", "events"]
    assert made["leaderboard"]["mse_gap"][0] < 1e-6  # it is the driver that made the events
    assert set(made["leaderboard"]["trained_on"]) == {"Ring (simulated)"}
    assert made["full.sizes"].to_dict("records") == [{"n": 12, "model": "full", "group": "all", "seed": 0}]
    assert made["full.count"]["drivers"][0] == 1


def test_one_model_alone_is_stressed_and_exported():
    pytest.importorskip("onnxruntime")
    made = make(["stress_summary", "exports"], ["events"])
    assert list(made["stress_summary"]["model"]) == ["events"]
    assert list(made["exports"]["file"]) == ["events-all-seed0/"]
    assert "Credit of the data: A. Recorder." in made["onnx_files"]["NOTICE.txt"]


def test_a_grid_compares_the_settings_of_ones_own_model():
    grid = {"folds": 2, "full": HeadwaySettings(grid={"seconds": [3.0, 1.5]})}
    assert list(make(["cross_validation"], ["full"], grid)["cross_validation"]["setting"]) == [
        "seconds=1.5",
        "seconds=3.0",
    ]


def test_new_wording_reaches_the_saved_drivers_and_no_input_of_training_or_scoring():
    wording = {"source.label": "Loop", "source.credit": "B. Recorder", "source.licence": "CC BY"}
    before, after = (make(["events.drivers"], ["events"], given) for given in ({}, wording))
    (saved,) = after["events.drivers"].values()
    for facts in (describe(saved), after["events.training"].iloc[0]):
        assert [facts[key] for key in ("trained_on", "credit", "licence")] == list(wording.values())
    assert load_driver(saved).learned_from is not None
    assert all(before[name] == after[name] for name in ("borrowing", "events.fitted_drivers"))

    credited = GRAPH.only_nodes_with_inputs("params:source.credit", "params:source.licence").nodes
    assert {node.name for node in credited} == {f"{model}.add_credit" for model in (*MODELS, "custom")}
    trainers = [node for node in GRAPH.nodes if node.name.endswith(".train")]
    assert not [name for node in trainers for name in node.inputs if name.startswith("params:source")]


def test_borrowed_drivers_keep_their_own_facts():
    theirs = make(["events.drivers"], ["events"])["events.drivers"]
    here = {"drivers_from": "ring", "source.label": "Loop", "source.credit": "B. Recorder"}
    made = make(["leaderboard", "events.scores"], ["events"], here, {"events.borrowed_drivers": theirs})
    assert made["events.drivers"] == theirs
    for table in (made["leaderboard"], made["events.scores"]):
        assert table[["data", "trained_on"]].to_numpy().tolist() == [["Loop", "Ring (simulated)"]]


def test_a_table_that_is_not_declared_is_not_dropped_in_silence(caplog):
    box = training.create_pipeline({"full": Algorithm(learn_with_table, HeadwaySettings)})
    (train,) = box.only_nodes("full.train").nodes
    given = make(["borrowing"], [])
    train.run({name: given.get(name) for name in train.inputs})
    assert "declares it: sizes" in caplog.text


def test_declared_outputs_get_their_catalog_entries():
    entries = catalog_entries(MODELS)
    assert entries["full.count"]["filepath"] == "07_model_output/full/count.csv"
    assert entries["full.count"]["show"] == "Drivers"
    assert entries["grpo.trade_off_print"]["filepath"] == "08_reporting/grpo/trade_off.pdf"
    assert entries.keys() <= GRAPH.all_outputs()
