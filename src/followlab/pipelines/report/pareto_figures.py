"""The node that draws the Pareto analysis."""

from typing import Any

from followlab.core.errors import Unavailable
from followlab.parallel.tasks import parallel_map
from followlab.report.figures.pareto import pareto_charts
from followlab.report.render.pareto_figures import figure_page, interactive
from followlab.report.render.pareto_print import printed


def draw_pareto_figures(**tables: Any) -> dict[str, Any]:
    """Each figure for the screen, all of them on one page, and their print copies."""
    charts = pareto_charts(**tables)
    drawable = {name: chart for name, chart in charts.items() if not isinstance(chart, Unavailable)}
    figures = {name: interactive(chart) for name, chart in drawable.items()}
    pdfs = parallel_map(printed, drawable.values(), "Drawing")
    return {
        **charts,
        **figures,
        "page": figure_page(figures),
        "print": {f"{name}.pdf": pdf for name, pdf in zip(drawable, pdfs, strict=True)},
    }
