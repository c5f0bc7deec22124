"""Any argument of a node or task as plain data that is equal only if the argument is."""

import dataclasses
import inspect
import re
from collections.abc import Mapping, Set
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from pydantic import BaseModel

from followlab.core.paths import is_remote
from followlab.workflow.cache.hashes import Hashes

IMPORT_PATH = re.compile(r"([A-Za-z_][\w.]*):[A-Za-z_][\w.]*")


class Fingerprint:
    """Describes values, and collects the code and the files that they refer to."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        self.modules: set[str] = set()
        self.functions: set[tuple[str, str]] = set()
        self.files: dict[Path, str] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str) and (path := IMPORT_PATH.fullmatch(value)):
            self.modules.add(path[1])
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Path) or is_remote(value):
            if value.is_file():
                self.files[value] = self._hashes.source(value)
            return [value.name, self._hashes.folder(value) if value.is_dir() else self.files.get(value)]
        if isinstance(value, partial):
            return {"function": self(value.func), "arguments": self(value.args), **self(value.keywords)}
        if inspect.isfunction(value):
            self.functions.add((value.__module__, value.__qualname__))
            captured = [cell.cell_contents for cell in value.__closure__ or ()]
            if "<" in value.__qualname__:  # a lambda or nested function, whose defaults come from outside
                captured += [value.__defaults__, value.__kwdefaults__]
            return [
                f"{value.__module__}:{value.__qualname__}",
                *(self(c) for c in captured if c is not value),
            ]
        if inspect.isclass(value):
            return self(f"{value.__module__}:{value.__name__}")
        if hasattr(value, "content_id"):
            return value.content_id
        if isinstance(value, BaseModel):
            self.modules.add(type(value).__module__)
            names = [*type(value).model_fields, *type(value).model_computed_fields]
            return {name: self(getattr(value, name)) for name in names}
        if dataclasses.is_dataclass(value):
            self.modules.add(type(value).__module__)
            return {field.name: self(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if isinstance(value, Mapping):
            return {str(key): self(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        if isinstance(value, Set):
            return sorted((self(item) for item in value), key=repr)
        if inspect.ismethod(value):
            return [self(value.__func__), self(value.__self__)]
        self.modules.add(type(value).__module__)
        return joblib.hash(value)


def flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Nested dictionaries as one, with dotted keys."""
    if not isinstance(value, dict) or not (value or not name):
        return {name: value}
    nested = (flatten(item, f"{name}.{key}" if name else key) for key, item in value.items())
    return {key: item for inner in nested for key, item in inner.items()}


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The keys that were added, removed or changed."""
    return sorted(key for key in {*old, *new} if key not in old or key not in new or old[key] != new[key])
