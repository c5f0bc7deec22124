"""The `pareto` stage."""

from kedro.pipeline import Node, Pipeline

from followlab.pareto.graph import FIT, METRICS, PAIRS, STEPS
from followlab.pipelines.wiring import LABEL, lazy_function

PARAMETERS = {
    "settings": "params:pareto",
    "spacing_settings": "params:pareto.spacing",
    "seed": "params:seed",
    "label": LABEL,
}
ENCOUNTERS = {
    "choose_egos": (
        ["tracks", "params:egos", "params:pareto.max_steps", "params:pareto.compared_steps", "seed"],
        ["chosen_egos"],
    ),
    "find_pairs": (["tracks", "chosen_egos", "settings"], [STEPS, PAIRS]),
    "name_traffic": (["tracks", "chosen_egos"], ["ego_traffic"]),
}
SUMMARIES = {
    "summarise_front": (
        ["pareto_analysis", "objectives", METRICS, "surface_grid", "step_account", "seed", "label"],
        ["pareto_table", "metric_table", "pareto_summary", "pareto_findings"],
    ),
    "compare_av_and_human": (
        ["objectives", "compared_objectives", METRICS, "settings", "seed", "label"],
        ["av_human_table"],
    ),
}
BY_MODULE = {
    "followlab.pipelines.pareto.encounter_nodes": ENCOUNTERS,
    "followlab.pareto.stages": FIT,
    "followlab.pipelines.pareto.summary_nodes": SUMMARIES,
}


def create_pipeline() -> Pipeline:
    return Pipeline(
        Node(
            lazy_function(f"{module}:{name}"),
            [PARAMETERS.get(each, each) for each in inputs],
            outputs if len(outputs) > 1 else outputs[0],
            name=name,
            namespace="pareto",
        )
        for module, wiring in BY_MODULE.items()
        for name, (inputs, outputs) in wiring.items()
    )
