"""The upper tail of the pairs' risk as a generalised Pareto distribution (eq. 3)."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.stats import genpareto

from followlab.core.bootstrap import draw_counts, resampled_totals
from followlab.core.intervals import interval
from followlab.pareto.encounters.egos import FEWEST_VEHICLES, vehicle_numbers
from followlab.pareto.settings import ParetoSettings
from followlab.pareto.stored import Stored

FEWEST_EXCEEDANCES = 30
STABILITY_QUANTILES = (0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995)


class Tail(Stored):
    """Shape and scale are missing if too few pairs exceed the threshold."""

    quantile: float
    threshold: float
    exceedances: int
    shape: float | None = None
    scale: float | None = None
    note: str = ""

    def probability(self, risk: np.ndarray) -> np.ndarray:
        """Eq. 3: the chance of a still higher risk, given one above the threshold. 1 at or below it."""
        return genpareto.sf(risk, self.shape, self.threshold, self.scale)


def fit_gpd(excess: np.ndarray) -> tuple[float, float]:
    """Maximum-likelihood shape and scale. Given their ratio both follow, so the search is over that alone."""
    largest = excess.max()

    def ratio_at(position: float) -> float:
        return float(np.expm1(position) or 1e-12) / largest

    def cost(position: float) -> float:
        ratio = ratio_at(position)
        return float(_profile_cost(np.log1p(ratio * excess).mean(), ratio))

    coarse = np.linspace(-12, 20, 17)
    start = min(coarse, key=cost)
    ratio = ratio_at(minimize_scalar(cost, bounds=(start - 2, start + 2), method="bounded").x)
    shape = max(float(np.log1p(ratio * excess).mean()), -1)
    return shape, shape / ratio


def _profile_cost(shape: np.ndarray, ratio: np.ndarray | float) -> np.ndarray:
    # Below a shape of -1 the likelihood has no maximum.
    shape = np.maximum(shape, -1)
    return np.log(shape / ratio) + shape


def fit_tail(
    steps: pd.DataFrame, pairs: pd.DataFrame, risk: np.ndarray, settings: ParetoSettings, seed: int
) -> tuple[Tail, pd.DataFrame]:
    """The tail of the egos' pairs, and the same fit at other thresholds, which should agree with it."""
    step = pairs["step"].to_numpy()
    of_ego = (steps["role"] == "ego").to_numpy()[step]
    risk, vehicles = risk[of_ego], vehicle_numbers(steps)[step[of_ego]]
    quantiles = sorted({*STABILITY_QUANTILES, settings.tail_quantile})
    rows = []
    for quantile, threshold in zip(quantiles, np.quantile(risk, quantiles), strict=True):
        above = risk > threshold
        excess = risk[above] - threshold
        row = {"quantile": quantile, "threshold": threshold, "exceedances": len(excess)}
        if len(np.unique(excess.round(6))) >= FEWEST_EXCEEDANCES:
            shape, scale = fit_gpd(excess)
            row |= {"shape": shape, "scale": scale, "modified_scale": scale - shape * threshold}
            row |= _intervals(excess, vehicles[above], shape / scale, threshold, settings.resamples, seed)
            rows.append(row)
        if quantile == settings.tail_quantile:
            note = (
                f"Fewer than {FEWEST_EXCEEDANCES} distinct risks exceed the threshold, so no tail is fitted."
            )
            tail = Tail.model_validate(row | {"note": "" if "shape" in row else note})
    return tail, pd.DataFrame(rows) if rows else pd.DataFrame(columns=["quantile", "threshold", "shape"])


def _intervals(
    excess: np.ndarray, vehicles: np.ndarray, ratio: float, threshold: float, resamples: int, seed: int
) -> dict[str, float]:
    """Refit every resample on one grid of ratios, densest at the estimate, from sums kept per vehicle."""
    _, vehicles, sizes = np.unique(vehicles, return_inverse=True, return_counts=True)
    if len(sizes) < FEWEST_VEHICLES:
        return {}
    offsets = np.geomspace(0.002, 10, 60) / excess.mean()
    ratios = ratio + np.concatenate([-offsets, [0], offsets])
    # A negative ratio sets an upper end, which must lie above the resample's largest excess.
    top = pd.Series(excess).groupby(vehicles).max().to_numpy()
    sums = np.column_stack(
        [np.bincount(vehicles, np.log1p(np.maximum(r * excess, -1 + 1e-12))) for r in ratios]
    )
    counts = draw_counts(len(sizes), resamples, seed)
    shapes = resampled_totals(sums, counts) / resampled_totals(sizes, counts)[:, None]
    possible = np.outer(np.where(counts > 0, top, 0).max(1), ratios) > -1
    best = np.where(possible, _profile_cost(shapes, ratios), np.inf).argmin(1)
    shape = np.maximum(shapes[np.arange(resamples), best], -1)
    return interval("shape", shape) | interval("modified_scale", shape / ratios[best] - shape * threshold)
