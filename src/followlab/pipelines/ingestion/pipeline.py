"""The `ingestion` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.wiring import LABEL, node_function


def create_pipeline() -> Pipeline:
    inputs = ["raw", "params:source.reading", LABEL, "params:tracks"]
    outputs = ["tracks", "track_quality", "files"]
    return Pipeline([Node(node_function("ingestion.nodes:ingest"), inputs, outputs, name="ingest")])
