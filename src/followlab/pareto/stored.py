"""Fitted parts as one safetensors file: the arrays as tensors, all else as JSON beside them."""

import json
from typing import Self

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from followlab.core.errors import InputError
from followlab.core.tensor_files import TensorFormat

FILE = TensorFormat("Pareto analysis", "followlab.pareto", 2, safetensors.numpy)


class Stored(BaseModel):
    """An immutable fitted part whose fields are plain values, arrays or other parts."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    def to_bytes(self) -> bytes:
        tensors: dict[str, np.ndarray] = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            key = str(len(tensors))
            tensors[key] = np.ascontiguousarray(array)
            return {"$tensor": key}

        fields = json.loads(json.dumps(self.model_dump(), default=set_aside))
        return FILE.write(tensors, {"fields": fields})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors = FILE.tensors(data)
        # Format 1 has its description in a tensor.
        text = tensors["json"].tobytes() if "json" in tensors else json.dumps(FILE.description(data))
        try:
            saved = json.loads(
                text, object_hook=lambda value: tensors[value["$tensor"]] if "$tensor" in value else value
            )
            return cls.model_validate(saved["fields"])
        except (KeyError, ValueError) as error:
            raise InputError(f"This is not a saved Pareto {cls.__name__}, or it is damaged.") from error
