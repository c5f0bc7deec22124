"""The nodes of a run: those asked for and all that they rest on, so that no slice uses stale inputs."""

from collections.abc import Collection, Mapping
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.core.errors import InputError, nearest
from followlab.workflow import accepts_unavailable

DEFAULT = "__default__"
NOT_CHOSEN = "not_chosen"  # the dataset that stands in for the outputs of a model that is left out


def check_request(
    registered: Mapping[str, Pipeline], names: Collection[str], options: Mapping[str, Any]
) -> None:
    """Refuse a pipeline, or one of Kedro's `options` for slicing it, that names what does not exist."""
    for name in names:
        if name not in registered:
            raise InputError(f"There is no pipeline '{name}'. {nearest(name, set(registered) - {DEFAULT})}")
    pipeline = Pipeline({node for name in names or [DEFAULT] for node in registered[name].nodes})
    nodes = {node.name for node in pipeline.nodes}
    spaces = {space for node in pipeline.nodes for space in node.namespace_prefixes}
    valid = {
        "node_names": ("node", nodes),
        "from_nodes": ("node", nodes),
        "to_nodes": ("node", nodes),
        "from_inputs": ("dataset", pipeline.datasets()),
        "to_outputs": ("dataset", pipeline.all_outputs()),
        "tags": ("tag", {tag for node in pipeline.nodes for tag in node.tags}),
        "namespaces": ("namespace", spaces),
    }
    for option, (kind, known) in valid.items():
        for name in options.get(option) or ():
            if name not in known and name not in {other.partition("@")[0] for other in known}:
                raise InputError(f"This pipeline has no {kind} '{name}'. {nearest(name, known)}")
    chosen = {option: options.get(option) for option in valid}
    try:
        pipeline.filter(node_namespaces=chosen.pop("namespaces"), **chosen)
    except ValueError as error:
        raise InputError(str(error)) from error


def select_nodes(
    wanted: Pipeline,
    asked: Mapping[str, Pipeline],
    registered: Mapping[str, Pipeline],
    left_out: Collection[str],
) -> Pipeline:
    """`wanted` is a slice of the `asked` pipelines. Comparisons do without the `left_out` namespaces."""
    # Where pipelines make one dataset in different ways, the way that was asked for counts.
    nodes = [node for pipeline in [*registered.values(), *asked.values()] for node in pipeline.nodes]
    makers = {name.partition("@")[0]: node for node in nodes for name in node.outputs}

    def dispensable(node: Node) -> dict[str, str]:
        if not accepts_unavailable.marks(node):
            return {}
        spaces = {name: makers[name].namespace for name in node.inputs if name in makers}
        return {
            name: str(space)
            for name, space in spaces.items()
            if space in left_out and space != node.namespace
        }

    def compared(pipeline: Pipeline) -> set[str]:
        return {space for node in pipeline.nodes for space in dispensable(node).values()}

    # `train_<model>` trains its model whatever the comparisons leave out.
    own = {node for pipeline in asked.values() if not compared(pipeline) for node in pipeline.nodes}
    dropped = compared(wanted)
    waiting = [node for node in wanted.nodes if node.namespace not in dropped or node in own]
    chosen: dict[Node, Pipeline | Node] = {}
    while waiting:
        if (node := waiting.pop()) not in chosen:
            without = dict.fromkeys(dispensable(node), NOT_CHOSEN)
            chosen[node] = Pipeline([node], inputs=without) if without else node
            needs = [name.partition("@")[0] for name in node.inputs if name not in without]
            waiting += [makers[name] for name in needs if name in makers]
    return Pipeline(chosen.values())
