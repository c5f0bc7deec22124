"""Every driver as ONNX, and for SUMO those whose model says how."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.model_inputs import every_model
from followlab.pipelines.models import boxes, declared_inputs
from followlab.pipelines.wiring import LABEL, node_function
from followlab.workflow.flags import accepts_unavailable


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    driver_code = [algorithm.driver_code for algorithm in models.values()]
    exports = {model: algorithm.sumo for model, algorithm in models.items() if algorithm.sumo}
    sumo_inputs = {
        f"{model}.{argument}": dataset
        for model, export in exports.items()
        for argument, dataset in declared_inputs(
            model, {"drivers": "{model}.drivers", **export.inputs}
        ).items()
    }
    functions = {model: export.function for model, export in exports.items()}
    nodes = [
        Node(
            accepts_unavailable(node_function("export.nodes:export_onnx", driver_code=driver_code)),
            {"events": "training_events", "custom": "params:custom"} | every_model(boxes(models), "drivers"),
            ["onnx_files", "onnx_listing"],
            name="export_onnx",
        ),
        Node(
            accepts_unavailable(node_function("export.nodes:export_sumo", functions=functions)),
            {"events": "training_events"} | sumo_inputs,
            ["sumo_files", "sumo_listing"],
            name="export_sumo",
        ),
        Node(
            accepts_unavailable(node_function("export.nodes:list_exports")),
            [LABEL, "onnx_listing", "sumo_listing"],
            "exports",
            name="list_exports",
        ),
    ]
    return Pipeline(nodes)
