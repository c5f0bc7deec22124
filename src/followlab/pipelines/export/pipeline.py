"""Every driver as ONNX, and IDM and the populations for SUMO."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.export.nodes import export_onnx, export_sumo, list_exports
from followlab.pipelines.training.pipeline import CUSTOM


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    nodes = [
        Node(
            export_onnx,
            ["training_events", "params:custom", *(f"{model}.drivers" for model in (*models, CUSTOM))],
            ["onnx_files", "onnx_listing"],
            name="export_onnx",
        ),
        Node(
            export_sumo,
            ["training_events", "params:idm", "idm.drivers", "idm.event_fits", "adaptive.drivers"],
            ["sumo_files", "sumo_listing"],
            name="export_sumo",
        ),
        Node(list_exports, ["params:source", "onnx_listing", "sumo_listing"], "exports", name="list_exports"),
    ]
    return Pipeline(nodes, tags="accepts_unavailable")
