"""The stress test, which `evaluation` includes, and the comparison of leaders."""

from collections.abc import Mapping

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.model_inputs import every_model
from followlab.pipelines.models import boxes
from followlab.pipelines.wiring import LABEL, lazy_function, node_function
from followlab.workflow.flags import accepts_unavailable


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    driver_code = [algorithm.driver_code for algorithm in models.values()]
    stressed = {
        "events": "training_events",
        "settings": "params:stress",
        "label": LABEL,
        "custom": "params:custom",
    }
    source = [LABEL, "params:source.reading", "params:source.simulated"]
    return Pipeline(
        [
            Node(
                accepts_unavailable(
                    node_function("traffic.stress_nodes:stress_drivers", driver_code=driver_code)
                ),
                stressed | every_model(boxes(models), "fitted_drivers"),
                ["stress_summary", "stress_cases", "string_gains", "flow_density", "platoon_trajectories"],
                name="stress_drivers",
                tags="evaluation",
            ),
            Node(
                lazy_function("followlab.leader_comparison.following:comparable_events"),
                # All events, since `pairs` may have left a kind out of the training events
                ["events", "params:pairs", "params:split_seed"],
                "leader_events",
                name="choose_leader_events",
            ),
            Node(
                node_function("traffic.leader_nodes:compare_leaders"),
                ["leader_events", "params:leaders", "params:idm", "params:seed", *source],
                ["leader_comparison", "leader_by_speed"],
                name="compare_leaders",
            ),
            Node(
                node_function("traffic.leader_nodes:compare_leader_rewards"),
                ["leader_events", "params:leaders", "params:iqlearn", "params:seed", *source],
                "leader_reward_maps",
                name="compare_leader_rewards",
            ),
        ]
    )
