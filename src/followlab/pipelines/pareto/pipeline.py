"""The `pareto` stage."""

from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.wiring import LABEL, node_function

SETTINGS, SEED = "params:pareto", "params:seed"
STEPS, PAIRS, METRICS = "ego_steps", "ego_pairs", "ego_metrics"


def create_pipeline() -> Pipeline:
    fitted = ["spacing_model", "risk_tail", "delay_model", "objective_scalers", "surface_model"]
    wiring: list[tuple[str, Any, Any]] = [
        (
            "encounter_nodes:choose_egos",
            ["tracks", "params:egos", "params:pareto.max_steps", "params:pareto.compared_steps", SEED],
            "chosen_egos",
        ),
        ("encounter_nodes:find_pairs", ["tracks", "chosen_egos", SETTINGS], [STEPS, PAIRS]),
        ("encounter_nodes:name_traffic", ["tracks", "chosen_egos"], "ego_traffic"),
        ("nodes:fit_spacing", [STEPS, PAIRS, "params:pareto.spacing", SEED], "spacing_model"),
        ("nodes:score_risk", [STEPS, PAIRS, "spacing_model"], "pair_risk"),
        ("nodes:fit_tail", [STEPS, "pair_risk", SETTINGS, SEED, LABEL], ["risk_tail", "tail_stability"]),
        ("nodes:fit_delay", STEPS, "delay_model"),
        ("nodes:measure_steps", [STEPS, PAIRS, "pair_risk", "risk_tail", "delay_model", SETTINGS], METRICS),
        (
            "nodes:build_objectives",
            [METRICS, "chosen_egos", SETTINGS, LABEL],
            ["objective_scalers", "ego_scores", "step_account"],
        ),
        (
            "nodes:find_front",
            ["ego_scores", LABEL],
            ["objectives", "compared_objectives", "vehicle_headroom"],
        ),
        ("nodes:fit_surface", ["objectives", LABEL], ["surface_model", "surface_grid", "front_hull"]),
        ("nodes:save_analysis", [*fitted, "objectives", METRICS, SETTINGS, LABEL], "pareto_analysis"),
        (
            "nodes:summarise_front",
            ["pareto_analysis", "objectives", METRICS, "surface_grid", "step_account", SEED, LABEL],
            ["pareto_table", "metric_table", "pareto_summary", "pareto_findings"],
        ),
        (
            "nodes:compare_av_and_human",
            ["objectives", "compared_objectives", METRICS, SETTINGS, SEED, LABEL],
            "av_human_table",
        ),
    ]
    return Pipeline(
        Node(
            node_function(f"pareto.{path}"), inputs, outputs, name=path.partition(":")[2], namespace="pareto"
        )
        for path, inputs, outputs in wiring
    )
