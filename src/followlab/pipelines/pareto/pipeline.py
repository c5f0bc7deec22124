"""The `pareto` stage."""

from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.pipelines.pareto import measuring, nodes

SETTINGS, SEED, SOURCE = "params:pareto", "params:seed", "params:source"
STEPS, PAIRS, METRICS = "ego_steps", "ego_pairs", "ego_metrics"


def create_pipeline() -> Pipeline:
    fitted = ["spacing_model", "risk_tail", "delay_model", "objective_scalers", "surface_model"]
    wiring: list[tuple[Any, Any, Any]] = [
        (
            measuring.choose_egos,
            ["tracks", "params:egos", "params:pareto.max_steps", "params:pareto.compared_steps", SEED],
            "chosen_egos",
        ),
        (measuring.find_pairs, ["tracks", "chosen_egos", SETTINGS], [STEPS, PAIRS]),
        (measuring.name_traffic, ["tracks", "chosen_egos"], "ego_traffic"),
        (measuring.fit_spacing, [STEPS, PAIRS, "params:pareto.spacing", SEED], "spacing_model"),
        (measuring.score_risk, [STEPS, PAIRS, "spacing_model"], "pair_risk"),
        (measuring.fit_tail, [STEPS, "pair_risk", SETTINGS, SEED, SOURCE], ["risk_tail", "tail_stability"]),
        (measuring.fit_delay, STEPS, "delay_model"),
        (measuring.measure_steps, [STEPS, PAIRS, "pair_risk", "risk_tail", "delay_model", SETTINGS], METRICS),
        (
            nodes.build_objectives,
            [METRICS, "chosen_egos", SETTINGS, SOURCE],
            ["objective_scalers", "ego_scores", "step_account"],
        ),
        (nodes.find_front, ["ego_scores", SOURCE], ["objectives", "compared_objectives", "vehicle_headroom"]),
        (nodes.fit_surface, ["objectives", SOURCE], ["surface_model", "surface_grid", "front_hull"]),
        (nodes.save_analysis, [*fitted, "objectives", METRICS, SETTINGS, SOURCE], "pareto_analysis"),
        (
            nodes.summarise_front,
            ["pareto_analysis", "objectives", METRICS, "surface_grid", "step_account", SEED, SOURCE],
            ["pareto_table", "metric_table", "pareto_summary", "pareto_findings"],
        ),
        (
            nodes.compare_av_and_human,
            ["objectives", "compared_objectives", METRICS, SETTINGS, SEED, SOURCE],
            "av_human_table",
        ),
    ]
    return Pipeline(
        Node(step, inputs, outputs, name=step.__name__, namespace="pareto")
        for step, inputs, outputs in wiring
    )
