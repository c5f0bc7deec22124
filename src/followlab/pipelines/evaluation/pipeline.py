"""Every model's scores side by side."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.evaluation.nodes import compare_drivers, compare_scores
from followlab.pipelines.training.pipeline import CUSTOM, SCORE_LABELS


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    scores = [f"{model}.{table}" for model in (*models, CUSTOM) for table in ("event_scores", "training")]
    folds = [f"{model}.fold_scores" for model in (*models, CUSTOM)]
    protocol = [*SCORE_LABELS, "params:folds"]
    return Pipeline(
        [
            Node(
                compare_drivers,
                protocol + scores,
                ["leaderboard", "differences"],
                name="compare_drivers",
                tags=["accepts_unavailable"],
            ),
            Node(
                compare_scores,
                protocol + folds,
                ["cross_validation", "fold_differences"],
                name="compare_across_folds",
                tags=["accepts_unavailable", "optional"],
            ),
        ]
    )
