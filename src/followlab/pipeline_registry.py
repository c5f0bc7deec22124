"""The named pipelines. Each includes what it needs upstream, so any of them can be the first to run."""

from collections.abc import Iterable
from importlib import import_module

from kedro.pipeline import Node, Pipeline

STAGES = (
    "ingestion",
    "events",
    "clustering",
    "training",
    "evaluation",
    "pareto",
    "traffic",
    "export",
    "report",
)
ON_REQUEST = "on_request"  # the tag of a node, such as a sweep, that runs only as a pipeline of its own


def register_pipelines() -> dict[str, Pipeline]:
    # Kedro's `find_pipelines` would import only the stage that the command names.
    stages = {
        name: import_module(f"followlab.pipelines.{name}.pipeline").create_pipeline() for name in STAGES
    }
    graph = Pipeline(stages.values())

    def with_upstream(nodes: Iterable[Node]) -> Pipeline:
        return graph.to_nodes(*(node.name for node in nodes))

    usual = {name: [n for n in stage.nodes if ON_REQUEST not in n.tags] for name, stage in stages.items()}
    pipelines = {"__default__": with_upstream(n for name in usual if name != "export" for n in usual[name])}
    training = usual.pop("training", [])
    for name, nodes in usual.items():
        # A node of another stage joins this one's pipeline if it has its name as a tag.
        pipelines[name] = with_upstream(nodes + graph.only_nodes_with_tags(name).nodes)
    for model in dict.fromkeys(node.namespace for node in training if node.namespace):
        pipelines[f"train_{model}"] = with_upstream(node for node in training if node.namespace == model)
    for first in graph.only_nodes_with_tags(ON_REQUEST).grouped_nodes[:1]:
        pipelines |= {node.short_name: with_upstream(graph.from_nodes(node.name).nodes) for node in first}
    return pipelines
