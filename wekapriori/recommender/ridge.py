"""For each item, a ridge regression on its nearest items, solved from the pairs' weights alone.

Unlike confidences, its coefficients can be added up: two items that go together share their points.
"""

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, Lookup, run_slices, slices
from wekapriori.recommender.pairs import PRIOR, Pairs

_CELLS_PER_BLOCK = 2**19
_PENALTY_BY_WEIGHT = 0.1


def regression_points(keys: Array, weights: Array, own_weights: Array, nearest: Pairs) -> Array:
    """For each of the `nearest`, the points that its second item gives its first.

    `keys` and `weights` are those of all pairs.
    """
    n_items, points = len(own_weights), np.zeros(len(nearest.first))
    lookup, weights = Lookup(keys, n_items**2), np.append(weights, np.float32(0))
    diagonal = own_weights * (1 + _PENALTY_BY_WEIGHT) + PRIOR

    def solve(places: Array) -> None:
        """`places` has a row for each of some items that have equally many neighbours."""
        places = np.take_along_axis(places, nearest.second[places].argsort(axis=1), axis=1)
        neighbours, size = nearest.second[places], places.shape[1]
        a, b = np.triu_indices(size, 1)
        matrix = np.empty((len(places), size, size))
        found = lookup.find(neighbours.take(a, axis=1) * n_items + neighbours.take(b, axis=1))
        matrix[:, a, b] = matrix[:, b, a] = weights.take(found)
        matrix[:, range(size), range(size)] = diagonal.take(neighbours)
        points[places] = np.linalg.solve(matrix, nearest.weight[places][..., None])[..., 0]

    sizes = np.bincount(nearest.first, minlength=n_items)
    starts, order, blocks = sizes.cumsum() - sizes, sizes.argsort(kind="stable"), list[Array]()
    for run in run_slices(sizes.take(order)):
        if size := int(sizes[order[run.start]]):
            places = starts.take(order[run])[:, None] + np.arange(size)
            blocks += [places[part] for part in slices(len(places), _CELLS_PER_BLOCK // size**2)]
    list(threads.reported("fitting", solve, blocks))
    return points
