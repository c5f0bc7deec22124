"""How well styles survive a resampling of the drivers, and how well those of a single cloud would."""

import numpy as np
import pandas as pd

from followlab.core.bootstrap import resampled_rows
from followlab.core.errors import Unsupported
from followlab.core.intervals import QUANTILES
from followlab.events.style_settings import StyleSettings
from followlab.events.styles.clusters import StyleModel, fit_styles
from followlab.events.styles.features import FEATURES

CLOUDS = 19  # one more of their kind is the most stable of all 1 time in 20
REFITS_PER_CLOUD = 5  # so few that the clouds' figures scatter more than the data's, which errs towards doubt


def stability(
    event_index: pd.DataFrame, model: StyleModel, settings: StyleSettings, seed: int
) -> dict[str, float]:
    """The share of styled events that keep their style when all is refitted to resampled drivers."""
    kept = _shares_kept(event_index, model, settings, settings.resamples, seed)
    low, high = np.quantile(kept, QUANTILES)
    return {"mean": np.mean(kept), "low": low, "high": high}


def single_cloud_stability(event_index: pd.DataFrame, settings: StyleSettings, seed: int) -> dict[str, float]:
    """The mean, least and greatest stability of clouds that are like the event index but have no styles."""
    rng = np.random.default_rng(seed)
    figures = []
    for _ in range(CLOUDS):
        cloud = single_cloud(event_index, rng)
        try:
            model = fit_styles(cloud, settings, seed)
        except Unsupported:
            figures.append(0.0)
        else:
            figures.append(float(np.mean(_shares_kept(cloud, model, settings, REFITS_PER_CLOUD, seed))))
    return {"mean": float(np.mean(figures)), "low": min(figures), "high": max(figures)}


def single_cloud(event_index: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The event index with Gaussian features: the same mean, and covariance within and between drivers."""
    values = event_index[FEATURES]
    driver, drivers = pd.factorize(event_index["driver"])
    own = (values - values.groupby(driver).transform("mean")).to_numpy()
    within = own.T @ own / max(1, len(event_index) - len(drivers))
    between = values.cov().to_numpy() - within
    scale = values.std().to_numpy().clip(1e-9)

    def normal(covariance: np.ndarray, count: int) -> np.ndarray:
        # Estimated as a difference, `between` can have directions of negative variance.
        variances, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
        return rng.normal(0, np.sqrt(variances.clip(0)), (count, len(FEATURES))) @ axes.T * scale

    drawn = (
        values.mean().to_numpy() + normal(between, len(drivers))[driver] + normal(within, len(event_index))
    )
    return pd.DataFrame(drawn, columns=FEATURES).assign(driver=driver)


def _shares_kept(
    event_index: pd.DataFrame, model: StyleModel, settings: StyleSettings, refits: int, seed: int
) -> list[float]:
    features = event_index[FEATURES]
    style = model.label(features).dropna()
    styled = features.loc[style.index]
    kept = []
    for rows in resampled_rows(event_index["driver"], refits, seed):
        try:
            kept.append((fit_styles(features.iloc[rows], settings, seed).label(styled) == style).mean())
        except Unsupported:
            kept.append(0.0)
    return kept
