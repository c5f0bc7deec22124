"""What kedro-viz shows of a dataset. It picks its viewer by the name of a preview's return type."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NewType

import pydantic_core

from followlab.core.errors import Unavailable
from followlab.workflow.datasets import formats
from followlab.workflow.datasets.partitions import Partitioned, Partitions

TablePreview = NewType("TablePreview", dict)
PlotlyPreview = NewType("PlotlyPreview", dict)
JSONPreview = NewType("JSONPreview", str)

ROWS = 40
Load = Callable[[], Any]


def preview_of(kind: formats.Format, load: Load, columns: Sequence[str] | None) -> Callable[[], Any] | None:
    """The `preview` method of a dataset whose newest value, or `Unavailable`, comes from `load`."""
    if isinstance(kind, formats.Parquet | formats.Csv | Partitioned):
        return partial(_table, load, columns or ())
    viewers = {formats.Figure: _figure, formats.Json: _json, formats.Folder: _folder}
    return partial(viewers[type(kind)], load) if type(kind) in viewers else None


def _table(load: Load, leading: Sequence[str]) -> TablePreview:
    table = load()
    if isinstance(table, Unavailable):
        return TablePreview({"index": [0], "columns": ["unavailable"], "data": [[table.reason]]})
    if isinstance(table, Partitions):
        table = Partitions(list(table.items())[:1]).concat()
    columns = dict.fromkeys([*(name for name in leading if name in table), *table])
    return TablePreview(
        json.loads(table.head(ROWS)[list(columns)].to_json(orient="split", double_precision=4))
    )


def _json(load: Load) -> JSONPreview:
    return JSONPreview(pydantic_core.to_json(load()).decode())


def _figure(load: Load) -> PlotlyPreview:
    figure = load()
    if isinstance(figure, Unavailable):
        figure = {"data": [], "layout": {"title": {"text": figure.reason}}}
    return PlotlyPreview(figure)


def _folder(load: Load) -> JSONPreview:
    files = load()
    if isinstance(files, Unavailable):
        return JSONPreview(json.dumps(vars(files)))
    return JSONPreview(json.dumps({name: f"{len(content):,} bytes" for name, content in files.items()}))
