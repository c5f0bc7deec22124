"""The named pipelines. Each includes what it needs upstream, so any of them can be the first to run."""

import pkgutil
import warnings
from collections.abc import Iterable, Mapping
from importlib import import_module

from kedro.pipeline import Node, Pipeline

from followlab.core.errors import InputError
from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.clustering import pipeline as clustering
from followlab.pipelines.evaluation import pipeline as evaluation
from followlab.pipelines.events import pipeline as events
from followlab.pipelines.export import pipeline as export
from followlab.pipelines.ingestion import pipeline as ingestion
from followlab.pipelines.pareto import pipeline as pareto
from followlab.pipelines.report import pipeline as report
from followlab.pipelines.traffic import pipeline as traffic
from followlab.pipelines.training import pipeline as training
from followlab.workflow.flags import on_request


def with_built_in(models: Mapping[str, Algorithm] | None) -> dict[str, Algorithm]:
    for name in ALGORITHMS.keys() & (models or {}).keys():
        raise InputError(f"'{name}' is a built-in model; give yours another name.")
    return ALGORITHMS | dict(models or {})


def register_pipelines(
    models: Mapping[str, Algorithm] | None = None, package: str = "followlab"
) -> dict[str, Pipeline]:
    """followlab's pipelines and those of a user's project.

    Args:
        models: The project's own models, by name.
        package: Each folder in its `pipelines` gives a pipeline of that name, and joins the default.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One or more dataset names contain '.'")
        stages = _stages(with_built_in(models))
        stages |= _own_stages(package, stages)
        return _named({name: stage.tag(name) for name, stage in stages.items()})


def _stages(models: Mapping[str, Algorithm]) -> dict[str, Pipeline]:
    return {
        "ingestion": ingestion.create_pipeline(),
        "events": events.create_pipeline(),
        "clustering": clustering.create_pipeline(),
        "training": training.create_pipeline(models),
        "evaluation": evaluation.create_pipeline(models),
        "pareto": pareto.create_pipeline(),
        "traffic": traffic.create_pipeline(models),
        "export": export.create_pipeline(models),
        "report": report.create_pipeline(models),
    }


def _own_stages(package: str, ours: Mapping[str, Pipeline]) -> dict[str, Pipeline]:
    """Kedro's `find_pipelines` would import only the one that the command names, and miss its upstream."""
    stages = {}
    for found in pkgutil.iter_modules(import_module(f"{package}.pipelines").__path__):
        if not found.ispkg or (package == "followlab" and found.name in ours):
            continue
        if found.name in ours:
            raise InputError(f"followlab has a pipeline '{found.name}' too. Rename the one in {package}.")
        if create := getattr(import_module(f"{package}.pipelines.{found.name}"), "create_pipeline", None):
            stages[found.name] = stage = create()
            for other in ours.values():
                taken = {node.name for node in stage.nodes} & {node.name for node in other.nodes}
                if taken := taken | (stage.all_outputs() & other.all_outputs()):
                    raise InputError(
                        f"followlab has a node or output '{min(taken)}' too. Rename the one in {found.name}."
                    )
    return stages


def _named(stages: dict[str, Pipeline]) -> dict[str, Pipeline]:
    graph = Pipeline(stages.values())

    def with_upstream(nodes: Iterable[Node]) -> Pipeline:
        return graph.to_nodes(*(node.name for node in nodes))

    usual = {name: [n for n in stage.nodes if not on_request.marks(n)] for name, stage in stages.items()}
    pipelines = {"__default__": with_upstream(n for name in usual if name != "export" for n in usual[name])}
    training = usual.pop("training")
    for model in dict.fromkeys(node.namespace for node in training if node.namespace):
        pipelines[f"train_{model}"] = with_upstream(node for node in training if node.namespace == model)
    for first in Pipeline([node for node in graph.nodes if on_request.marks(node)]).grouped_nodes[:1]:
        pipelines |= {node.short_name: with_upstream(graph.from_nodes(node.name).nodes) for node in first}
    for name in usual:
        # A node of another stage joins this one's pipeline if it has its name as a tag.
        tagged = graph.only_nodes_with_tags(name).nodes
        pipelines[name] = with_upstream(node for node in tagged if not on_request.marks(node))
    return pipelines
