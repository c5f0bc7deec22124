"""What the stages share that take every model."""

from collections.abc import Iterable, Mapping
from typing import Any

from followlab.learning.algorithm import Algorithm
from followlab.learning.custom import CustomModel, learn
from followlab.pipelines.wiring import available

CUSTOM = "custom"  # the box of the models that the parameters name


def boxes(models: Mapping[str, Algorithm]) -> dict[str, Algorithm]:
    return {**models, CUSTOM: Algorithm(learn)}


def declared_inputs(model: str, inputs: Mapping[str, str]) -> dict[str, str]:
    return {argument: dataset.format(model=model) for argument, dataset in inputs.items()}


def every_model(models: Iterable[str], *datasets: str) -> dict[str, str]:
    """Keyword inputs, each named as its dataset, so that no model's name can clash with an argument."""
    return {f"{model}.{name}": f"{model}.{name}" for model in models for name in datasets}


def made(inputs: Mapping[str, Any], dataset: str) -> list[Any]:
    """From the inputs of `every_model`, `dataset` of those models that have it."""
    return available([value for name, value in inputs.items() if name.endswith(f".{dataset}")])


def all_driver_code(declared: Iterable[str], custom: Mapping[str, CustomModel]) -> list[str]:
    """The import paths of drivers' classes: those that algorithms declare, and those in the parameters."""
    return [*declared, *(model.driver_code for model in custom.values())]
