"""Fitted things as safetensors files: their tensors, and a description as JSON in the header."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from safetensors import SafetensorError

from followlab.core.errors import InputError
from followlab.core.formats import check_format

Saved = bytes | str | Path


def bytes_of(saved: Saved) -> bytes:
    """A file's content, given as it is or by its path."""
    return saved if isinstance(saved, bytes) else Path(saved).expanduser().read_bytes()


@dataclass(frozen=True)
class TensorFormat:
    """One kind of file. Reading it runs no code."""

    name: str  # in messages, such as "model"
    key: str  # of the description in the header, which tells the kinds apart
    version: int
    library: ModuleType  # safetensors.numpy or safetensors.torch

    def write(self, tensors: Mapping[str, Any], description: Mapping[str, Any]) -> bytes:
        # One key only: safetensors writes several in a random order, and equal things must give equal bytes.
        return self.library.save(tensors, {self.key: json.dumps({"format": self.version, **description})})

    def description(self, data: bytes) -> dict[str, Any]:
        """What was written beside the tensors, with its `format` version. A newer version is refused."""
        try:
            # safetensors reads metadata only from a path. Its format is the header's length, then the header.
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            description = json.loads(header["__metadata__"][self.key])
            version = description["format"]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"This is not a followlab {self.name} file, or it is cut short.") from error
        check_format(version, self.version, f"The saved {self.name}")
        return description

    def tensors(self, data: bytes) -> dict[str, Any]:
        try:
            return self.library.load(data)
        except SafetensorError as error:
            raise InputError(f"The saved {self.name} is damaged: {error}") from error
