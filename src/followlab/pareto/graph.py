"""The order of a fit, from ego timesteps to the saved analysis. Both Kedro and `study` run it."""

STEPS, PAIRS, METRICS = "ego_steps", "ego_pairs", "ego_metrics"
_FITTED = ["spacing_model", "risk_tail", "delay_model", "objective_scalers", "surface_model"]

# A function of `stages`: its inputs and its outputs.
FIT = {
    "fit_spacing": ([STEPS, PAIRS, "spacing_settings", "seed"], ["spacing_model"]),
    "score_risk": ([STEPS, PAIRS, "spacing_model"], ["pair_risk"]),
    "fit_tail": ([STEPS, "pair_risk", "settings", "seed", "label"], ["risk_tail", "tail_stability"]),
    "fit_delay": ([STEPS], ["delay_model"]),
    "measure_steps": ([STEPS, PAIRS, "pair_risk", "risk_tail", "delay_model", "settings"], [METRICS]),
    "build_objectives": (
        [METRICS, "chosen_egos", "settings", "label"],
        ["objective_scalers", "ego_scores", "step_account"],
    ),
    "find_front": (["ego_scores", "label"], ["objectives", "compared_objectives", "vehicle_headroom"]),
    "fit_surface": (["objectives", "label"], ["surface_model", "surface_grid", "front_hull"]),
    "save_analysis": ([*_FITTED, "objectives", METRICS, "settings", "label"], ["pareto_analysis"]),
}
