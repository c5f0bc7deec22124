"""Every model's scores side by side."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.model_inputs import every_model
from followlab.pipelines.models import boxes
from followlab.pipelines.training.pipeline import PROTOCOL
from followlab.pipelines.wiring import node_function
from followlab.workflow.flags import accepts_unavailable, optional


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    protocol = PROTOCOL | {"folds": "params:folds"}
    return Pipeline(
        [
            Node(
                accepts_unavailable(node_function("evaluation.nodes:compare_drivers")),
                protocol | every_model(boxes(models), "event_scores", "training_cost"),
                ["leaderboard", "differences"],
                name="compare_drivers",
            ),
            Node(
                optional(accepts_unavailable(node_function("evaluation.nodes:compare_across_folds"))),
                protocol | every_model(boxes(models), "fold_scores"),
                ["cross_validation", "fold_differences"],
                name="compare_across_folds",
            ),
        ]
    )
