import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import adjusted_rand_score

from followlab.events.styles.ward import ward_cuts


@given(st.integers(30, 200), st.integers(1, 6), st.integers(0, 1000))
def test_a_resample_gets_scipys_clusters(count, dimensions, seed):
    rng = np.random.default_rng(seed)
    points = rng.standard_t(3, (count, dimensions))[rng.integers(count, size=count)]
    for wanted, clusters in zip((2, 3, 8), ward_cuts(points, (2, 3, 8)), strict=True):
        assert adjusted_rand_score(fcluster(ward(points), wanted, "maxclust"), clusters) == 1


def test_equal_distances_still_give_every_cut():
    grid = np.indices((6, 6)).reshape(2, -1).T.astype(float)
    assert [len(set(clusters)) for clusters in ward_cuts(grid, (2, 5, 50))] == [2, 5, 36]
