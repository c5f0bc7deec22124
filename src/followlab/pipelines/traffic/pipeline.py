"""The stress test, which `evaluation` includes, and the comparison of leaders."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.traffic.leader_nodes import choose_events, compare_leader_rewards, compare_leaders
from followlab.pipelines.traffic.stress_nodes import stress_drivers
from followlab.pipelines.training.pipeline import CUSTOM


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    return Pipeline(
        [
            Node(
                stress_drivers,
                [
                    "training_events",
                    "params:stress",
                    "params:source",
                    "params:custom",
                    *(f"{model}.drivers" for model in (*models, CUSTOM)),
                ],
                ["stress_summary", "stress_cases", "string_gains", "flow_density", "platoon_trajectories"],
                name="stress_drivers",
                tags=["evaluation", "accepts_unavailable"],
            ),
            Node(
                choose_events,
                ["events", "params:pairs", "params:split_seed"],
                "leader_events",
                name="choose_leader_events",
            ),
            Node(
                compare_leaders,
                ["leader_events", "params:leaders", "params:idm", "params:seed", "params:source"],
                ["leader_comparison", "leader_by_speed"],
                name="compare_leaders",
            ),
            Node(
                compare_leader_rewards,
                ["leader_events", "params:leaders", "params:iqlearn", "params:seed", "params:source"],
                "leader_reward_maps",
                name="compare_leader_rewards",
            ),
        ]
    )
