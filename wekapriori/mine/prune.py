"""Apriori's second step: drop each candidate that has a subset which is not frequent."""

import numpy as np

from wekapriori.base.arrays import Array, Lookup
from wekapriori.mine.lattice import Level


class SubsetTable:
    """The hash table of a level: finds an itemset from its two parents, or -1 if it is rare.

    The merges of `a` come one after another among the candidates, so `offset[a] + b` numbers them
    all without a collision: the hash is perfect.
    """

    def __init__(self, parents: Level, level: Level) -> None:
        n_later, self.level = parents.n_later, level
        self._offset = n_later.cumsum() - n_later - np.arange(1, parents.size + 1)
        keys = self._offset.take(level.links[-1]) + level.links[-2]
        self._lookup = Lookup(keys, int(n_later.sum()))

    def find(self, a: Array, b: Array) -> Array:
        keys = self._offset.take(a)
        keys += b
        return self._lookup.find(keys)

    def subsets(self, candidates: Array) -> Array:
        """Links from merged candidates to all their subsets; -1 for one that is not frequent.

        ABC and ABD merged into ABCD. Its other subsets, BCD and ACD, are the merges of BC with BD
        and of AC with AD: of the two parents' own subsets, link by link.
        """
        later, earlier = candidates
        links = np.empty((len(self.level.links) + 1, len(later)), np.int32)
        for slot, without_it in enumerate(self.level.links[:-1]):
            links[slot] = self.find(without_it.take(earlier), without_it.take(later))
        links[-2:] = candidates
        return links


def prune_by_subsets(candidates: Array, table: SubsetTable) -> Array:
    """The candidates whose subsets are all frequent, each with its links to them.

    1345 goes, since 145 and 345 are not frequent:

    >>> from wekapriori.mine.lattice import levels_under, spelt
    >>> from wekapriori.mine.merge import merge_prefixes
    >>> levels, _ = levels_under(np.array([[1, 2, 3], [1, 2, 4], [1, 3, 4], [1, 3, 5], [2, 3, 4]]))
    >>> spelt(levels, prune_by_subsets(merge_prefixes(levels[3]), SubsetTable(*levels[2:])))
    ['1234']
    """
    links = table.subsets(candidates)
    survives = links.min(axis=0) >= 0
    return links if survives.all() else links.take(survives.nonzero()[0], axis=1)
