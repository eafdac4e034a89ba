"""A collection of itemsets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from wekapriori.base import job
from wekapriori.base.arrays import Array, distinct, index_type, slices
from wekapriori.base.data import Data
from wekapriori.base.errors import InputError, announce, shown
from wekapriori.base.items import Items
from wekapriori.base.keywords import method_takes
from wekapriori.base.names import Names
from wekapriori.base.store import FlatStore, ItemsetStore, in_order
from wekapriori.discretize import Binning, binned
from wekapriori.discretize.conform import conform, unknown_labels
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import BinMethod, InputOptions, ReadOptions
from wekapriori.read import Source, load_for_job, load_like
from wekapriori.read.request import Request, listed
from wekapriori.results.collection import SMALL, Collection
from wekapriori.write.listing import Listing, provenance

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

    def __init__(self, store: ItemsetStore, ids: Array, limits: job.Limits | None = None) -> None:
        self._store, self._ids = store, ids
        self._limits = limits or job.limits()

    @classmethod
    def from_masks(
        cls, table: Source, masks: ArrayLike, *, discretize: BinMethod = "width", bins: int = 10
    ) -> "Itemsets":
        """Itemsets in Weka's form, counted on a table: the inverse of `masked`.

        A mask has a slot for each attribute, with a label's number or with -1 for any.
        """
        with job.running():
            InputOptions(discretize=discretize, bins=bins)  # checks them
            data = load_for_job(table, Request(keeps_zeros=True))
            rows = local_rows(binned(data, Binning(discretize, bins)))
            items, slots = rows.items, _checked_masks(masks, rows.items)
            members = in_order(np.where(slots < 0, -1, slots + items.starts[:-1]))
            members = members[:, : (slots >= 0).sum(axis=1).max(initial=0)]
            return cls(*FlatStore.of(items, rows.n_rows, members, rows.count(members)))

    @property
    def _items(self) -> Items:
        return self._store.items

    @property
    def n_rows(self) -> int:
        return self._store.n_rows

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def count(self) -> Array:
        return self._store.counts.take(self._ids).astype(np.int64)

    @property
    def support(self) -> Array:
        return self.count / self.n_rows

    @property
    def length(self) -> Array:
        """The number of items in each."""
        return self._store.lengths(self._ids)

    def contains(self, name: object) -> Array:
        """A mask of the itemsets that have this item, or any item of this column."""
        return self._contains_any(self._store.items.find(name))

    def _contains_any(self, items: Array) -> Array:
        """Like `contains`, for item numbers."""
        return self._store.has_any(items).take(self._ids)

    def _members(self) -> Array:
        """A row of item numbers for each itemset, padded with -1."""
        return self._store.members(self._ids)

    def _joined(self, between_items: str) -> tuple[Array, Array]:
        """The distinct itemsets as text, and each member's position among them."""
        return self._store.build(self._ids, self._items.names, between_items.join)

    def _counted_on(self, rows: LocalRows) -> "Itemsets":
        flat, ids = self._store.only(self._ids)
        flat.n_rows, flat.counts = rows.n_rows, rows.count(flat.members(np.arange(len(flat))))
        return Itemsets(flat, ids, self._limits)

    def masked(self) -> Array:
        """Weka's form: a row per itemset and a slot per attribute, with a label number or -1."""
        items = self._store.items
        n_slots = len(items.column_names)
        dtype = np.dtype(index_type(int(np.diff(items.starts).max(initial=0))))
        self._check_room("masks", len(self) * n_slots * dtype.itemsize)
        masks = np.full((len(self), n_slots), -1, dtype)
        for block in slices(len(self), 2**14):
            members = self._store.members(self._ids[block])
            row, slot = (members >= 0).nonzero()
            item = members[row, slot]
            column = items.column.take(item)
            masks[block][row, column] = item - items.starts.take(column)
        return masks

    @method_takes(ReadOptions)
    def matches(self, data: Source, options: ReadOptions) -> Array:
        """A boolean array, rows by itemsets: where each holds."""
        with job.running(*self._limits):
            rows = rows_for([self], read_for([self], data, options, every_row=True))
            self._check_room("matches", rows.n_rows * len(self))
            holds = np.empty((len(self), rows.n_rows), bool)
            for part in slices(len(self), 2**18):
                for block, covers in rows.covers(self._view(part)._members()):
                    holds[part][block] = unpack(covers, rows.n_rows)
        return holds.T

    def _used_columns(self) -> set[int]:
        return self._items.columns_of(self._store.members(distinct(self._ids)))

    def sort(self, by: Names = None, *, descending: bool | Sequence[bool] = True) -> "Itemsets":
        """A copy sorted by count or support; ties, or all, by length and then by items."""
        return self._sorted(listed(by), descending)

    def to_pandas(self, flat: bool = False) -> "pandas.DataFrame":
        """A frame with mlxtend's columns `support` and `itemsets`, and `count`.

        A `flat` one has the columns of the CSV export, with text in place of frozensets.
        """
        if flat:
            return self._flat_frame()
        frame = self._frame(["itemsets"], {"support": self.support, "count": self.count})
        return frame[list(dict.fromkeys(["support", "itemsets", "count", *frame]))]

    def _listing(self) -> Listing:
        numbers: dict[str, Callable[[slice], Array]] = {
            "count": lambda at: self._view(at).count,
            "support": lambda at: self._view(at).support,
        }
        sets = {"items": (self._store, self._ids)}
        return Listing(len(self), sets, numbers, provenance(self._items.schema))

    def _names(self) -> list[tuple[str, ...]]:
        """Each itemset's items."""
        return self._store.listed(self._ids, tuple)

    def _view(self, positions: Array | slice) -> "Itemsets":
        return Itemsets(self._store, self._ids[positions], self._limits)

    def _compacted(self, up_to: float = SMALL) -> "Itemsets":
        if len(self) > up_to:
            return self
        if 2 * len(self) >= len(self._store):
            return Itemsets(self._store, self._ids.copy(), self._limits)
        return Itemsets(*self._store.only(self._ids), self._limits)

    def _objects(self) -> Iterator[Itemset]:
        return map(Itemset, self._names(), self.count.tolist(), self.support.tolist())

    def _tie_keys(self) -> list[Array]:
        return [self._store.ranks(self._ids)]


def read_for(
    sides: Sequence[Itemsets], source: Source, options: ReadOptions, every_row: bool = False
) -> Data:
    """New data, with just the columns that these itemsets speak of."""
    items = sides[0]._items
    used = {items.column_names[at] for side in sides for at in side._used_columns()}
    data = load_like(source, items, {*used, *items.schema.needs_values}, options, every_row)
    announce(unknown_labels(data, items, used))
    return data


def rows_for(sides: Sequence[Itemsets], data: Data, also: Iterable[int] = ()) -> LocalRows:
    """Other data in these itemsets' items. It needs only the columns that they speak of."""
    items, needed = sides[0]._items, set(also).union(*(side._used_columns() for side in sides))
    return local_rows(conform(data, items, needed), items)


def _checked_masks(masks: ArrayLike, items: Items) -> Array:
    n_labels = np.diff(items.starts)
    slots = np.array(masks, object)
    slots = slots.reshape(0, len(n_labels)) if slots.shape == (0,) else slots
    are_whole = all(hasattr(slot, "__index__") for slot in slots.flat)
    if slots.shape[1:] != n_labels.shape or not are_whole:
        raise InputError(
            f"`masks` must be rows of {len(n_labels)} whole numbers, one for each column"
        )
    if len(wrong := np.argwhere((slots < -1) | (slots >= n_labels))):
        row, column = wrong[0]
        raise InputError(
            f"mask {row} has {slots[row, column]} for {shown(items.column_names[column])}, "
            f"but must have -1 or a label's number up to {n_labels[column] - 1}"
        )
    return slots.astype(np.int32)
