"""Every model's scores side by side."""

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.evaluation.nodes import compare_drivers
from followlab.pipelines.training.pipeline import MODELS, SCORE_LABELS
from followlab.pipelines.training.scoring_nodes import score_folds


def create_pipeline() -> Pipeline:
    scores = [f"{model}.{table}" for model in MODELS for table in ("event_scores", "training")]
    folds = [f"{model}.fold_scores" for model in MODELS]
    return Pipeline(
        [
            Node(
                compare_drivers,
                SCORE_LABELS + scores,
                "leaderboard",
                name="compare_drivers",
                tags=["accepts_unavailable"],
            ),
            Node(
                score_folds,
                SCORE_LABELS + folds,
                "cross_validation",
                name="compare_across_folds",
                tags=["accepts_unavailable", "optional"],
            ),
        ]
    )
