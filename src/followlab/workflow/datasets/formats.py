"""The types of catalog entry. Each stores an open format; none pickles."""

import json
from pathlib import Path
from typing import Any, NewType

import pydantic_core

from followlab.core.errors import InputError, Unavailable
from followlab.core.outputs import ABOUT, PARTITIONS
from followlab.core.spreadsheet import map_text, to_csv, unescape
from followlab.workflow.datasets.contents import contents, write_manifest
from followlab.workflow.datasets.parquet import read_parquet, without_index, write_parquet
from followlab.workflow.datasets.partitions import Partition, Partitions
from followlab.workflow.datasets.versioned import Stored

# kedro-viz picks its viewer by the name of a preview's return type.
TablePreview = NewType("TablePreview", dict)
PlotlyPreview = NewType("PlotlyPreview", dict)
JSONPreview = NewType("JSONPreview", str)

PREVIEW_ROWS = 40


class Table(Stored):
    """A DataFrame, as Parquet or CSV by the file's suffix."""

    def write(self, data: Any, path: Path) -> dict[str, Any] | None:
        if path.suffix != ".csv":
            write_parquet(data, path)
            return None
        table = without_index(data).infer_objects()
        path.write_bytes(to_csv(table).encode())
        return {"dtypes": [str(dtype) for dtype in table.dtypes]}

    def read(self, path: Path, about: dict[str, Any]) -> Any:
        return _read_csv(path, about["dtypes"]) if path.suffix == ".csv" else read_parquet(path)

    def preview(self) -> TablePreview:
        return _table_preview(self.previewed())


class Partitioned(Stored):
    """A manifest of Parquet files that versions share; they lie in `partitions` beside the dataset."""

    def write(self, data: Partitions, path: Path) -> dict[str, Any]:
        if any(partition.path.parent != self.folder for partition in data.values()):
            data = Partitions(
                {name: Partition.write(part.load(), self.folder) for name, part in data.items()}
            )
        path.write_text(json.dumps({name: part.entry() for name, part in data.items()}, indent=1))
        return {"partitioned": True}

    def read(self, path: Path, about: dict[str, Any]) -> Partitions:
        entries = json.loads(path.read_bytes())
        return Partitions({name: Partition.from_entry(self.folder, entry) for name, entry in entries.items()})

    @property
    def folder(self) -> Path:
        return self.root.with_name(PARTITIONS).resolve()

    def intact(self, version: str) -> bool:
        path = self.path(version)
        return not path.exists() or all(partition.intact for partition in self.read(path, {}).values())

    def preview(self) -> TablePreview:
        partitions = self.previewed()
        if isinstance(partitions, Partitions):
            return _table_preview(Partitions(list(partitions.items())[:1]).concat())
        return _table_preview(partitions)


class Json(Stored):
    """Dictionaries and lists. Arrays become lists, and a number that is not finite becomes null."""

    def write(self, data: Any, path: Path) -> None:
        path.write_bytes(pydantic_core.to_json(data, indent=1, inf_nan_mode="null", fallback=_to_list))

    def read(self, path: Path, about: dict[str, Any]) -> Any:
        return json.loads(path.read_bytes())

    def preview(self) -> JSONPreview:
        return JSONPreview(pydantic_core.to_json(self.previewed()).decode())


class Figure(Stored):
    """A plotly figure; it loads as the dictionary that `plotly.graph_objects.Figure` takes."""

    def write(self, data: Any, path: Path) -> None:
        from plotly.io import to_json

        path.write_bytes(to_json(data, validate=False, engine="json").encode())

    def read(self, path: Path, about: dict[str, Any]) -> Any:
        return json.loads(path.read_bytes())

    def preview(self) -> PlotlyPreview:
        figure = self.previewed()
        if isinstance(figure, Unavailable):
            figure = {"data": [], "layout": {"title": {"text": figure.reason}}}
        return PlotlyPreview(figure)


class Bytes(Stored):
    def write(self, data: bytes, path: Path) -> None:
        path.write_bytes(data)

    def read(self, path: Path, about: dict[str, Any]) -> bytes:
        return path.read_bytes()


class Text(Stored):
    def write(self, data: str, path: Path) -> None:
        path.write_bytes(data.encode())

    def read(self, path: Path, about: dict[str, Any]) -> str:
        return path.read_bytes().decode()


class Folder(Stored):
    """Files, as a dictionary of relative name to content."""

    def write(self, data: dict[str, bytes | str], path: Path) -> None:
        write_manifest(path.parent, data)
        path.mkdir()
        for name, content in data.items():
            file = path / name
            if not file.resolve().is_relative_to(path.resolve()):
                raise InputError(f"The file name {name!r} would lead out of {self.root}.")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path: Path, about: dict[str, Any]) -> dict[str, bytes]:
        files = [file for name, file in contents(path.parent).items() if name != ABOUT]
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in sorted(files)}

    def preview(self) -> JSONPreview:
        files = self.previewed()
        if isinstance(files, Unavailable):
            return JSONPreview(json.dumps(vars(files)))
        return JSONPreview(json.dumps({name: f"{len(content):,} bytes" for name, content in files.items()}))


def _read_csv(path: Path, dtypes: list[str]) -> Any:
    import pandas as pd

    if not dtypes:
        return pd.DataFrame()
    # Text is read as text, so that an id such as 007 or NA survives.
    parsed = {i: "str" if dtype in ("category", "string") else dtype for i, dtype in enumerate(dtypes)}
    table = pd.read_csv(
        path,
        dtype={i: dtype for i, dtype in parsed.items() if dtype != "object"},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    )
    table = map_text(table, unescape)
    return table.astype(dict(zip(table.columns, dtypes, strict=True)))


def _table_preview(table: Any) -> TablePreview:
    if isinstance(table, Unavailable):
        return TablePreview({"index": [0], "columns": ["unavailable"], "data": [[table.reason]]})
    return TablePreview(json.loads(table.head(PREVIEW_ROWS).to_json(orient="split", double_precision=4)))


def _to_list(value: Any) -> Any:
    return value.tolist()
