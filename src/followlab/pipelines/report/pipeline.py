"""The `report` stage: a node for each figure, and one that writes the page."""

from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.drawing import draw
from followlab.pipelines.pareto.nodes import FIGURES as PARETO_FIGURES
from followlab.pipelines.report import nodes
from followlab.pipelines.training.pipeline import MODELS
from followlab.pipelines.wiring import bound

FORMS = ("figure", "print")
CHARTS = {
    "funnel": ("data:funnel", "funnel"),
    "styles": ("data:styles", "style_points", "style_summary"),
    "leaderboard": ("models:leaderboard", "leaderboard"),
    "platoon": ("traffic:platoon", "platoon_trajectories"),
    "stability": ("traffic:stability", "string_gains", "flow_density"),
    "leader_gaps": ("leaders:by_speed", "leader_by_speed"),
    "leader_rewards": ("leaders:rewards", "leader_reward_maps"),
}
CHARTS_OF_EVERY_MODEL = {
    "learning_curves": ("models:learning_curves", "curves"),
    "density": ("models:density", "rollouts"),
}
RESULTS = (
    "track_quality", "quality", "funnel", "split_summary", "style_table", "style_summary",
    "leaderboard", "differences", "cross_validation", "fold_differences",
    "stress_summary", "leader_comparison", "adaptive.band_coverage",
    "pareto_summary", "pareto_findings", "pareto_table", "metric_table", "av_human_table", "pareto_print",
)  # fmt: skip


def of_every_model(*tables: str) -> list[str]:
    return [f"{model}.{table}" for model in MODELS for table in tables]


def node(name: str, function: Callable[..., Any], inputs: Any, outputs: Any, partly: bool = True) -> Node:
    tags = ["accepts_unavailable"] if partly else []
    return Node(function, inputs, outputs, name=name, namespace="report", tags=tags)


def drawing(name: str, function: Callable[..., Any], chart: str, tables: list[str]) -> Node:
    drawn = bound(function, chart=f"followlab.report.figures.{chart}")
    outputs = [f"report.{name}_{form}" for form in FORMS]
    return node(f"draw_{name}", drawn, ["params:source", *tables], outputs, partly=function is not draw)


def create_pipeline() -> Pipeline:
    steps = [
        node(
            "pick_examples",
            nodes.pick_examples,
            ["params:report.explorer_events", *of_every_model("rollouts", "event_scores")],
            "report.examples",
        ),
        *(drawing(name, draw, chart, tables) for name, (chart, *tables) in CHARTS.items()),
        *(
            drawing(name, nodes.draw_models, chart, of_every_model(table))
            for name, (chart, table) in CHARTS_OF_EVERY_MODEL.items()
        ),
    ]
    rewarding = [model for model, algorithm in ALGORITHMS.items() if "rewards" in algorithm.products]
    shown = [
        *RESULTS,
        *(output for step in steps for output in step.outputs),
        *(f"{model}.reward_maps_{form}" for model in rewarding for form in FORMS),
        *(f"pareto_{name}_figure" for name in PARETO_FIGURES),
    ]
    inputs = {name.removeprefix("report.").replace(".", "_"): name for name in shown}
    inputs |= {"source": "params:source", "settings": "params:report", "provenance": "provenance"}
    return Pipeline(
        [*steps, node("write_report", nodes.write_report, inputs, ["findings", "paper_files", "report_page"])]
    )
