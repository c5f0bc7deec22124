"""Nodes from a fitted analysis to the tables that a reader quotes."""

from typing import Any

import pandas as pd

from followlab.core.columns import labelled
from followlab.pareto.analysis import Analysis
from followlab.pareto.findings import gather_findings, in_words
from followlab.pareto.front.summaries import compare_drivers, describe_front, describe_metrics
from followlab.pareto.settings import ParetoSettings


def summarise_front(
    saved: bytes,
    objectives: pd.DataFrame,
    metrics: pd.DataFrame,
    grid: pd.DataFrame,
    account: pd.DataFrame,
    seed: int,
    label: str,
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any], str]:
    """Table I, the metrics' table, and the findings as figures and in words."""
    analysis = Analysis.load(saved)
    table, front = describe_front(objectives, analysis.settings.resamples, seed)
    findings = gather_findings(analysis, front, metrics, grid, account)
    described = describe_metrics(metrics, analysis.settings)
    return labelled(table, label), labelled(described, label), findings, in_words(findings)


def compare_av_and_human(
    objectives: pd.DataFrame,
    compared: pd.DataFrame,
    metrics: pd.DataFrame,
    settings: ParetoSettings,
    seed: int,
    label: str,
) -> pd.DataFrame:
    """Automated beside human drivers, on the same scalers and against the same front."""
    return labelled(compare_drivers(pd.concat([objectives, compared]), metrics, settings, seed), label)
