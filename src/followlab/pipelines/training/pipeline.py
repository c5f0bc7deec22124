"""One box per algorithm: train, cross-validate, score, and what is particular to it."""

from collections.abc import Callable, Mapping
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.learning import custom
from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.training import nodes, scoring_nodes
from followlab.pipelines.wiring import LABEL, bound, node_function
from followlab.report.legend import Legend

CUSTOM = "custom"
MODELS = (*ALGORITHMS, CUSTOM)
SCORE_LABELS = ["params:source", "params:pairs", "params:warmup_s"]


def parameters(*names: str) -> dict[str, str]:
    return {name: f"params:{name}" for name in names}


def template(model: str, algorithm: Algorithm) -> Pipeline:
    products = ("drivers", "training", "curves", *(table.name for table in algorithm.tables))
    products += ("rewards",) if algorithm.reward else ()
    fixed = {"model": model, "learn": algorithm.learn}
    plan = {"events": "training_events", "settings": f"params:{model}"}
    plan |= parameters("groups", "seed", "seeds", "warmup_s", "device", "extra_events")
    if model == "grpo":
        plan |= {"surface": "grpo.surface"}
    tested = {"drivers": f"{model}.drivers", "events": "test_events"} | parameters("source", "warmup_s")
    rest = [] if model != CUSTOM else ["optional"]

    def node(
        name: str, function: Callable[..., Any], inputs: Any, *outputs: str, tags: list[str] = rest
    ) -> Node:
        named = [f"{model}.{output}" for output in outputs]
        return Node(
            function, inputs, named if len(named) > 1 else named[0], name=name, namespace=model, tags=tags
        )

    def drawing(table: str, tags: list[str] = rest) -> Node:
        drawn = node_function(
            "drawing:draw",
            chart=f"followlab.report.figures.rewards:{table}",
            model=Legend.of({model: algorithm})[model],
        )
        inputs = [LABEL, f"{model}.{table}"]
        return node(f"draw_{table}", drawn, inputs, f"{table}_figure", f"{table}_print", tags=tags)

    box = [
        node(
            "train",
            bound(nodes.train_drivers, outputs=products, classic=algorithm.classic, **fixed),
            plan
            | {"borrowed": f"{model}.borrowed_drivers", "borrowed_events": "borrowed_events"}
            | parameters("source", "drivers_from", "split_seed"),
            *products,
        ),
        node(
            "score_on_test_events",
            bound(scoring_nodes.score_drivers, learner=algorithm.driver_code),
            tested | parameters("pairs", *([] if model != CUSTOM else [CUSTOM])),
            *("rollouts", "event_scores", "scores"),
        ),
        node(
            "cross_validate",
            bound(nodes.cross_validate, **fixed),
            plan | parameters("folds", "split_seed"),
            "fold_scores",
            tags=["optional"],
        ),
        node(
            "score_folds",
            scoring_nodes.score_folds,
            [*SCORE_LABELS, f"{model}.fold_scores"],
            "cross_validation",
            tags=["optional"],
        ),
    ]
    if "rewards" in products:
        inputs = [f"{model}.rewards", "training_events", "params:source"]
        box.append(
            node(
                "map_reward",
                bound(nodes.map_rewards, model=model, learner=algorithm.reward),
                inputs,
                "reward_maps",
            )
        )
        box.append(drawing("reward_maps"))
    if model == "adaptive":
        box.append(node("score_bands", scoring_nodes.predict_bands, tested, "bands", "band_coverage"))
    if model == "grpo":
        borrowed = [f"borrowed_{name}" for name in ("surface", "metrics", "pairs", "traffic")]
        inputs = [*borrowed, "held_out", "params:surface_from"]
        box.append(node("hold_out_from_surface", nodes.hold_out_from_surface, inputs, "surface"))
        sweep = bound(nodes.sweep_pareto_weight, **fixed)
        box.append(node("pareto_sweep", sweep, plan | parameters("source"), "trade_off", tags=["on_request"]))
        box.append(drawing("trade_off", tags=["on_request"]))
    return Pipeline(box)


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    return Pipeline([template(*each) for each in {**models, CUSTOM: Algorithm(custom.learn)}.items()])
