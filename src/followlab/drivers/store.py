"""Drivers and rewards as safetensors files: their tensors, with their class and arguments as JSON."""

import importlib
import inspect
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import safetensors.torch
import torch

from followlab.core.errors import InputError
from followlab.core.imports import imported
from followlab.core.tensor_files import Saved, TensorFormat, bytes_of
from followlab.drivers.base import Driver, Model, Reward
from followlab.drivers.migrations import current_class, current_tensors
from followlab.events.digests import EventDigests
from followlab.tracks.digests import Digests

# Version 1 has no digests; 1 and 2 have the names that `migrations` maps.
FORMAT = TensorFormat("model", "followlab", 3, safetensors.torch)
_DIGESTS = [f"followlab.digests.{name}" for name in ("hashes", "starts", "vehicles")]


def to_bytes(model: Model, /, **facts: object) -> bytes:
    """`facts`, such as the data that it learned from, travel with the model."""
    portable = model.portable()
    # Copies, since safetensors refuses weights that two layers share.
    tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in portable.state_dict().items()}
    if known := model.learned_from:
        arrays = known.driving.hashes, known.driving.starts, known.vehicles
        tensors |= {
            name: torch.tensor(array).contiguous() for name, array in zip(_DIGESTS, arrays, strict=True)
        }
    return FORMAT.write(tensors, _blueprint(portable) | facts)


def _blueprint(model: Model) -> dict:
    """Its class and arguments. What they could not rebuild is refused now, not when it is loaded."""
    kind = type(model)
    path, cannot = f"{kind.__module__}:{kind.__qualname__}", f"This {kind.__name__} cannot be saved"
    if "." in kind.__qualname__:
        raise InputError(f"{cannot}: define its class at the top level of a module.")
    for name, parameter in inspect.signature(kind).parameters.items():
        named = parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        kept = getattr(model, name, None)
        changed = isinstance(kept, int | float | str) and kept != parameter.default
        if named and name not in model.arguments and (changed or parameter.default is parameter.empty):
            raise InputError(f"{cannot}: let its constructor call super().__init__({name}={name}).")
    try:
        arguments = json.loads(json.dumps(model.arguments, default=lambda value: value.tolist()))
    except AttributeError as error:
        raise InputError(
            f"{cannot}: its arguments must be numbers, text, lists or dicts, and one is a "
            f"{type(error.obj).__name__}. Build that inside the constructor."
        ) from None
    return {"class": path, "arguments": arguments}


def describe(data: bytes) -> dict:
    """The class, arguments and facts of a saved model."""
    return FORMAT.description(data)


def with_facts(data: bytes, /, **facts: object) -> bytes:
    """The saved model with these facts too. Its class need not be imported."""
    return FORMAT.write(FORMAT.tensors(data), describe(data) | facts)


def load_model(saved: Saved) -> Model:
    data = bytes_of(saved)
    description = describe(data)
    path = current_class(description["class"])
    module, _, name = path.partition(":")
    # A file from someone else must not be able to run code by naming a module.
    if module.startswith(("followlab.drivers.", "followlab.learning.")):
        importlib.import_module(module)
    kind = imported(path)
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise InputError(
            f"The saved model is a {name}; import {module}, which must define it, before loading."
        )
    model, tensors = kind(**description["arguments"]), FORMAT.tensors(data)
    if _DIGESTS[0] in tensors:
        hashes, starts, vehicles = (tensors.pop(name).numpy() for name in _DIGESTS)
        model.learned_from = EventDigests(Digests(hashes, starts), vehicles)
    model.load_state_dict(current_tensors(tensors, model.state_dict()))
    return model.eval().requires_grad_(False)


def save_driver(driver: Driver | Reward, path: str | Path) -> Path:
    """Write a driver or a reward as a safetensors file. A failed write leaves an earlier file as it was.

    Args:
        driver: The `driver` or `reward` of what `train` gives, or any other `Driver`.
        path: The file, by custom named `*.safetensors`. Missing folders are made.

    Returns:
        The file's path.
    """
    if not isinstance(driver, Model):
        raise InputError(
            f"A {type(driver).__name__} cannot be saved. Give the `.driver` or `.reward` of what `train` "
            "returns, or `as_driver(policy)`."
        )
    if "://" in str(path):
        raise InputError(f"{path} is a URL, and save_driver writes local files. Give a path.")
    data, path = to_bytes(driver), Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        (unfinished := Path(folder, path.name)).write_bytes(data)
        return unfinished.replace(path)


def load_driver(saved: Saved) -> Driver:
    """A saved driver. Loading imports no module of yours, so import the one that defines your own first.

    Args:
        saved: The file's path, or its bytes as `load("<model>.drivers")` gives them.

    Returns:
        The driver, with dropout and gradients off.
    """
    model = load_model(saved)
    if not isinstance(model, Driver):
        raise InputError(
            f"This file holds a {type(model).__name__}, not a driver. `load_reward` loads rewards."
        )
    return model


def load_reward(saved: Saved) -> Reward:
    """A saved reward, as IQ-Learn and AIRL recover it.

    Args:
        saved: The file's path, or its bytes as `load("<model>.rewards")` gives them.

    Returns:
        `reward(gap, speed, leader_speed)`, for numbers, arrays or tensors in SI units.
    """
    model = load_model(saved)
    if not isinstance(model, Reward):
        raise InputError(
            f"This file holds a {type(model).__name__}, not a reward. `load_driver` loads drivers."
        )
    return model
