import pandas as pd
import pytest

from followlab.core.errors import Unavailable, Unsupported
from followlab.drivers.idm import IDM
from followlab.drivers.store import to_bytes
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.registry import ALGORITHMS
from followlab.learning.settings import NeuralSettings
from followlab.pipeline_registry import register_pipelines
from followlab.pipelines.export import pipeline as export
from followlab.pipelines.traffic.leader_nodes import caveats
from followlab.sources.settings import SourceSettings
from tests.known_drivers import steady_event


def test_evaluation_stresses_drivers_and_no_test_event_reaches_traffic_or_export():
    pipelines = register_pipelines()
    assert "stress_summary" in pipelines["evaluation"].all_outputs()
    for name in ("traffic", "export"):
        assert not {"test_events", "test_roster"} & pipelines[name].all_inputs()


def export_for_sumo(inputs):
    """The node as the pipeline calls it, with every input that is not given unavailable."""
    node = next(node for node in export.create_pipeline(ALGORITHMS).nodes if node.name == "export_sumo")
    events = steady_event(20.0, 10.0, 10.0).assign(split="train", leader_length=5.0)
    given = dict.fromkeys(node.inputs, Unavailable("Not chosen.")) | {"params:idm": IDMSettings()}
    return node.run(given | {"training_events": events} | inputs).values()


def test_without_a_model_that_sumo_can_take_there_is_no_sumo_export():
    with pytest.raises(Unsupported, match="need a driver of idm or adaptive"):
        export_for_sumo({})


def test_the_notice_covers_every_source_that_drivers_were_borrowed_from():
    saved = {
        group: to_bytes(IDM(1, 2, 30, 2, 1.2), model="idm", group=group, seed=0, trained_on=origin)
        for group, origin in (("all", "Waymo events"), ("aggressive", "NGSIM"))
    }
    files, _ = export_for_sumo(
        {"idm.drivers": saved, "idm.event_fits": pd.DataFrame(columns=["group", "seed"])}
    )
    assert "no commercial use" in files["NOTICE.txt"]
    assert "Trained on: NGSIM." in files["NOTICE.txt"]


def test_caveats_follow_the_source():
    for name in ("waymo_motion", "waymo_perception", "waymo_events"):
        told = caveats(SourceSettings(format=name), simulated=False)
        assert "driving itself" in told and ("selected clusters" in told) == (name == "waymo_events")
    demo = caveats(SourceSettings(), simulated=True)
    assert "simulated" in demo
    assert "Waymo" not in demo


def test_borrowed_idm_is_exported_with_its_own_notice_and_slow_types_are_pointed_out():
    facts = {"model": "idm", "group": "all", "seed": 0, "trained_on": "Waymo events"}
    idm = IDM(1, 0.1, 30, 2, 1.2)
    fits = pd.DataFrame([idm.arguments | facts] * 2).assign(desired_speed=[6, 30], rmspe_gap=0.02)
    files, listing = export_for_sumo({"idm.drivers": {"idm": to_bytes(idm, **facts)}, "idm.event_fits": fits})
    assert set(files) == {"NOTICE.txt", "idm-all-seed0.add.xml", "idm-all-seed0-events.add.xml"}
    assert all("no commercial use" in text for text in files.values())
    assert [note[:17] for note in listing["note"]] == ["decel is only 0.1", "50% of the `event"]


@pytest.mark.slow
def test_every_driver_of_the_demo_is_stressed_and_exported(kedro_run, tmp_path):
    pytest.importorskip("onnxruntime")
    neural = [name for name, entry in ALGORITHMS.items() if issubclass(entry.settings, NeuralSettings)]
    brief = {f"{name}.rounds": 2 for name in (*neural, "leaders")}
    run = kedro_run("--pipelines=traffic,export", groups="all", **brief)
    assert run.returncode == 0, run.stdout + run.stderr

    def stored(name):
        return [path for path in (tmp_path / "out").rglob(name) if path.is_file()]

    stress, leaders, exports = (
        pd.read_csv(*stored(f"{name}.csv")) for name in ("stress_summary", "leader_comparison", "exports")
    )
    assert list(stress["model"]) == list(ALGORITHMS)
    assert stress.set_index("model").loc["adaptive", ["avoidable_crashes", "platoon_crashes"]].sum() == 0
    assert (leaders["difference_low"] < leaders["difference_high"]).all()
    assert len(stored("step.onnx")) == (exports["difference_m"] < 0.01).sum() == len(ALGORITHMS)
    assert len(stored("*.add.xml")) == 3
    assert {*stress["data"], *leaders["data"], *exports["data"]} == {"demo (simulated)"}
