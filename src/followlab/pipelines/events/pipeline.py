"""The `events` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.events.nodes import assess_quality, extract, gather_events


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                extract,
                ["tracks", "params:extraction", "params:source"],
                ["event_parts", "funnel", "left_out_events"],
                name="extract",
            ),
            Node(gather_events, ["event_parts", "funnel"], "events", name="gather_events"),
            Node(
                assess_quality,
                ["track_quality", "events", "left_out_events"],
                "quality",
                name="assess_quality",
            ),
        ]
    )
