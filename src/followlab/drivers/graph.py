"""Any torch module as data: the arithmetic that it does, as JSON, and its weights.

The arithmetic is limited to torch's Core ATen operators, none of which reaches beyond its tensors.
"""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx, nn
from torch.export.graph_signature import InputKind

from followlab.core.errors import InputError

INPUT = "input"
ENUMS = (torch.dtype, torch.layout, torch.memory_format)


def _batch_norm(values: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, *rest: Any) -> tuple:
    return (nn.functional.batch_norm(values, mean, var, weight, bias, False, *rest),)


_CALLED_DIRECTLY: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (operator.getitem, operator.add, operator.mul)},
    # The export to ONNX understands these only in their everyday form.
    "sym_size.int": torch.Tensor.size,
    "view.default": torch.Tensor.reshape,
    "expand.default": torch.Tensor.expand,
    "full.default": torch.full,
    "_native_batch_norm_legit_no_training.default": _batch_norm,
}


class Graph(nn.Module):
    """A traced module with one input and one output.

    A node is `[name, operator, arguments, keywords]`, and the last gives the output. `weights` holds the
    shape and type of each weight by its name.
    """

    def __init__(self, nodes: list[list], weights: dict[str, list]) -> None:
        super().__init__()
        self.description: dict[str, Any] = {"nodes": nodes, "weights": weights}
        self.steps = [(name, _operator(target), given, named) for name, target, given, named in nodes]
        for name, (shape, dtype) in weights.items():
            self.register_buffer(name, torch.zeros(shape, dtype=_decoded(dtype, {})))

    @classmethod
    def trace(cls, module: nn.Module, example: Tensor) -> "Graph":
        """For inputs like `example`, with any number of rows."""
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of torch's own copying
            rows = ({0: torch.export.Dim.DYNAMIC},)
            program = torch.export.export(module, (example,), dynamic_shapes=rows).run_decompositions()
        stored = program.state_dict | program.constants
        specs = {spec.arg.name: spec for spec in program.graph_signature.input_specs}
        (output,) = (
            node for node in program.graph.nodes if node.name in program.graph_signature.user_outputs
        )
        if program.graph_signature.buffers_to_mutate:
            raise InputError("it changes its own state as it runs")

        # Whatever the output does not depend on, such as a critic, is left out.
        names: dict[fx.Node, str] = {}
        needed, nodes, weights = {output}, [], {}
        for node in reversed(program.graph.nodes):
            needed.update(node.all_input_nodes if node in needed else [])
        for node in filter(needed.__contains__, program.graph.nodes):
            names[node] = f"value{len(names)}"
            if node.op != "placeholder":
                target = node.target.__name__
                nodes.append([names[node], target, *_encoded([node.args, list(node.kwargs.items())], names)])
            elif specs[node.name].kind == InputKind.USER_INPUT:
                names[node] = INPUT
            else:
                weights[names[node]] = stored[specs[node.name].target]
        graph = cls(nodes, {name: _encoded([each.shape, each.dtype], {}) for name, each in weights.items()})
        graph.load_state_dict(weights)
        return graph

    def forward(self, values: Tensor) -> Tensor:
        known = {INPUT: values, **dict(self.named_buffers())}
        for name, function, arguments, keywords in self.steps:
            values = known[name] = function(*_decoded(arguments, known), **dict(_decoded(keywords, known)))
        return values


def _operator(name: str) -> Callable[..., Any]:
    if name in _CALLED_DIRECTLY:
        return _CALLED_DIRECTLY[name]
    packet, _, overload = name.partition(".")
    found = getattr(getattr(torch.ops.aten, packet, None), overload, None)
    if torch.Tag.core not in getattr(found, "tags", ()):
        raise InputError(f"'{name}' is not among the operators that a saved model may use")
    return found  # type: ignore[return-value]


def _encoded(value: Any, names: dict[fx.Node, str]) -> Any:
    if isinstance(value, fx.Node):
        return {"value": names[value]}
    if isinstance(value, ENUMS):
        return {"torch": str(value).removeprefix("torch.")}
    if isinstance(value, torch.device):
        return "cpu"
    return [_encoded(each, names) for each in value] if isinstance(value, list | tuple) else value


def _decoded(value: Any, known: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_decoded(each, known) for each in value]
    if not isinstance(value, dict):
        return value
    if "value" in value:
        return known[value["value"]]
    if not isinstance(found := vars(torch).get(value["torch"]), ENUMS):
        raise InputError(f"The saved model is damaged: torch has no type '{value['torch']}'.")
    return found
