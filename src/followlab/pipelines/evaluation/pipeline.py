"""Every model's scores side by side."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.evaluation.nodes import compare_drivers, compare_scores
from followlab.pipelines.training.pipeline import MODELS, SCORE_LABELS


def create_pipeline() -> Pipeline:
    scores = [f"{model}.{table}" for model in MODELS for table in ("event_scores", "training")]
    folds = [f"{model}.fold_scores" for model in MODELS]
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
