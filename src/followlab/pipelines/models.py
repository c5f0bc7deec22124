"""From the models' declarations to the boxes and inputs of a pipeline."""

from collections.abc import Mapping

from followlab.learning.algorithm import Algorithm
from followlab.learning.custom import learn

CUSTOM = "custom"  # the box of the models that the parameters name


def boxes(models: Mapping[str, Algorithm]) -> dict[str, Algorithm]:
    return {**models, CUSTOM: Algorithm(learn)}


def declared_inputs(model: str, inputs: Mapping[str, str]) -> dict[str, str]:
    return {argument: dataset.format(model=model) for argument, dataset in inputs.items()}
