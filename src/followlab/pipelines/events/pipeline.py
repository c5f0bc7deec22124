"""The `events` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.wiring import LABEL, node_function


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                node_function("events.nodes:extract"),
                ["tracks", "params:extraction"],
                ["event_parts", "funnel_parts"],
                name="extract",
            ),
            Node(
                node_function("events.nodes:gather_events"),
                ["event_parts", "funnel_parts", "params:extraction", LABEL],
                ["events", "funnel", "left_out_events"],
                name="gather_events",
            ),
            Node(
                node_function("events.nodes:assess_quality"),
                ["track_quality", "events", "left_out_events"],
                "quality",
                name="assess_quality",
            ),
        ]
    )
