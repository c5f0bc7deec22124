"""From finished tables to the page and the files for a paper."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.core.errors import Unavailable, Unsupported
from followlab.pipelines.events.nodes import HIGHEST_REPLAY_ERROR
from followlab.pipelines.training.figure_nodes import draw

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd

    from followlab.report.settings import ReportSettings
    from followlab.sources.settings import SourceSettings


def _joined(tables: Sequence[Any]) -> pd.DataFrame:
    """One table from those of the models that have one."""
    import pandas as pd

    if not (there := [table for table in tables if not isinstance(table, Unavailable)]):
        raise Unsupported(tables[0].reason)
    return pd.concat(there, ignore_index=True)


def draw_models(source: SourceSettings, *tables: Any, chart: str) -> tuple[dict[str, Any], bytes]:
    return draw(source, _joined(tables), chart=chart)


def judge_leads(leaderboard: Any, *event_scores: Any) -> pd.DataFrame:
    """Each model's gap MSE less that of its group's best. A lead is `real` if the interval excludes zero."""
    import pandas as pd

    from followlab.report.findings import FEWEST_DRIVERS
    from followlab.scoring.intervals import interval, resample

    scores = _joined(event_scores).groupby(["model", "group"])
    rows = []
    for group, ranked in leaderboard.groupby("group", sort=False):
        errors = ranked.set_index("model")["mse_gap"]
        best, *others = errors.index
        draws = {model: resample(scores.get_group((model, group)))["mse_gap"] for model in errors.index}
        testable = ranked["drivers"].iloc[0] >= FEWEST_DRIVERS
        for model in others:
            paired = draws[model] - draws[best]
            limits = interval("difference", paired if testable else paired[:0])
            difference = errors[model] - errors[best]
            rows.append([model, group, best, difference, *limits.values(), limits["difference_low"] > 0])
    columns = ["model", "group", "best", "difference", "difference_low", "difference_high", "real"]
    return pd.DataFrame(rows, columns=columns)


def pick_examples(limit: int, *tables: Any) -> pd.DataFrame:
    """`tables` holds each model's rollouts and then its per-event scores."""
    from followlab.report import examples

    return examples.pick_examples(_joined(tables[::2]), _joined(tables[1::2]), limit)


def write_report(
    source: SourceSettings, settings: ReportSettings, provenance: dict[str, Any], **results: Any
) -> tuple[dict[str, bytes], str]:
    """Among `results`, `x_figure` is a figure for the screen and `x_print` its PDF."""
    from followlab.report.caveats import caveats
    from followlab.report.findings import findings
    from followlab.report.page import paper_files, render
    from followlab.report.tables import make_sheets

    if isinstance(results["quality"], Unavailable) and isinstance(results["pareto_summary"], Unavailable):
        raise Unsupported(results["quality"].reason)

    def ending(suffix: str) -> dict[str, Any]:
        return {name.removesuffix(suffix): value for name, value in results.items() if name.endswith(suffix)}

    prints = ending("_print")
    if isinstance(folder := prints.pop("pareto"), dict):
        prints |= {f"pareto_{name.removesuffix('.pdf')}": pdf for name, pdf in folder.items()}
    sheets = make_sheets(source.label, results)
    files = paper_files(sheets, prints)
    page = render(
        results,
        ending("_figure"),
        files,
        source=source,
        provenance=provenance,
        sheets=sheets,
        findings=findings(results),
        caveats=caveats(results, source.simulated, settings.few_drivers, HIGHEST_REPLAY_ERROR),
    )
    return files, page
