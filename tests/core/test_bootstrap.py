import numpy as np
import pandas as pd
import pytest

from followlab.core import bootstrap


def test_drawing_in_blocks_gives_the_draws_of_one_multinomial():
    size = 3 * bootstrap.COUNTS_AT_ONCE // 1000
    whole = np.random.default_rng(7).multinomial(size, np.full(size, 1 / size), 1000)
    counts = bootstrap.draw_counts(size, 1000, 7)
    assert np.array_equal(counts, whole)
    assert np.array_equal(bootstrap.resampled_totals(np.arange(size), counts), whole @ np.arange(size))


def test_means_and_medians_equal_those_of_the_resampled_rows():
    rng = np.random.default_rng(0)
    values, clusters = rng.normal(size=900), rng.integers(8, size=900)
    counts = bootstrap.draw_counts(8, 20)
    samples = [np.arange(900).repeat(drawn[clusters]) for drawn in counts]
    medians = [np.quantile(values[rows], 0.5, method="lower") for rows in samples]
    assert bootstrap.resampled_medians(values, clusters, counts).tolist() == medians
    values[::3] = np.nan
    means = [np.nanmean(values[rows]) for rows in samples]
    assert bootstrap.resampled_means(values, clusters, counts) == pytest.approx(means)


def test_resampled_rows_keep_clusters_whole():
    labels = pd.Series(list("abcabaddddd"))
    draws = pd.DataFrame(
        labels.iloc[rows].value_counts() / labels.value_counts()
        for rows in bootstrap.resampled_rows(labels, 200, 0)
    ).fillna(0)
    assert (draws % 1 == 0).all(axis=None) and (draws.sum(axis=1) == 4).all()
    assert draws.mean().to_numpy() == pytest.approx(1, abs=0.2)
