"""Fitted parts as one safetensors file: the arrays as tensors, all else as JSON beside them."""

import json
from typing import Self

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict

from followlab.core.errors import InputError
from followlab.core.formats import check_format

FORMAT = 1


class Stored(BaseModel):
    """An immutable fitted part whose fields are plain values, arrays or other parts."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    def to_bytes(self) -> bytes:
        tensors: dict[str, np.ndarray] = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            key = str(len(tensors))
            tensors[key] = np.ascontiguousarray(array)
            return {"$tensor": key}

        fields = {"format": FORMAT, "fields": self.model_dump()}
        tensors["json"] = np.frombuffer(json.dumps(fields, default=set_aside).encode(), np.uint8)
        return safetensors.numpy.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        what = f"saved Pareto {cls.__name__}"
        try:
            tensors = safetensors.numpy.load(data)
            saved = json.loads(
                tensors["json"].tobytes(),
                object_hook=lambda value: tensors[value["$tensor"]] if "$tensor" in value else value,
            )
            check_format(saved["format"], FORMAT, what)
            return cls.model_validate(saved["fields"])
        except InputError:
            raise
        except (safetensors.SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"This is not a {what}, or it is damaged.") from error
