"""The report as one HTML file that needs no network, and its tables and figures as files for a paper."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from followlab.core.errors import Unavailable
from followlab.report.figures.examples import for_page
from followlab.report.legend import Legend
from followlab.report.render.screen import AXIS, FONT
from followlab.report.tables.results import scored_models
from followlab.report.tables.sheets import Sheet
from followlab.report.text.vocabulary import listed, main_group
from followlab.scoring.leaderboard import BASELINES


def paper_files(sheets: Mapping[str, Sheet | Unavailable], prints: Mapping[str, Any]) -> dict[str, bytes]:
    files = {f"figures/{name}.pdf": pdf for name, pdf in prints.items() if isinstance(pdf, bytes)}
    for name, sheet in sheets.items():
        if isinstance(sheet, Sheet):
            files[f"tables/{name}.csv"] = sheet.as_csv().encode()
            files[f"tables/{name}.tex"] = sheet.as_latex().encode()
    return files


def render(
    results: Mapping[str, Any],
    figures: Mapping[str, Any],
    files: Mapping[str, bytes],
    legend: Legend,
    **parts: Any,
) -> str:
    """`parts` are the template's other names: source, findings, caveats, sheets and provenance."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.tests["missing"] = lambda value: isinstance(value, Unavailable)
    environment.filters |= {"percent": "{:.0%}".format, "yaml": yaml.safe_dump}
    environment.filters |= {"main_group": main_group, "listed": listed}
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    drawn = {name: figure for name, figure in figures.items() if not isinstance(figure, Unavailable)}
    content = {"figures": drawn, "axis": AXIS, "font": FONT, "explorer": _explorer(results, legend)}
    return environment.get_template("report.html").render(
        results=results,
        figures=figures,
        files=files,
        baselines=legend.labels(name for name in BASELINES if name in scored_models(results)),
        plotly=Markup(get_plotlyjs()),
        # plotly's encoder escapes angle brackets, so no name can end the script that holds it.
        content=Markup(to_json_plotly(content, engine="json")),
        **parts,
    )


def _explorer(results: Mapping[str, Any], legend: Legend) -> dict[str, Any] | None:
    if isinstance(results["examples"], Unavailable):
        return None
    return for_page(results["examples"], list(main_group(results["leaderboard"])["model"]), legend)
