"""Means behind an AV and behind a human at matched speeds, with intervals from resampling drivers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from followlab.core.bootstrap import draw_counts, resampled_totals
from followlab.core.intervals import QUANTILES, joint_margins

KINDS = ("behind_av", "behind_human")


def in_shared_bands(rows: pd.DataFrame, width: float, fewest_drivers: int) -> pd.DataFrame:
    """The rows, with their `band` of speed, where enough drivers followed each `kind` of leader."""
    rows = rows.assign(band=(rows["speed"] // width + 0.5) * width)
    drivers = rows.groupby(["band", "kind"])["driver"].nunique().unstack().reindex(columns=KINDS)
    return rows[rows["band"].isin(drivers.index[(drivers >= fewest_drivers).all(axis=1)])]


def _with_intervals(means: np.ndarray, counts: pd.DataFrame, comparisons: int) -> pd.DataFrame:
    """`means` is (1 + resamples, kind, ...): first the data as it is. `counts` has each row's drivers."""
    columns: dict[str, np.ndarray] = {}
    for name, values in zip(KINDS, means.swapaxes(0, 1), strict=True):
        low, high = np.nanquantile(values[1:], QUANTILES, axis=0)
        columns |= {name: values[0].ravel(), f"{name}_low": low.ravel(), f"{name}_high": high.ravel()}
    differences = means[:, 0] - means[:, 1]
    difference = differences[0].ravel()
    margin = joint_margins(differences[1:], counts.min(axis=1), comparisons)
    columns |= {"difference": difference, "difference_low": difference - margin}
    return pd.DataFrame(columns | {"difference_high": difference + margin}).join(counts)


def _count_drivers(rows: pd.DataFrame) -> dict[str, int]:
    counts = rows.groupby("kind")["driver"].nunique()
    return {kind.replace("behind", "drivers"): int(counts[kind]) for kind in KINDS}


def matched_means(
    rows: pd.DataFrame, measures: Sequence[str], comparisons: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per measure over all bands, and a row per measure in each band.

    Both kinds get the same mix of speeds: a band counts by the rows of the kind that is rarer in it.
    A table's differences hold all at once; give `comparisons` if the first will get further rows.
    """
    driver, drivers = pd.factorize(rows["driver"], sort=True)
    band, bands = pd.factorize(rows["band"], sort=True)
    kind = (rows["kind"] == KINDS[1]).to_numpy(int)
    sums = np.zeros((len(drivers), len(KINDS), len(bands), 1 + len(measures)))
    np.add.at(sums, (driver, kind, band), np.column_stack([np.ones(len(rows)), rows[list(measures)]]))
    resampled = resampled_totals(sums, draw_counts(len(drivers)))
    totals = np.concatenate([sums.sum(0, keepdims=True), resampled])
    overlap = totals[..., :1].min(1, keepdims=True)
    with np.errstate(invalid="ignore"):  # a resample may leave a band empty
        by_band = totals[..., 1:] / totals[..., :1]
        overall = np.nansum(by_band * overlap, axis=2) / overlap.sum(2)

    counts = pd.DataFrame(_count_drivers(own) for _, own in rows.groupby("band"))
    labels = {"measure": np.tile(measures, len(bands)), "speed": np.repeat(bands, len(measures))}
    counts = counts.loc[counts.index.repeat(len(measures))].reset_index(drop=True)
    in_all = pd.DataFrame([_count_drivers(rows)] * len(measures))
    return (
        pd.DataFrame({"measure": measures}).join(
            _with_intervals(overall, in_all, comparisons or len(measures))
        ),
        pd.DataFrame(labels).join(_with_intervals(by_band, counts, len(counts))),
    )
