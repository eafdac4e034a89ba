"""Counting on short bitmaps, which span only the rows of an itemset's first and rarest item."""

from collections.abc import Callable
from typing import Self

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, run_slices
from wekapriori.mine.count.bitmaps import Tree, TreeLevel, count_tree

# From some pairs' first items, their second items and a width in words, to their bitmaps.
Project = Callable[[Array, Array, int], Array]


def widths(item_counts: Array) -> Array:
    """The width of each first item's bitmaps. Neighbours share one, to within a factor of two.

    >>> widths(np.array([10, 100, 300, 400, 5000])).tolist()
    [2, 2, 7, 7, 79]
    """
    needed = np.maximum.accumulate(np.maximum(-(-item_counts // 64), 1))
    shared = needed.copy()
    for run in run_slices(np.frexp(needed // 4)[1]):
        shared[run] = needed[run.stop - 1]
    return shared


class ProjectedCounter:
    """Holds a bitmap for each frequent pair AB, with a bit for each row of A that says if it has B.

    The rows of ABC are then the bits that AB and AC share.
    """

    def __init__(self, pairs: Array, item_counts: Array, project: Project) -> None:
        first, second = np.divmod(pairs, len(item_counts))
        width = widths(item_counts).take(first)
        self.nbytes = 8 * int(width.sum())
        budget.Reservation("index of the rows", 2 * self.nbytes, min_support="a higher support")
        self._groups = [
            (run, project(first[run], second[run], int(width[run.start])))
            for run in (run_slices(width) if len(pairs) else ())
        ]

    def prepared(self, pairs: Array, n_candidates: float) -> Self:
        return self

    def count(self, tree: Tree) -> Array:
        steps, counts = [TreeLevel(step.prefix, step.pair) for step in tree[1:]], []
        for pairs, bitmaps in self._groups:
            nodes = slice(*steps[0].item.searchsorted([pairs.start, pairs.stop]))
            if nodes.start < nodes.stop:
                branch = [TreeLevel(steps[0].prefix[nodes], steps[0].item[nodes] - pairs.start)]
                for prefix, pair, _ in steps[1:]:
                    parents, nodes = nodes, slice(*prefix.searchsorted([nodes.start, nodes.stop]))
                    step = TreeLevel(prefix[nodes] - parents.start, pair[nodes] - pairs.start)
                    branch.append(step)
                counts.append(count_tree(bitmaps, branch))
        return np.concatenate(counts)
