"""Ward's clustering from the clusters' centres.

It gives scipy's clusters, but keeps no distances and takes a resample's repeats as one. Fitting styles and
their stability to 4,000 events takes 3 s of CPU with it and 21 s with scipy's, in about the same memory.
"""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from followlab.tracks.kernels import kernel


def ward_cuts(points: np.ndarray, counts: Iterable[int]) -> list[np.ndarray]:
    """For each count, every point's cluster, from 0, when the tree is cut into at most that many."""
    centres, place, sizes = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    leaves = len(centres)
    joined, costs = _merge_all(centres.T.copy(), sizes.astype(float))
    joined = joined[np.argsort(costs, kind="stable")]
    cuts = (joined[: max(0, leaves - count)].T for count in counts)
    graphs = (coo_array((np.ones(len(a)), (a, b)), (leaves, leaves)) for a, b in cuts)
    return [connected_components(graph, directed=False)[1][place] for graph in graphs]


@kernel
def _merge_all(centres: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest-neighbour chain. Each merge gives a leaf of either side, and its cost.

    The clusters that are left stay in the first columns of `centres`; `leaf` names a member of each.
    """
    count, depth = len(sizes), 0
    leaf, chain, cost = np.arange(count), np.empty(count, np.int64), np.empty(count)
    joined, costs = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    for left in range(count, 1, -1):
        if depth == 0:
            chain[0], depth = 0, 1
        while True:
            tip = chain[depth - 1]
            for other in range(left):
                cost[other] = 0.0
            for axis in range(len(centres)):
                here = centres[axis, tip]
                for other in range(left):
                    cost[other] += (centres[axis, other] - here) ** 2
            size = sizes[tip]
            for other in range(left):
                cost[other] *= size * sizes[other] / (size + sizes[other])
            cost[tip] = np.inf
            # In a tie the chain's previous link wins, or the chain could go round for ever.
            previous = nearest = chain[max(depth - 2, 0)]
            least = cost[nearest]
            for other in range(left):
                if cost[other] < least:
                    nearest, least = other, cost[other]
            if nearest == previous:
                break
            chain[depth], depth = nearest, depth + 1
        depth, last = depth - 2, left - 1
        joined[last - 1, 0], joined[last - 1, 1], costs[last - 1] = leaf[tip], leaf[nearest], least
        kept, freed = min(tip, nearest), max(tip, nearest)
        share = sizes[freed] / (sizes[kept] + sizes[freed])
        for axis in range(len(centres)):
            centres[axis, kept] += share * (centres[axis, freed] - centres[axis, kept])
            centres[axis, freed] = centres[axis, last]
        sizes[kept] += sizes[freed]
        sizes[freed], leaf[freed] = sizes[last], leaf[last]
        for link in range(depth):
            if chain[link] == last:
                chain[link] = freed
    return joined, costs
