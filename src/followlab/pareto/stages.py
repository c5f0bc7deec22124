"""The stages of a fit, in the order of `graph`. Fitted parts pass between them as they are stored."""

from collections.abc import Mapping

import pandas as pd

from followlab.core.columns import labelled
from followlab.pareto.analysis import Analysis, usual_sizes
from followlab.pareto.encounters import delay as delays
from followlab.pareto.encounters.delay import DelayModel
from followlab.pareto.front import surface_fit
from followlab.pareto.front.dominance import front_of, place
from followlab.pareto.front.objectives import Scalers, fit_scalers, score_steps
from followlab.pareto.front.summaries import (
    vehicle_headroom,
)
from followlab.pareto.front.surface import Surface, hull_faces
from followlab.pareto.metrics import MetricFunction, measure
from followlab.pareto.risk import spacing_fit
from followlab.pareto.risk import tail as tails
from followlab.pareto.risk.spacing import SpacingModel
from followlab.pareto.risk.tail import Tail
from followlab.pareto.settings import ParetoSettings, SpacingSettings


def fit_spacing(steps: pd.DataFrame, pairs: pd.DataFrame, settings: SpacingSettings, seed: int) -> bytes:
    """Train the spacing network and its residual correction."""
    return spacing_fit.fit_spacing(steps, pairs, settings, seed).to_bytes()


def score_risk(steps: pd.DataFrame, pairs: pd.DataFrame, spacing: bytes) -> pd.DataFrame:
    """Eq. 2 for every pair, row for row."""
    return pairs[["step", "agent"]].assign(risk=SpacingModel.from_bytes(spacing).risk(steps, pairs))


def fit_tail(
    steps: pd.DataFrame, risk: pd.DataFrame, settings: ParetoSettings, seed: int, label: str
) -> tuple[bytes, pd.DataFrame]:
    """The risk's upper tail, and its stability over thresholds."""
    tail, stability = tails.fit_tail(steps, risk, risk["risk"].to_numpy(), settings, seed)
    return tail.to_bytes(), labelled(stability, label)


def fit_delay(steps: pd.DataFrame) -> bytes:
    """The additive model of the followers' reaction delay."""
    return delays.fit_delay(steps).to_bytes()


def measure_steps(
    steps: pd.DataFrame,
    pairs: pd.DataFrame,
    risk: pd.DataFrame,
    tail: bytes,
    delay: bytes,
    settings: ParetoSettings,
    functions: Mapping[str, MetricFunction] | None = None,
) -> pd.DataFrame:
    """Risk, headway, gain, jerk, deceleration and the user's own metrics."""
    fitted = Tail.from_bytes(tail), DelayModel.from_bytes(delay)
    return measure(steps, pairs, risk["risk"].to_numpy(), *fitted, settings, functions)


def build_objectives(
    metrics: pd.DataFrame, chosen: pd.DataFrame, settings: ParetoSettings, label: str
) -> tuple[bytes, pd.DataFrame, pd.DataFrame]:
    """Filter, scale, impute and average, with a count of what became of every timestep."""
    scalers = fit_scalers(metrics, settings)
    scores, account = score_steps(metrics, chosen, scalers, settings)
    return scalers.to_bytes(), scores, labelled(account, label)


def find_front(scores: pd.DataFrame, label: str) -> tuple[pd.DataFrame, ...]:
    """The egos' front, and the headroom to it of each timestep and vehicle, compared ones too."""
    placed = place(scores, front_of(scores))
    tables = placed[placed["role"] == "ego"], placed[placed["role"] != "ego"], vehicle_headroom(placed)
    return tuple(labelled(table, label) for table in tables)


def fit_surface(objectives: pd.DataFrame, label: str) -> tuple[bytes, pd.DataFrame, pd.DataFrame]:
    """The Gaussian process through the front, its values on a grid, and the convex hull."""
    front = front_of(objectives)
    surface = surface_fit.fit_surface(front)
    grid = surface_fit.surface_grid(surface)
    return surface.to_bytes(), labelled(grid, label), labelled(hull_faces(front), label)


def save_analysis(
    spacing: bytes,
    tail: bytes,
    delay: bytes,
    scalers: bytes,
    surface: bytes,
    objectives: pd.DataFrame,
    metrics: pd.DataFrame,
    settings: ParetoSettings,
    label: str,
) -> bytes:
    """Everything fitted, in the one file that scores new trajectories."""
    return Analysis(
        data=label,
        settings=settings,
        spacing=SpacingModel.from_bytes(spacing),
        tail=Tail.from_bytes(tail),
        delay=DelayModel.from_bytes(delay),
        scalers=Scalers.from_bytes(scalers),
        front=front_of(objectives),
        surface=Surface.from_bytes(surface),
        usual_sizes=usual_sizes(metrics),
    ).to_bytes()
