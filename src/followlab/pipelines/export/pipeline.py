"""Every driver as ONNX, and IDM and the populations for SUMO."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.export.nodes import export_onnx, export_sumo, list_exports
from followlab.pipelines.traffic.pipeline import ALL_DRIVERS


def create_pipeline() -> Pipeline:
    nodes = [
        Node(
            export_onnx,
            ["training_events", "params:custom", *ALL_DRIVERS],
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
