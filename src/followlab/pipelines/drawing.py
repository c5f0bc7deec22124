"""The node that draws a figure, for the screen and for print."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.core.imports import resolve

if TYPE_CHECKING:
    from followlab.sources.settings import SourceSettings


def draw(source: SourceSettings, *tables: Any, chart: str) -> tuple[dict[str, Any], bytes]:
    """`chart` is the import path of the function that describes the figure."""
    from followlab.parallel.tasks import parallel_map
    from followlab.report.render.paper import in_print
    from followlab.report.render.screen import on_screen

    described = resolve(chart)(source.label, *tables)
    (pdf,) = parallel_map(in_print, [described])  # so that other figures are drawn meanwhile
    return on_screen(described), pdf
