"""Driving styles: scaling, PCA and Ward clustering of the events' features."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from followlab.core.errors import Unsupported
from followlab.core.settings import Settings
from followlab.events.style_settings import StyleSettings
from followlab.events.styles.features import FEATURES
from followlab.events.styles.ward import ward_cuts

MAX_FITTED = 3000  # Ward's time is quadratic, so a larger set is sampled
# Aggressive means harder accelerating and braking, and closer following; speed is set by the traffic.
AGGRESSION = pd.Series({"acceleration": 1, "deceleration": 1, "spacing": -1, "headway": -1}).reindex(
    FEATURES, fill_value=0
)


class StyleModel(Settings):
    """All that is needed to give any event a style. A cluster without a name is set aside."""

    mean: list[float]
    scale: list[float]
    components: list[list[float]]
    explained_variance: list[float]
    centres: list[list[float]]
    names: list[str | None]

    def project(self, features: pd.DataFrame) -> np.ndarray:
        """The events' principal components."""
        return (features[FEATURES].to_numpy() - self.mean) / self.scale @ np.transpose(self.components)

    def label(self, features: pd.DataFrame) -> pd.Series:
        """The style of the nearest centre; missing where that cluster is set aside."""
        nearest = cdist(self.project(features), self.centres).argmin(axis=1)
        return pd.Series(
            np.array(self.names, dtype=object)[nearest], features.index, dtype="str", name="style"
        )


def fit_styles(features: pd.DataFrame, settings: StyleSettings, seed: int = 0) -> StyleModel:
    """Cluster events, and cut the tree where the two styles differ most in aggression."""
    if len(features) > MAX_FITTED:
        features = features.sample(MAX_FITTED, random_state=seed)
    values = features[FEATURES].to_numpy()
    if np.allclose(values, values[0]):
        raise Unsupported("All training events have the same features.")
    scaler = StandardScaler().fit(values)
    scaled = scaler.transform(values)
    pca = PCA(svd_solver="full").fit(scaled)
    kept = max(2, np.searchsorted(pca.explained_variance_ratio_.cumsum(), settings.variance) + 1)
    points = pca.transform(scaled)[:, :kept]
    aggression = scaled @ AGGRESSION.to_numpy()

    cuts = ward_cuts(points, range(2, settings.max_clusters + 1))
    namings = [_name_clusters(clusters, aggression, settings.min_share) for clusters in cuts]
    best = int(np.argmax([contrast for contrast, _ in namings]))
    contrast, names = namings[best]
    if contrast == 0:
        raise Unsupported(f"No two clusters hold {settings.min_share:.0%} of the training events each.")
    return StyleModel(
        mean=scaler.mean_.tolist(),
        scale=scaler.scale_.tolist(),
        components=pca.components_[:kept].tolist(),
        explained_variance=pca.explained_variance_ratio_[:kept].tolist(),
        centres=[points[cuts[best] == cluster].mean(axis=0).tolist() for cluster in range(len(names))],
        names=names,
    )


def _name_clusters(
    clusters: np.ndarray, aggression: np.ndarray, min_share: float
) -> tuple[float, list[str | None]]:
    """Name one cut's large clusters. The contrast is aggression's sum of squares between the styles."""
    sizes, sums = np.bincount(clusters), np.bincount(clusters, aggression)
    large = sizes >= min_share * len(clusters)
    if large.sum() < 2:
        return 0.0, []
    excess = sums - sizes * sums[large].sum() / sizes[large].sum()
    high, low = large & (excess > 0), large & (excess <= 0)
    contrast = sum(excess[side].sum() ** 2 / sizes[side].sum() for side in (high, low) if side.any())
    names = np.full(len(sizes), None)
    names[high], names[low] = "aggressive", "non_aggressive"
    return round(contrast, 6), names.tolist()  # rounded so that the coarser of two equal cuts wins
