"""From finished tables to the page and the files for a paper."""

from typing import Any

import pandas as pd

from followlab.core.errors import Unavailable, Unsupported
from followlab.pipelines.wiring import available
from followlab.report.figures import examples
from followlab.report.legend import Legend
from followlab.report.render.page import paper_files, render
from followlab.report.settings import ReportSettings
from followlab.report.tables.results import make_sheets, scored_models
from followlab.report.text.caveats import caveats
from followlab.report.text.findings import as_text, findings
from followlab.sources.settings import SourceSettings


def pick_examples(limit: int, *tables: Any) -> pd.DataFrame:
    """`tables` holds each model's rollouts and then its per-event scores."""
    return examples.pick_examples(
        available(tables[::2]), pd.concat(available(tables[1::2]), ignore_index=True), limit
    )


def write_report(
    source: SourceSettings,
    settings: ReportSettings,
    provenance: dict[str, Any],
    legend: Legend,
    **results: Any,
) -> tuple[str, dict[str, bytes], str]:
    """Among `results`, `x_figure` is a figure for the screen, `x_print` its PDF, and `m.x` is model m's."""
    if isinstance(results["quality"], Unavailable) and isinstance(results["pareto_summary"], Unavailable):
        raise Unsupported(results["quality"].reason)
    owners = {"", *scored_models(results)}  # a model that was not chosen is not missing
    results = {
        name.replace(".", "_"): value for name, value in results.items() if name.rpartition(".")[0] in owners
    }

    def ending(suffix: str) -> dict[str, Any]:
        return {name.removesuffix(suffix): value for name, value in results.items() if name.endswith(suffix)}

    prints = ending("_print")
    if isinstance(folder := prints.pop("pareto"), dict):
        prints |= {f"pareto_{name.removesuffix('.pdf')}": pdf for name, pdf in folder.items()}
    sheets = make_sheets(source.label, results, legend)
    files = paper_files(sheets, prints)
    found = findings(results, legend)
    doubts = caveats(results, legend, source.simulated, settings.few_drivers)
    parts = {
        "source": source,
        "provenance": provenance,
        "sheets": sheets,
        "findings": found,
        "caveats": doubts,
    }
    page = render(results, ending("_figure"), files, legend, **parts)
    return as_text(source.label, found, doubts), files, page
