"""The `report` stage: a node for each figure, and one that writes the page."""

from collections.abc import Mapping
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.models import boxes
from followlab.pipelines.wiring import LABEL, node_function
from followlab.report.legend import Legend
from followlab.workflow.flags import accepts_unavailable

FORMS = ("figure", "print")
# Each figure's function in report/figures, and its datasets.
CHARTS = {
    "funnel": ("data:funnel", "funnel"),
    "styles": ("data:styles", "style_points", "style_summary"),
    "leader_gaps": ("leaders:by_speed", "leader_by_speed"),
    "leader_rewards": ("leaders:rewards", "leader_reward_maps"),
}
CHARTS_WITH_LEGEND = {
    "leaderboard": ("models:leaderboard", "leaderboard"),
    "platoon": ("traffic:platoon", "platoon_trajectories"),
    "stability": ("traffic:stability", "string_gains", "flow_density"),
}
CHARTS_OF_EVERY_MODEL = {
    "learning_curves": ("models:learning_curves", "curves"),
    "density": ("models:density", "rollouts"),
}
PARETO_FIGURES = (
    "risk", "headway", "gain", "jerk", "deceleration", "front", "hull",
    "added_metrics", "tail", "calibration", "headroom", "drivers",
)  # fmt: skip
PARETO_TABLES = {
    "summary": "pareto_summary",
    "metrics": "ego_metrics",
    "objectives": "objectives",
    "compared": "compared_objectives",
    "grid": "surface_grid",
    "hull": "front_hull",
    "stability": "tail_stability",
}
RESULTS = (
    "track_quality", "quality", "funnel", "split_summary", "style_table", "style_summary",
    "leaderboard", "differences", "cross_validation", "fold_differences",
    "stress_summary", "leader_comparison",
    "pareto_summary", "pareto_findings", "pareto_table", "metric_table", "av_human_table", "pareto_print",
)  # fmt: skip


def node(name: str, function: Any, inputs: Any, outputs: Any, partly: bool = True) -> Node:
    function = accepts_unavailable(function) if partly else function
    return Node(function, inputs, outputs, name=name, namespace="report")


def drawing(name: str, function: str, chart: str, tables: list[str], **options: Any) -> Node:
    drawn = node_function(f"drawing:{function}", chart=f"followlab.report.figures.{chart}", **options)
    outputs = [f"report.{name}_{form}" for form in FORMS]
    return node(f"draw_{name}", drawn, [LABEL, *tables], outputs, partly=function != "draw")


def pareto_figures() -> Node:
    """Its tag makes it a part of the `pareto` pipeline too."""
    outputs = {name: f"pareto_{name}_figure" for name in PARETO_FIGURES}
    return Node(
        node_function("report.pareto_figures:draw_pareto_figures"),
        PARETO_TABLES | {"label": LABEL},
        outputs | {"page": "pareto_page", "print": "pareto_print"},
        name="draw_pareto_figures",
        namespace="pareto",
        tags="pareto",
    )


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    legend = Legend.of(models)

    def of_every_model(*tables: str) -> list[str]:
        return [f"{model}.{table}" for model in boxes(models) for table in tables]

    steps = [
        node(
            "pick_examples",
            node_function("report.nodes:pick_examples"),
            ["params:report.explorer_events", *of_every_model("rollouts", "event_scores")],
            "report.examples",
        ),
        *(drawing(name, "draw", chart, tables) for name, (chart, *tables) in CHARTS.items()),
        *(
            drawing(name, "draw", chart, tables, legend=legend)
            for name, (chart, *tables) in CHARTS_WITH_LEGEND.items()
        ),
        *(
            drawing(name, "draw_models", chart, of_every_model(table), legend=legend)
            for name, (chart, table) in CHARTS_OF_EVERY_MODEL.items()
        ),
    ]
    rewarding = [model for model, algorithm in models.items() if algorithm.reward]
    banded = [
        model
        for model, algorithm in models.items()
        if any(output.name == "band_coverage" for step in algorithm.steps for output in step.outputs)
    ]
    shown = [
        *RESULTS,
        *(output for step in steps for output in step.outputs),
        *(f"{model}.reward_maps_{form}" for model in rewarding for form in FORMS),
        *(f"{model}.band_coverage" for model in banded),
        *(f"pareto_{name}_figure" for name in PARETO_FIGURES),
    ]
    inputs = {name.removeprefix("report."): name for name in shown}
    inputs |= {"source": "params:source", "settings": "params:report", "provenance": "provenance"}
    write = node_function("report.nodes:write_report", legend=legend)
    page = node("write_report", write, inputs, ["findings", "paper_files", "report_page"])
    return Pipeline([*steps, pareto_figures(), page])
