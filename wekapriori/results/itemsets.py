"""A collection of itemsets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, index_type, slices
from wekapriori.mine.catalog import Catalog
from wekapriori.results.collection import Collection
from wekapriori.write.sheet import Sheet

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, slots=True)
class Itemset:
    items: tuple[str, ...]
    count: int
    support: float


class Itemsets(Collection[Itemset]):
    """Itemsets with their counts. Index it by position, slice or boolean mask."""

    _NOUN = "itemset"

    def __init__(self, catalog: Catalog, ids: Array, limits: tuple[int, int] | None = None) -> None:
        self.catalog, self.ids = catalog, ids
        self.limits = limits or job.current()[:2]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def count(self) -> Array:
        return self.catalog.counts.take(self.ids).astype(np.int64)

    @property
    def support(self) -> Array:
        return self.count / self.catalog.lattice.n_rows

    @property
    def length(self) -> Array:
        """The number of items in each."""
        return self.catalog.lengths(self.ids)

    def contains(self, name: object) -> Array:
        """A mask of the itemsets that have this item, or any item of this column."""
        return self.contains_any(self.catalog.items.find(name))

    def contains_any(self, items: Array) -> Array:
        """Like `contains`, for item numbers."""
        found: Array = self.catalog.lattice.has_any(items).take(self.ids)
        return found | bool(np.isin(self.catalog.base, items).any())

    def masked(self) -> Array:
        """Weka's form: a row per itemset and a slot per attribute, with a label number or -1."""
        items = self.catalog.items
        n_slots = len(items.column_names)
        dtype = np.dtype(index_type(int(np.diff(items.starts).max(initial=0))))
        self._check_room("masks", len(self) * n_slots * dtype.itemsize)
        masks = np.full((len(self), n_slots), -1, dtype)
        for block in slices(len(self), 2**14):
            members = self.catalog.members(self.ids[block])
            row, slot = (members < len(items)).nonzero()
            item = members[row, slot]
            column = items.column.take(item)
            masks[block][row, column] = item - items.starts.take(column)
        return masks

    def sort(self, by: str | None = None, *, descending: bool = True) -> "Itemsets":
        """A copy sorted by count or support; ties, or all, by length and then by items."""
        return self._sorted([by] if by else [], descending)

    def to_pandas(self) -> "pandas.DataFrame":
        """A frame with mlxtend's columns `support` and `itemsets`, and `count`."""
        frame = self._frame(["itemsets"], {"support": self.support, "count": self.count})
        return frame[["support", "itemsets", "count"]]

    def sheet(self) -> Sheet:
        numbers: dict[str, Callable[[slice], Array]] = {
            "count": lambda at: self[at].count,
            "support": lambda at: self[at].support,
        }
        return Sheet(len(self), {"items": (self.catalog, self.ids)}, numbers)

    def names(self) -> list[tuple[str, ...]]:
        """Each itemset's items."""
        return self.catalog.listed(self.ids, tuple)

    def _take(self, positions: Array | slice) -> "Itemsets":
        return Itemsets(self.catalog, self.ids[positions], self.limits)

    def _members(self) -> Iterator[Itemset]:
        return map(Itemset, self.names(), self.count.tolist(), self.support.tolist())

    def _tie_keys(self) -> list[Array]:
        return [self.catalog.ranks(self.ids)]
