"""Where a source's styles come from, how far they can be trusted, and Table I."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from followlab.core.errors import Unsupported
from followlab.core.settings import Settings
from followlab.events.style_settings import StyleSettings
from followlab.events.styles.clusters import StyleModel, fit_styles
from followlab.events.styles.features import FEATURES
from followlab.events.styles.stability import single_cloud_stability, stability
from followlab.tracks.schema import STYLES


class Styling(Settings):
    """How events get their style. Clusters are fitted beside a source's labels too, to compare them."""

    labels: Literal["source", "clusters", "none"]
    clusters: StyleModel | None = None
    reason: str | None = None  # why there are no clusters
    stability: dict[str, float] | None = None
    single_cloud: dict[str, float] | None = None  # the stability of like data that has no styles

    @property
    def distinct(self) -> bool | None:
        """Whether the clusters are more stable than every single cloud's; None if that was not measured."""
        if not (self.stability and self.single_cloud):
            return None
        return bool(self.stability["mean"] > self.single_cloud["high"])

    @property
    def finding(self) -> tuple[str, str] | None:
        """What the stability says of the styles, and the figures behind that."""
        if not (self.stability and self.single_cloud):
            return None
        found = "distinct" if self.distinct else "only two halves of one cloud, as far as these events show"
        whose = "the source's own; the clusters fitted beside them are " if self.labels == "source" else ""
        return f"The styles are {whose}{found}.", (
            "The clusters' stability is {:.2f}; a single cloud of the same size and covariance scores "
            "{mean:.2f}, and up to {high:.2f}.".format(self.stability["mean"], **self.single_cloud)
        )

    @property
    def verdict(self) -> str | None:
        """The finding as a warning, if the clusters are not distinct."""
        return " ".join(self.finding) if self.finding and not self.distinct else None

    def cluster(self, event_index: pd.DataFrame) -> pd.Series:
        """Each event's style by the clusters alone."""
        return (
            self.clusters.label(event_index)
            if self.clusters
            else pd.Series(None, event_index.index, dtype="str")
        )

    def label(self, event_index: pd.DataFrame) -> pd.Series:
        """Each event's style; missing if it has none."""
        return event_index["own_style"] if self.labels == "source" else self.cluster(event_index)


def fit_styling(event_index: pd.DataFrame, settings: StyleSettings, seed: int = 0) -> Styling:
    """Fit styles to the event index's train and validation events."""
    fitted = event_index[event_index["split"].isin(["train", "validation"])]
    has_own = fitted["own_style"].notna().any()
    try:
        _require_enough(fitted, settings)
        clusters = fit_styles(fitted, settings, seed)
    except Unsupported as error:
        return Styling(labels="source" if has_own else "none", reason=str(error))
    return Styling(
        labels="source" if has_own else "clusters",
        clusters=clusters,
        stability=stability(fitted, clusters, settings, seed),
        single_cloud=single_cloud_stability(fitted, settings, seed),
    )


def style_points(event_index: pd.DataFrame, styling: Styling) -> pd.DataFrame:
    """The selected events with their style, their cluster's style and two principal components."""
    points = event_index[event_index["split"] != "extra"].sort_values("event", ignore_index=True)
    points[["pc1", "pc2"]] = styling.clusters.project(points)[:, :2] if styling.clusters else np.nan
    return points.assign(style=styling.label(points), cluster_style=styling.cluster(points))


def style_table(points: pd.DataFrame) -> pd.DataFrame:
    """Table I of Wen et al.: for each group, the mean over its events of every feature."""
    groups = {"all": points} | {style: points[points["style"] == style] for style in STYLES}
    if points["style"].notna().any():
        groups["set_aside"] = points[points["style"].isna()]
    return pd.DataFrame(
        {
            "group": name,
            "drivers": group["driver"].nunique(),
            "events": len(group),
            **group[FEATURES].mean(),
        }
        for name, group in groups.items()
        if len(group)
    )


def style_summary(points: pd.DataFrame, styling: Styling) -> dict[str, Any]:
    """What a reader needs to judge the styles."""
    both = points.dropna(subset=["own_style", "cluster_style"])
    agreement = {"share": (both["own_style"] == both["cluster_style"]).mean(), "events": len(both)}
    return {
        **styling.model_dump(exclude={"clusters"}),
        "distinct": styling.distinct,
        "finding": styling.finding,
        "events": len(points),
        "set_aside": int(points["style"].isna().sum()) if styling.labels != "none" else 0,
        "clusters": styling.clusters.names if styling.clusters else [],
        "explained_variance": styling.clusters.explained_variance if styling.clusters else [],
        "agreement": agreement if len(both) else None,
    }


def _require_enough(event_index: pd.DataFrame, settings: StyleSettings) -> None:
    drivers = event_index["driver"].nunique()
    if len(event_index) < settings.min_events or drivers < settings.min_drivers:
        raise Unsupported(
            f"{len(event_index)} training events of {drivers} drivers are too few: styles need "
            f"{settings.min_events} and {settings.min_drivers} (styles.min_events, styles.min_drivers)."
        )
