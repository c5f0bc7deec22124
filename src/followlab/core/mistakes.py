"""Wrong parameters, explained in the user's terms."""

import re
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from followlab.core.errors import InputError, nearest

Block = TypeVar("Block", bound=BaseModel)


def validated(model: type[Block], values: Any) -> Block:
    """A parameter block from a function's arguments, refused in the words that a run would use."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error, model)) from None


def near_miss(name: str, model: type[BaseModel]) -> bool:
    """Whether this is a parameter misspelt, or one given without its block."""
    inner = any(other.endswith(f".{name}") or other == name for other in _names(model))
    return inner or bool(get_close_matches(name.lower(), model.model_fields, cutoff=0.75))


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """One line for each parameter at fault."""
    lines: dict[str, str] = {}
    for problem in error.errors():
        path, block = _follow(model, problem["loc"])
        name, value = ".".join(path), problem["input"]
        if problem["type"] == "extra_forbidden":
            line = f"There is no parameter '{name}'. {_suggest(path, block)}"
        elif problem["type"] == "missing":
            line = f"The parameter '{name}' is required."
        elif problem["type"] == "literal_error" and (valid := re.findall(r"'([^']*)'", problem["msg"])):
            line = f"The parameter '{name}' cannot be {value!r}. {nearest(str(value), valid)}"
        elif not path:
            line = problem["msg"].removeprefix("Value error, ")
        else:
            shown = "is wrong" if isinstance(value, dict) else f"cannot be {value!r}"
            reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            line = f"The parameter '{name}' {shown}: {reason.rstrip('.')}."
        lines.setdefault(name, line)  # a union reports once for each of its members
    return "\n".join(lines.values())


def _follow(model: type[BaseModel], location: tuple[int | str, ...]) -> tuple[list[str], type[BaseModel]]:
    """The parameter's path, less pydantic's names of union members, and the block that holds its end."""
    path: list[str] = []
    kind: Any = model
    for part in location:
        kind = next((k for k in _members(kind) if _is_block(k) or get_origin(k) is dict), None)
        if kind is None:
            break
        path.append(str(part))
        if _is_block(kind):
            model, kind = kind, getattr(kind.model_fields.get(part), "annotation", None)
        else:
            kind = get_args(kind)[1]
    return path, model


def _suggest(path: list[str], block: type[BaseModel]) -> str:
    prefix = "".join(f"{part}." for part in path[:-1])
    if inner := [prefix + name for name in _names(block) if name.endswith(f".{path[-1]}")]:
        return f"Did you mean '{inner[0]}'?" if len(inner) == 1 else f"Choose from: {', '.join(inner)}."
    return nearest(path[-1], block.model_fields).replace("mean '", f"mean '{prefix}")


def _names(block: type[BaseModel]) -> list[str]:
    names = list(block.model_fields)
    for name, field in block.model_fields.items():
        names += [
            f"{name}.{inner}" for k in _members(field.annotation) if _is_block(k) for inner in _names(k)
        ]
    return names


def _members(kind: Any) -> list[Any]:
    return [kind, *(() if get_origin(kind) in (dict, list, tuple) else get_args(kind))]


def _is_block(kind: Any) -> bool:
    return isinstance(kind, type) and get_origin(kind) is None and issubclass(kind, BaseModel)
