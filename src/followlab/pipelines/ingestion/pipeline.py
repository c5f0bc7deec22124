"""The `ingestion` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.ingestion.nodes import ingest


def create_pipeline() -> Pipeline:
    return Pipeline(
        [Node(ingest, ["raw", "params:source", "params:tracks"], ["tracks", "track_quality"], name="ingest")]
    )
