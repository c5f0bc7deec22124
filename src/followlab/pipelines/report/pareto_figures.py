"""The node that draws the Pareto analysis."""

from functools import partial
from typing import Any

from followlab.core.errors import Unavailable
from followlab.parallel.tasks import parallel_map
from followlab.report.figures.pareto import pareto_charts
from followlab.report.render.paper import in_print
from followlab.report.render.screen import figure_page, on_screen


def draw_pareto_figures(label: str, **tables: Any) -> dict[str, Any]:
    """Each figure for the screen, all of them on one page, and their print copies."""
    charts = pareto_charts(**tables)
    drawable = {name: chart for name, chart in charts.items() if not isinstance(chart, Unavailable)}
    figures = {name: on_screen(chart, label) for name, chart in drawable.items()}
    pdfs = parallel_map(partial(in_print, data=label), drawable.values(), "Drawing")
    return {
        **charts,
        **figures,
        "page": figure_page("Pareto figures", figures),
        "print": {f"{name}.pdf": pdf for name, pdf in zip(drawable, pdfs, strict=True)},
    }
