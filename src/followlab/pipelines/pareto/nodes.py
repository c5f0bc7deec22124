"""Nodes from metrics to the front, its surface, the saved analysis and what a reader sees."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from followlab.pipelines.pareto.measuring import labelled

if TYPE_CHECKING:
    import pandas as pd

    from followlab.pareto.settings import ParetoSettings
    from followlab.sources.settings import SourceSettings


def build_objectives(
    metrics: pd.DataFrame, chosen: pd.DataFrame, settings: ParetoSettings, source: SourceSettings
) -> tuple[bytes, pd.DataFrame, pd.DataFrame]:
    """Filter, scale, impute and average, with an account of every timestep."""
    from followlab.pareto.front.objectives import fit_scalers, score_steps

    scalers = fit_scalers(metrics, settings)
    scores, account = score_steps(metrics, chosen, scalers, settings)
    return scalers.to_bytes(), scores, labelled(account, source)


def find_front(scores: pd.DataFrame, source: SourceSettings) -> tuple[pd.DataFrame, ...]:
    """The egos' front, and the headroom to it of each timestep and vehicle, compared ones too."""
    from followlab.pareto.front.dominance import front_of, place
    from followlab.pareto.front.summaries import vehicle_headroom

    placed = place(scores, front_of(scores))
    tables = placed[placed["role"] == "ego"], placed[placed["role"] != "ego"], vehicle_headroom(placed)
    return tuple(labelled(table, source) for table in tables)


def fit_surface(objectives: pd.DataFrame, source: SourceSettings) -> tuple[bytes, pd.DataFrame, pd.DataFrame]:
    """The Gaussian process through the front, its values on a grid, and the convex hull."""
    from followlab.pareto.front.dominance import front_of
    from followlab.pareto.front.surface import fit_surface, hull_faces, surface_grid

    front = front_of(objectives)
    surface = fit_surface(front)
    return surface.to_bytes(), labelled(surface_grid(surface), source), labelled(hull_faces(front), source)


def save_analysis(
    spacing: bytes,
    tail: bytes,
    delay: bytes,
    scalers: bytes,
    surface: bytes,
    objectives: pd.DataFrame,
    metrics: pd.DataFrame,
    settings: ParetoSettings,
    source: SourceSettings,
) -> bytes:
    """Everything fitted, in the one file that scores new trajectories."""
    from followlab.pareto import analysis as parts
    from followlab.pareto.front.dominance import front_of

    return parts.Analysis(
        data=source.label,
        settings=settings,
        spacing=parts.SpacingModel.from_bytes(spacing),
        tail=parts.Tail.from_bytes(tail),
        delay=parts.DelayModel.from_bytes(delay),
        scalers=parts.Scalers.from_bytes(scalers),
        front=front_of(objectives),
        surface=parts.Surface.from_bytes(surface),
        usual_sizes=parts.usual_sizes(metrics),
    ).to_bytes()


def summarise_front(
    saved: bytes,
    objectives: pd.DataFrame,
    metrics: pd.DataFrame,
    grid: pd.DataFrame,
    account: pd.DataFrame,
    seed: int,
    source: SourceSettings,
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any], str]:
    """Table I, the metrics' table, and the findings as figures and in words."""
    from followlab.pareto.analysis import Analysis
    from followlab.pareto.front.findings import gather_findings, in_words
    from followlab.pareto.front.summaries import describe_front, describe_metrics

    analysis = Analysis.load(saved)
    table, front = describe_front(objectives, analysis.settings.resamples, seed)
    findings = gather_findings(analysis, front, metrics, grid, account)
    described = describe_metrics(metrics, analysis.settings)
    return labelled(table, source), labelled(described, source), findings, in_words(findings)


def compare_av_and_human(
    objectives: pd.DataFrame,
    compared: pd.DataFrame,
    metrics: pd.DataFrame,
    settings: ParetoSettings,
    seed: int,
    source: SourceSettings,
) -> pd.DataFrame:
    """Automated beside human drivers, on the same scalers and against the same front."""
    import pandas as pd

    from followlab.pareto.front.summaries import compare_drivers

    return labelled(compare_drivers(pd.concat([objectives, compared]), metrics, settings, seed), source)
