"""The best of many rules always look better than they are. Cross-validation tells by how much."""

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.best.shortlist import Shortlist

USUAL_SHRINKAGE = 10.0


def shrunk_confidence(
    hits: Array, covered: Array, base_rate: Array, n_selectors: Array, shrinkage: float | Array
) -> Array:
    """The confidence to expect on new rows. It is an m-estimate: as though each selector had
    brought `shrinkage` more rows, which have hits at the base rate.

    >>> shrunk_confidence(np.array([9, 90]), np.array([10, 100]), np.array(0.3), np.array(2), 5)
    array([0.6       , 0.84545455])
    """
    prior_rows = shrinkage * n_selectors + 1e-9
    return (hits + prior_rows * base_rate) / (covered + prior_rows)


def fitted_shrinkage(
    hits: Array,
    covered: Array,
    unseen_hits: Array,
    unseen_covered: Array,
    base_rate: Array,
    n_selectors: Array,
) -> float:
    """The shrinkage with which the folds' rules, on the whole, predict their unseen hits."""
    if not unseen_covered.any():
        return USUAL_SHRINKAGE
    tried = np.geomspace(0.3, 3000, 200)[:, None]
    predicted = unseen_covered * shrunk_confidence(hits, covered, base_rate, n_selectors, tried)
    bias = ((predicted - unseen_hits) / np.sqrt(covered)).sum(axis=1)
    return float(tried[np.abs(bias).argmin(), 0])


def with_estimate(shortlist: Shortlist, n_selectors: Array, shrinkage: float) -> Shortlist:
    r, p, q, n = shortlist._counts()
    estimates = shrunk_confidence(r, p, q / n, n_selectors, shrinkage)
    return shortlist.with_columns(estimated_confidence=estimates)
