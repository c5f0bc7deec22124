"""Events to training and test events with styles. Nothing of a test event reaches `fit_styles`."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.wiring import LABEL, node_function


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                node_function("clustering.nodes:split_events"),
                ["events", "left_out_events", "params:pairs", "params:split_seed", LABEL],
                ["training_roster", "test_roster", "held_out", "split_summary"],
                name="split_events",
            ),
            Node(
                node_function("clustering.nodes:fit_styles"),
                ["training_roster", "params:styles", "params:split_seed"],
                "style_model",
                name="fit_styles",
            ),
            *(
                Node(
                    node_function("clustering.nodes:label_events"),
                    ["events", f"{part}_roster", "style_model"],
                    f"{part}_events",
                    name=f"label_{part}_events",
                )
                for part in ("training", "test")
            ),
            Node(
                node_function("clustering.nodes:describe_styles"),
                ["training_roster", "test_roster", "style_model", "params:pairs", LABEL],
                ["style_table", "style_summary", "style_points"],
                name="describe_styles",
            ),
        ]
    )
