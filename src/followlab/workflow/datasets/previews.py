"""What kedro-viz shows of a dataset. It picks its viewer by the name of a preview's return type."""

import json
import re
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
VIEWER_HEIGHT = 600  # pixels, on a laptop
GREY, GRID, CLEAR = "#808080", "rgba(128,128,128,0.25)", "rgba(0,0,0,0)"
NEARLY_BLACK = re.compile("#([0-3][0-9a-fA-F]){3}")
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
    rows = table.head(ROWS)[_telling_first(table, leading)]
    return TablePreview(json.loads(rows.to_json(orient="split", double_precision=4)))


def _telling_first(table: Any, leading: Sequence[str]) -> list[str]:
    """The `leading` columns, those that vary, the constant ones, and lastly the label of the data."""
    varies = table.iloc[:: 1 + len(table) // ROWS].astype(str).nunique(dropna=False) > 1
    columns = dict.fromkeys([*(name for name in leading if name in table), *table])
    return sorted(columns, key=lambda name: (name == "data", not (name in leading or varies[name])))


def _json(load: Load) -> JSONPreview:
    return JSONPreview(json.dumps(_nulls_as_text(pydantic_core.to_jsonable_python(load()))))


def _nulls_as_text(part: Any) -> Any:
    """kedro-viz writes a null in the colour of its background."""
    if isinstance(part, dict):
        return {key: _nulls_as_text(value) for key, value in part.items()}
    if isinstance(part, list):
        return [_nulls_as_text(item) for item in part]
    return "null" if part is None else part


def _figure(load: Load) -> PlotlyPreview:
    figure = load()
    if isinstance(figure, Unavailable):
        figure = {"data": [], "layout": {"title": {"text": figure.reason}}}
    figure = _for_either_theme(figure)
    # kedro-viz sets the size and the margins too, so a tall figure needs smaller text.
    layout = figure.setdefault("layout", {})
    layout.setdefault("font", {})["size"] = 9 if layout.get("height", 0) > VIEWER_HEIGHT else 12
    layout.get("title", {}).pop("y", None)
    return PlotlyPreview(figure)


def _for_either_theme(part: Any, key: str = "") -> Any:
    """kedro-viz sets the background and the main font's colour, so no other colour may assume white."""
    if isinstance(part, dict):
        inherited = ("color", "size") if key.endswith("font") else ()
        return {name: _for_either_theme(value, name) for name, value in part.items() if name not in inherited}
    if isinstance(part, list) and key in ("data", "annotations", "shapes"):
        return [_for_either_theme(item) for item in part]
    if key == "gridcolor":
        return GRID
    if key == "color" and isinstance(part, str):
        return CLEAR if part == "white" else GREY if NEARLY_BLACK.fullmatch(part) else part
    return part


def _folder(load: Load) -> JSONPreview:
    files = load()
    if isinstance(files, Unavailable):
        return JSONPreview(json.dumps(vars(files)))
    return JSONPreview(json.dumps({name: f"{len(content):,} bytes" for name, content in files.items()}))
