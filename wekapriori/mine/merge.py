"""Apriori's first step: make candidates of k + 1 items from the frequent itemsets of k."""

import numpy as np

from wekapriori.base.arrays import Array, pairs_within_runs
from wekapriori.mine.lattice import Level


def merge_prefixes(level: Level, part: slice | None = None) -> Array:
    """Merge each itemset of a level, or of a part of it, with each later one of the same prefix.

    A candidate is a column of links to its subsets in the level. So far those are its parents:
    the later one, which lacks its last item but one, and the earlier, which lacks its last.
    This is the example of Agrawal and Srikant (1994):

    >>> from wekapriori.mine.lattice import levels_under, spelt
    >>> levels, _ = levels_under(np.array([[1, 2, 3], [1, 2, 4], [1, 3, 4], [1, 3, 5], [2, 3, 4]]))
    >>> spelt(levels, merge_prefixes(levels[3]))
    ['1234', '1345']
    """
    earlier, later = pairs_within_runs(level.n_later, part or slice(0, level.size))
    return np.array([later, earlier])
