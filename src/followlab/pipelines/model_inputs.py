"""The inputs of a node that takes a dataset of every model."""

from collections.abc import Iterable, Mapping
from typing import Any

from followlab.pipelines.wiring import available


def every_model(models: Iterable[str], *datasets: str) -> dict[str, str]:
    """Keyword inputs, each named as its dataset, so that no model's name can clash with an argument."""
    return {f"{model}.{name}": f"{model}.{name}" for model in models for name in datasets}


def made(inputs: Mapping[str, Any], dataset: str) -> list[Any]:
    """From the inputs of `every_model`, `dataset` of those models that have it."""
    return available([value for name, value in inputs.items() if name.endswith(f".{dataset}")])
