"""Drivers and rewards as safetensors files: their tensors, with their class and arguments as JSON."""

import importlib
import json
import sys
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError

from followlab.core.errors import InputError
from followlab.core.formats import check_format
from followlab.drivers.base import Driver, Model
from followlab.drivers.migrations import current_class, current_tensors
from followlab.events.digests import EventDigests
from followlab.tracks.digests import Digests

FORMAT = 3  # 1 has no digests; 1 and 2 have the names that `migrations` maps
_DIGESTS = [f"followlab.digests.{name}" for name in ("hashes", "starts", "vehicles")]


def to_bytes(model: Model, /, **facts: object) -> bytes:
    """`facts`, such as the data that it learned from, travel with the model."""
    kind = type(model)
    description = {
        "format": FORMAT,
        "class": f"{kind.__module__}:{kind.__qualname__}",
        "arguments": model.arguments,
    }
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    if known := model.learned_from:
        arrays = known.driving.hashes, known.driving.starts, known.vehicles
        tensors |= {
            name: torch.tensor(array).contiguous() for name, array in zip(_DIGESTS, arrays, strict=True)
        }
    # One key only: safetensors writes several in a random order, and equal models must give equal bytes.
    return safetensors.torch.save(tensors, {"followlab": json.dumps(description | facts)})


def describe(data: bytes) -> dict:
    """The class, arguments and facts of a saved model."""
    try:
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        description = json.loads(header["__metadata__"]["followlab"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("This is not a followlab model file, or it is cut short.") from error
    check_format(description["format"], FORMAT, "The saved model")
    return description


def with_facts(data: bytes, /, **facts: object) -> bytes:
    """The saved model with these facts too. Its class need not be imported."""
    described = json.dumps(describe(data) | facts)
    return safetensors.torch.save(safetensors.torch.load(data), {"followlab": described})


def load_model(saved: "bytes | str | Path") -> Model:
    data = saved if isinstance(saved, bytes) else Path(saved).read_bytes()
    description = describe(data)
    module, _, name = current_class(description["class"]).partition(":")
    # A file from someone else must not be able to run code by naming a module.
    if module.startswith(("followlab.drivers.", "followlab.learning.")):
        importlib.import_module(module)
    kind = getattr(sys.modules.get(module), name, None)
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise InputError(
            f"The saved model is a {name}; import {module}, which must define it, before loading."
        )
    model = kind(**description["arguments"])
    try:
        tensors = safetensors.torch.load(data)
    except SafetensorError as error:
        raise InputError(f"The saved model is damaged: {error}") from error
    if _DIGESTS[0] in tensors:
        hashes, starts, vehicles = (tensors.pop(name).numpy() for name in _DIGESTS)
        model.learned_from = EventDigests(Digests(hashes, starts), vehicles)
    model.load_state_dict(current_tensors(tensors, model.state_dict()))
    return model.eval().requires_grad_(False)


def load_driver(saved: "bytes | str | Path") -> Driver:
    model = load_model(saved)
    if not isinstance(model, Driver):
        raise InputError(f"This file holds a {type(model).__name__}, not a driver.")
    return model
