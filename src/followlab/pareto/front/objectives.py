"""From metrics to objectives: filters, scaling within context (eq. 8), imputation and means (eq. 9)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from followlab.core.errors import Unsupported
from followlab.pareto.encounters.egos import analysed
from followlab.pareto.metrics import IDENTITY
from followlab.pareto.settings import ParetoSettings
from followlab.pareto.stored import Stored

CONSTANT = 1e-6  # a metric with a smaller range does not vary
LEAST_MEASURED = 0.02  # share of a context's steps; a rarer metric would be nearly all invention


class Scaler(Stored):
    """One context's ranges, and the measured steps from which missing values are imputed."""

    ranges: dict[str, tuple[float, float]]  # of speed, and of each metric that is scored here
    predictors: list[str]  # the columns that every fitted step has
    donors: np.ndarray  # a column for each range, from 0 to 1; NaN where not measured

    def unit(self, name: str, values: np.ndarray) -> np.ndarray:
        """Eq. 8, held within 0 and 1."""
        low, high = self.ranges[name]
        return np.clip((values - low) / max(high - low, CONSTANT), 0, 1) * (high - low > CONSTANT)

    def score(self, name: str, unit: np.ndarray, settings: ParetoSettings) -> np.ndarray:
        """1 is best. A constant metric gives everyone 1, since nobody does better."""
        low, high = self.ranges[name]
        return unit if settings.metrics[name].better == "higher" and high - low > CONSTANT else 1 - unit

    def impute(self, name: str, units: Mapping[str, np.ndarray], neighbours: int) -> np.ndarray:
        """Fill a column's NaN with the distance-weighted mean of the nearest donors."""
        values, missing = units[name].copy(), np.isnan(units[name])
        if missing.any():
            columns = dict(zip(self.ranges, self.donors.T, strict=True))
            measured = ~np.isnan(columns[name])
            known = np.column_stack([columns[other][measured] for other in self.predictors])
            wanted = np.column_stack([units[other][missing] for other in self.predictors])
            wanted = np.where(np.isnan(wanted), known.mean(0), wanted)
            # Equal donors are merged: a tree cannot split them, and a standing queue gives thousands.
            places, place = np.unique(known, axis=0, return_inverse=True)
            means = np.bincount(place, columns[name][measured]) / np.bincount(place)
            distance, nearest = KDTree(places).query(wanted, range(1, min(neighbours, len(places)) + 1))
            values[missing] = np.average(means[nearest], axis=1, weights=1 / np.maximum(distance, 1e-12))
        return values


class Scalers(Stored):
    by_context: dict[str, Scaler]  # the largest context first
    notes: list[str]


def objectives_from(scores: Mapping[str, np.ndarray], settings: ParetoSettings) -> dict[str, np.ndarray]:
    """Eq. 9, over the metrics that have a score. An objective with none is left out."""
    parts = {name: [scores[m] for m in metrics if m in scores] for name, metrics in settings.objectives}
    return {name: np.mean(columns, axis=0) for name, columns in parts.items() if columns}


def drop_reasons(metrics: pd.DataFrame, settings: ParetoSettings) -> pd.Series:
    """Why each step is filtered out, by the first rule that it breaks; empty if it is kept."""
    rules = {
        "track too short for jerk": metrics["jerk"].isna(),
        "no agent in any zone": metrics["agents"] == 0,
    }
    for name in settings.scored_metrics:
        if (limit := settings.metrics[name].limit) is not None:
            rules[f"{name} over {limit:g}"] = metrics[name] > limit
    first = np.select(list(rules.values()), list(range(1, len(rules) + 1)))
    return pd.Series(np.array(["", *rules], object)[first], metrics.index)


def fit_scalers(metrics: pd.DataFrame, settings: ParetoSettings) -> Scalers:
    """One scaler per context, from the egos' steps that pass the filters."""
    reasons = drop_reasons(metrics, settings)[metrics["role"] == "ego"]
    kept = metrics.loc[reasons.index[reasons == ""], ["context", "speed", *settings.scored_metrics]]
    if kept.empty:
        counts = ", ".join(f"{reason}: {rows}" for reason, rows in reasons.value_counts().items())
        raise Unsupported(f"The filters leave no ego timestep ({counts}).")
    scalers, notes = {}, []
    for context, steps in sorted(kept.groupby("context"), key=lambda group: -len(group[1])):
        fewest = max(settings.neighbours, LEAST_MEASURED * len(steps))
        measured = steps[settings.scored_metrics].count()
        usable = list(measured.index[measured >= fewest])
        lacking = [name for name, parts in settings.objectives if not set(parts) & set(usable)]
        if lacking:
            parts = " or ".join(getattr(settings.objectives, lacking[0]))
            notes.append(f"Context '{context}' is dropped: too few steps have {parts} to score {lacking[0]}.")
            continue
        ranges = {name: (steps[name].min(), steps[name].max()) for name in ["speed", *usable]}
        for name, count in measured.items():
            if name not in usable:
                notes.append(
                    f"In context '{context}', {name} is left out: {count} of {len(steps)} steps have it."
                )
            elif np.ptp(ranges[name]) <= CONSTANT:
                notes.append(f"In context '{context}', {name} is constant, so every step scores 1 on it.")
        predictors = [name for name in ranges if steps[name].notna().all()]
        scaler = Scaler(ranges=ranges, predictors=predictors, donors=np.empty(0))
        donors = np.column_stack([scaler.unit(name, steps[name].to_numpy()) for name in ranges])
        scalers[str(context)] = scaler.model_copy(update={"donors": donors})
    if not scalers:
        raise Unsupported(
            f"{notes[0]} No context is left. Choose other `egos`, or other `pareto.objectives`."
        )
    return Scalers(by_context=scalers, notes=notes)


def score_steps(
    metrics: pd.DataFrame, chosen: pd.DataFrame, scalers: Scalers, settings: ParetoSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The objectives of every step that is kept, and the counts of all the chosen vehicles' steps."""
    reasons = drop_reasons(metrics, settings)
    reasons[(reasons == "") & ~metrics["context"].isin(list(scalers.by_context))] = "context has no scaler"
    kept = metrics[reasons == ""]
    columns = {name: np.empty(len(kept)) for name, _ in settings.objectives}
    columns |= {f"{name}_imputed": np.zeros(len(kept), bool) for name in settings.scored_metrics}
    for context, rows in kept.groupby("context").indices.items():
        scaler = scalers.by_context[context]
        units = {name: scaler.unit(name, kept[name].to_numpy()[rows]) for name in scaler.ranges}
        scores = {}
        for name in set(settings.scored_metrics) & set(units):
            columns[f"{name}_imputed"][rows] = np.isnan(units[name])
            scores[name] = scaler.score(name, scaler.impute(name, units, settings.neighbours), settings)
        for name, values in objectives_from(scores, settings).items():
            columns[name][rows] = values
    scored = kept[IDENTITY].assign(**columns)
    return scored.reset_index(drop=True), _account(metrics, reasons, scored, chosen, settings)


def _account(
    metrics: pd.DataFrame,
    reasons: pd.Series,
    scored: pd.DataFrame,
    chosen: pd.DataFrame,
    settings: ParetoSettings,
) -> pd.DataFrame:
    """Kept and dropped add up to every timestep; imputed ones are among those kept."""
    left_out = chosen[chosen["left_out"] != ""].rename(columns={"left_out": "reason"})
    steps = metrics[["role", "context"]].assign(reason=reasons, steps=1)
    listed = analysed(chosen).groupby("role")["steps"].sum()
    repeats = (
        listed - metrics["role"].astype(str).value_counts().reindex(listed.index, fill_value=0)
    ).rename("steps")
    left_out = pd.concat([left_out, repeats[repeats > 0].reset_index().assign(reason="read twice")])
    parts = [
        steps[reasons == ""].assign(outcome="kept"),
        steps[reasons != ""].assign(outcome="dropped"),
        left_out.assign(context="any", outcome="dropped"),
        *(
            steps.loc[scored.index[scored[f"{name}_imputed"]]].assign(outcome="imputed", reason=f"no {name}")
            for name in settings.scored_metrics
        ),
    ]
    keys = ["role", "context", "outcome", "reason"]
    account = pd.concat(part.groupby(keys, as_index=False)["steps"].sum() for part in parts)
    account = account.astype(dict.fromkeys(keys, str))
    return account.sort_values(["role", "context"], ascending=[False, True], kind="stable", ignore_index=True)
