"""The nodes that draw figures, for the screen and for print."""

from functools import partial
from typing import Any

from followlab.core.imports import resolve
from followlab.parallel.tasks import parallel_map
from followlab.pipelines.wiring import available
from followlab.report.render.paper import in_print
from followlab.report.render.screen import on_screen


def draw(label: str, *tables: Any, chart: str, **options: Any) -> tuple[dict[str, Any], bytes]:
    """`chart` is the import path of the function that describes the figure, given the tables and options."""
    described = resolve(chart)(*tables, **options)
    (pdf,) = parallel_map(partial(in_print, data=label), [described])  # others are drawn meanwhile
    return on_screen(described, label), pdf


def draw_models(label: str, *tables: Any, chart: str, **options: Any) -> tuple[dict[str, Any], bytes]:
    """One figure from the tables of those models that have one."""
    return draw(label, *available(tables), chart=chart, **options)
