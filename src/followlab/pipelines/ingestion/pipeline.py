"""The `ingestion` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.ingestion.nodes import ingest


def create_pipeline() -> Pipeline:
    inputs = ["raw", "params:source", "params:tracks"]
    return Pipeline([Node(ingest, inputs, ["tracks", "track_quality", "files"], name="ingest")])
