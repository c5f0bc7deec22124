"""One box per model: train, credit, score, cross-validate, and the further steps that it declares."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.learning.algorithm import Algorithm, Output
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.models import CUSTOM, boxes, declared_inputs
from followlab.pipelines.wiring import LABEL, lazy_function, node_function
from followlab.report.legend import Legend
from followlab.workflow.flags import on_request, optional

REWARD_CHART = "followlab.report.figures.rewards:reward_maps"


def parameters(*names: str) -> dict[str, str]:
    return {name: f"params:{name}" for name in names}


PROTOCOL = {"label": LABEL, **parameters("pairs", "warmup_s")}  # what a table of scores says of itself


class Box:
    """Makes the nodes of one model, in its namespace."""

    def __init__(self, model: str, algorithm: Algorithm) -> None:
        self.model, self.algorithm = model, algorithm
        self.learner = {"model": model, "learn": algorithm.learn}
        self.plan = (
            {"events": "training_events", "settings": f"params:{model}"}
            | parameters("groups", "seed", "seeds", "warmup_s", "device", "extra_events", "split_seed")
            | declared_inputs(model, algorithm.inputs)
        )

    def own(self, *datasets: str) -> list[str]:
        return [f"{self.model}.{dataset}" for dataset in datasets]

    def node(
        self, name: str, function: Callable[..., Any], inputs: Any, outputs: Iterable[str], *tags: str
    ) -> Node:
        named = self.own(*outputs)
        return Node(
            optional(function) if self.model == CUSTOM else function,
            inputs,
            named if len(named) > 1 else named[0],
            name=name,
            namespace=self.model,
            tags=tags,
        )

    def training(self) -> list[Node]:
        folders = ["drivers", "rewards"] if self.algorithm.reward else ["drivers"]
        fits = ["fit_summary", *(f"fitted_{folder}" for folder in folders)]
        outputs = (*fits, "curves", *(table.name for table in self.algorithm.tables))
        train = node_function(
            "training.nodes:train_drivers", **self.learner, classic=self.algorithm.classic, outputs=outputs
        )
        borrowed = {"borrowed": f"{self.model}.borrowed_drivers", "borrowing": "borrowing"}
        return [
            self.node("train", train, self.plan | borrowed, outputs),
            self.node(
                "add_credit",
                node_function("training.nodes:add_credit"),
                [LABEL, "params:source.credit", "params:source.licence", *self.own(*fits)],
                ["training", "training_cost", *folders],
                "traffic",  # which trains every model, and so leaves their drivers too
            ),
            *self.drawings(self.algorithm.tables),
        ]

    def scoring(self) -> list[Node]:
        tested = {"drivers": f"{self.model}.fitted_drivers", "events": "test_events", **PROTOCOL}
        if self.model == CUSTOM:
            score, tested = (
                node_function("training.scoring_nodes:score_custom_drivers"),
                tested | parameters(CUSTOM),
            )
        else:
            score = node_function(
                "training.scoring_nodes:score_drivers", driver_code=[self.algorithm.driver_code]
            )
        return [
            self.node("score_on_test_events", score, tested, ["rollouts", "event_scores", "scores"]),
            self.node(
                "cross_validate",
                optional(node_function("training.nodes:cross_validate", **self.learner)),
                self.plan | parameters("folds"),
                ["fold_scores"],
            ),
            self.node(
                "score_folds",
                optional(node_function("training.scoring_nodes:score_folds")),
                {"fold_scores": f"{self.model}.fold_scores", **PROTOCOL},
                ["cross_validation"],
            ),
        ]

    def reward_maps(self) -> list[Node]:
        if not (reward := self.algorithm.reward):
            return []
        function = node_function("training.nodes:map_rewards", model=self.model, reward_class=reward)
        inputs = [*self.own("fitted_rewards"), "training_events", LABEL]
        return [
            self.node("map_reward", function, inputs, ["reward_maps"]),
            self.drawing("reward_maps", REWARD_CHART),
        ]

    def further_steps(self) -> list[Node]:
        nodes = []
        for step in self.algorithm.steps:
            inputs, outputs = declared_inputs(self.model, step.inputs), [each.name for each in step.outputs]
            own = [self.node(step.name, lazy_function(step.function), inputs, outputs)]
            own += self.drawings(step.outputs)
            for node in own if step.on_request else ():
                on_request(node.func)
            nodes += own
        return nodes

    def drawings(self, outputs: Iterable[Output]) -> list[Node]:
        return [self.drawing(output.name, output.chart) for output in outputs if output.chart]

    def drawing(self, table: str, chart: str) -> Node:
        draw = node_function(
            "drawing:draw", chart=chart, model=Legend.of({self.model: self.algorithm})[self.model]
        )
        return self.node(
            f"draw_{table}", draw, [LABEL, *self.own(table)], [f"{table}_figure", f"{table}_print"]
        )


def create_pipeline(models: Mapping[str, Algorithm] = ALGORITHMS) -> Pipeline:
    nodes = [
        Node(
            node_function("training.nodes:compare_with_borrowed"),
            ["training_events", "borrowed_events", "params:drivers_from", LABEL],
            "borrowing",
            name="compare_with_borrowed",
        )
    ]
    for box in (Box(model, algorithm) for model, algorithm in boxes(models).items()):
        nodes += box.training() + box.scoring() + box.reward_maps() + box.further_steps()
    return Pipeline(nodes)
