"""All, closed or maximal itemsets of a lattice."""

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.catalog import Catalog
from wekapriori.base.options import Kind
from wekapriori.mine.lattice import Lattice, LatticeCatalog


def of_kind(lattice: Lattice, kind: Kind, max_length: int | None) -> tuple[Catalog, Array]:
    flags = [np.ones(level.size, bool) for level in lattice.levels]
    for subsets, level, flag in zip(lattice.levels, lattice.levels[1:], flags):
        for link in level.links if kind != "all" else ():
            is_absorbed = subsets.counts[0].take(link) == level.counts[0]
            flag[link[is_absorbed] if kind == "closed" else link] = False
    is_kept = np.concatenate(flags[: max_length and max_length + 1])
    return LatticeCatalog(lattice), is_kept[1:].nonzero()[0].astype(np.int32) + 1
