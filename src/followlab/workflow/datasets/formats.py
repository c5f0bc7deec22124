"""The file formats, as kedro-datasets reads and writes them, with the arguments that lose nothing."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pydantic_core
from kedro.io import AbstractDataset
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from followlab.core.errors import InputError
from followlab.core.outputs import ABOUT
from followlab.core.paths import local_copies
from followlab.core.spreadsheet import escape, map_text, unescape
from followlab.workflow.datasets.contents import contents, write_manifest


def _opened(suffix: str = "", **arguments: Any) -> dict[str, Any]:
    modes = {"open_args_load": f"r{suffix}", "open_args_save": f"w{suffix}"}
    return {"fs_args": {key: {"mode": mode, **arguments} for key, mode in modes.items()}}


_UTF8 = _opened(encoding="utf-8", newline="")


class Format:
    """Any Kedro dataset that takes a `filepath`. `config` is its catalog entry, less that path."""

    config: dict[str, Any] = {}

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        self.config = config or self.config

    def write(self, data: Any, path: Path, root: Path | None = None) -> dict[str, Any]:
        """Write `data` at the local `path` for the dataset at `root`; return what `read` needs besides."""
        self.dataset(path).save(data)
        return {}

    def read(self, path: Path, about: dict[str, Any]) -> Any:
        return self._load(path)

    def intact(self, path: Path) -> bool:
        """Whether what the file needs outside its own version is there."""
        return True

    def dataset(self, path: Path, **arguments: Any) -> AbstractDataset:
        config = {**self.config, **arguments, "filepath": path.as_posix()}
        return AbstractDataset.from_config(path.name, config)

    def _load(self, path: Path, **arguments: Any) -> Any:
        with local_copies([path]) as (local,):
            return self.dataset(local, **arguments).load()


class Parquet(Format):
    config = {"type": "pandas.ParquetDataset"}

    def write(self, data: pd.DataFrame, path: Path, root: Path | None = None) -> dict[str, Any]:
        table = _without_index(data)
        # Measurements seldom repeat, so a dictionary of floats would only triple the time.
        repeating = [str(name) for name, dtype in table.dtypes.items() if dtype.kind != "f"]
        arguments = {"index": False, "use_dictionary": repeating, "write_statistics": False}
        self.dataset(path, save_args=arguments).save(table)
        return {}


class Csv(Format):
    """Columns keep their types, and text stays text in a spreadsheet."""

    config = {"type": "pandas.CSVDataset", **_UTF8}

    def write(self, data: pd.DataFrame, path: Path, root: Path | None = None) -> dict[str, Any]:
        table = _without_index(data).infer_objects()
        # With this line ending the writer quotes a cell that holds either character.
        self.dataset(path, save_args={"lineterminator": "\r\n"}).save(map_text(table, escape))
        return {"dtypes": [str(dtype) for dtype in table.dtypes]}

    def read(self, path: Path, about: dict[str, Any]) -> pd.DataFrame:
        if not (dtypes := about["dtypes"]):
            return pd.DataFrame()
        # Text is read as text, so that an id such as 007 or NA survives.
        numbers = {i: dtype for i, dtype in enumerate(dtypes) if is_numeric_dtype(dtype)}
        arguments = {
            "dtype": {i: numbers.get(i, "str") for i, dtype in enumerate(dtypes) if dtype != "object"},
            "keep_default_na": False,
            "na_values": [""],
            "skip_blank_lines": False,
        }
        table = map_text(self._load(path, load_args=arguments), unescape)
        return table.astype(dict(zip(table.columns, dtypes, strict=True)))


class Json(Format):
    """Arrays become lists, and a number that is not finite becomes null."""

    config = {"type": "json.JSONDataset", **_UTF8}

    def write(self, data: Any, path: Path, root: Path | None = None) -> dict[str, Any]:
        text = pydantic_core.to_json(data, inf_nan_mode="null", fallback=lambda array: array.tolist())
        self.dataset(path, save_args={"indent": 1, "ensure_ascii": False}).save(json.loads(text))
        return {}


class Figure(Json):
    """A plotly figure. It loads as a dictionary: validating a large one takes seconds."""

    def write(self, data: Any, path: Path, root: Path | None = None) -> dict[str, Any]:
        from plotly.io import to_json

        plain = json.loads(to_json(data, validate=False, engine="json"))
        self.dataset(path, save_args={"indent": None, "separators": (",", ":")}).save(plain)
        return {}


class Text(Format):
    config = {"type": "text.TextDataset", **_UTF8}


class Bytes(Format):
    config = {"type": "text.TextDataset", **_opened("b")}


class Folder(Bytes):
    """Files, as a dictionary of relative name to content."""

    def write(self, data: dict[str, bytes | str], path: Path, root: Path | None = None) -> dict[str, Any]:
        write_manifest(path.parent, data)
        path.mkdir()
        for name, content in data.items():
            if not (path / name).resolve().is_relative_to(path.resolve()):
                raise InputError(f"The file name {name!r} would lead out of {root}.")
            super().write(content.encode() if isinstance(content, str) else content, path / name)
        return {}

    def read(self, path: Path, about: dict[str, Any]) -> dict[str, bytes]:
        files = {name: file for name, file in contents(path.parent).items() if name != ABOUT}
        return {name.partition("/")[2]: self._load(files[name]) for name in sorted(files)}


def _without_index(table: pd.DataFrame) -> pd.DataFrame:
    """The index becomes columns, unless it only numbers the rows."""
    if not isinstance(table, pd.DataFrame) or table.columns.nlevels > 1:
        raise InputError("A stored table must be a DataFrame with one row of column names.")
    numbering = table.index.names == [None] and (table.index.empty or is_integer_dtype(table.index))
    return table.reset_index(drop=numbering)
