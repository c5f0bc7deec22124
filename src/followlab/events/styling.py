"""Where a source's styles come from, how far they can be trusted, and Table I."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from followlab.core.errors import Unsupported
from followlab.core.intervals import QUANTILES
from followlab.core.settings import Settings
from followlab.events.style_features import FEATURES
from followlab.events.style_settings import StyleSettings
from followlab.events.styles import StyleModel, fit_styles
from followlab.tracks.schema import STYLES


class Styling(Settings):
    """How events get their style. Clusters are fitted beside a source's labels too, to compare them."""

    labels: Literal["source", "clusters", "none"]
    clusters: StyleModel | None = None
    reason: str | None = None  # why there are no clusters
    stability: dict[str, float] | None = None

    def cluster(self, roster: pd.DataFrame) -> pd.Series:
        """Each event's style by the clusters alone."""
        return self.clusters.label(roster) if self.clusters else pd.Series(None, roster.index, dtype="str")

    def label(self, roster: pd.DataFrame) -> pd.Series:
        """Each event's style; missing if it has none."""
        return roster["own_style"] if self.labels == "source" else self.cluster(roster)


def fit_styling(roster: pd.DataFrame, settings: StyleSettings, seed: int = 0) -> Styling:
    """Fit styles to the roster's train and validation events."""
    fitted = roster[roster["split"].isin(["train", "validation"])]
    has_own = fitted["own_style"].notna().any()
    try:
        _require_enough(fitted, settings)
        clusters = fit_styles(fitted, settings, seed)
    except Unsupported as error:
        return Styling(labels="source" if has_own else "none", reason=str(error))
    stability = _stability(fitted, clusters, settings, seed)
    return Styling(labels="source" if has_own else "clusters", clusters=clusters, stability=stability)


def style_points(roster: pd.DataFrame, styling: Styling) -> pd.DataFrame:
    """The selected events with their style, their cluster's style and two principal components."""
    points = roster[roster["split"] != "extra"].sort_values("event", ignore_index=True)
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
            "drivers": _count_followers(group),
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
        "events": len(points),
        "set_aside": int(points["style"].isna().sum()) if styling.labels != "none" else 0,
        "clusters": styling.clusters.names if styling.clusters else [],
        "explained_variance": styling.clusters.explained_variance if styling.clusters else [],
        "agreement": agreement if len(both) else None,
    }


def _count_followers(roster: pd.DataFrame) -> int:
    return len(roster.drop_duplicates(["scene", "follower"]))


def _require_enough(roster: pd.DataFrame, settings: StyleSettings) -> None:
    if len(roster) < settings.min_events or _count_followers(roster) < settings.min_drivers:
        raise Unsupported(
            f"{len(roster)} training events of {_count_followers(roster)} drivers are too few: styles need "
            f"{settings.min_events} and {settings.min_drivers} (styles.min_events, styles.min_drivers)."
        )


def _stability(
    roster: pd.DataFrame, model: StyleModel, settings: StyleSettings, seed: int
) -> dict[str, float]:
    """The share of styled events that keep their style when all is refitted to resampled drivers."""
    style = model.label(roster).dropna()
    rows_of_driver = list(roster.groupby("driver").indices.values())
    rng = np.random.default_rng(seed)
    kept = []
    for _ in range(settings.resamples):
        drawn = rng.integers(len(rows_of_driver), size=len(rows_of_driver))
        resampled = roster.iloc[np.concatenate([rows_of_driver[driver] for driver in drawn])]
        try:
            kept.append(
                (fit_styles(resampled, settings, seed).label(roster.loc[style.index]) == style).mean()
            )
        except Unsupported:
            kept.append(0.0)
    low, high = np.quantile(kept, QUANTILES)
    return {"mean": np.mean(kept), "low": low, "high": high}
