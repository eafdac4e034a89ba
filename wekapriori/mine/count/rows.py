"""Rows and counters, as the search sees them, and the choice among the counters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Protocol

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct, index_type, positions_in, slices, starts_of
from wekapriori.base.data import Baskets, Binned, Column, Nominal, Table
from wekapriori.base.items import Items
from wekapriori.mine.count.bitmaps import Tree, count_bits, from_occurrences, n_words, pack, unpack
from wekapriori.mine.count.dense import DenseCounter
from wekapriori.mine.count.sparse import SparseCounter

_WORDS_PER_OCCURRENCE_PAIR = 24  # what one pair of occurrences costs, in bitmap words
_BYTES_PER_OCCURRENCE = 64
_OCCURRENCES_PER_BLOCK = 2**22


class Counter(Protocol):
    """Counts itemsets of some chosen items, which it numbers from 0 in the order chosen."""

    def count(self, tree: Tree) -> Array:
        """The count of each itemset in the tree's last step."""

    def prepared(self, pairs: Array, n_candidates: float) -> "Counter":
        """The best counter for about so many itemsets, all of whose pairs are among these keys."""


class PairCounter(Protocol):
    """Starts a search. It finds the frequent pairs itself: in sparse data most never occur."""

    def pairs(self, min_count: int, firsts: slice) -> Iterable[tuple[Array, Array]]:
        """The frequent pairs whose first item is in `firsts`, as blocks of keys and counts.

        A key is first * number of items + second, and keys rise.
        """

    def prepared(self, pairs: Array, n_candidates: float) -> Counter: ...


class Rows(Protocol):
    """Nominal data, wherever it lives."""

    @property
    def items(self) -> Items: ...

    @property
    def n_rows(self) -> int: ...

    @property
    def item_counts(self) -> Array: ...

    def given(self, items: Sequence[int]) -> "Rows":
        """The rows that hold all these items."""

    def counter(self, items: Array) -> PairCounter: ...

    def unindexed(self) -> "Rows":
        """The same rows, without what a search has built on them."""

    def summed(self, count: "Callable[[LocalRows], Array]") -> Array:
        """The sum of what a function counts in each part of the rows."""


class LocalRows(ABC):
    """Nominal data in this process. `local_rows` makes the kind that suits the data."""

    data: Binned

    def __init__(self, data: Binned, items: Items) -> None:
        self.data, self.items, self.n_rows = data, items, len(data)
        self._bitmap_of: dict[int, Array] = {}  # kept, for the descent asks again at every cycle
        self._reserved = reserve_index()

    @cached_property
    def item_counts(self) -> Array:
        return self._count_items()

    @property
    def nbytes(self) -> int:
        return self.data.nbytes

    def unindexed(self) -> "LocalRows":
        """The same rows with bitmaps of their own, which go when it goes."""
        rows = copy(self)
        rows._bitmap_of, rows._reserved = {}, reserve_index()
        return rows

    def summed(self, count: "Callable[[LocalRows], Array]") -> Array:
        return count(self.unindexed())

    def take(self, rows: Array) -> "LocalRows":
        return type(self)(self.data.take(rows), self.items)

    def in_order_of(self, keys: Array) -> "LocalRows":
        return _BasketRows(self.as_baskets().take(keys.argsort(kind="stable")), self.items)

    def given(self, items: Sequence[int]) -> "LocalRows":
        return self.take(self.hold_all(items).nonzero()[0]) if items else self

    def hold_all(self, items: Sequence[int]) -> Array:
        """Whether each row holds all these items."""
        return unpack(np.bitwise_and.reduce(self.bitmaps(np.array(items, int))), self.n_rows)

    def counter(self, items: Array) -> DenseCounter | SparseCounter:
        """The counter that should be faster, judging by the cost of counting all pairs."""
        n_occurrences = int(self.item_counts.take(items).sum())
        on_bitmaps = len(items) ** 2 * n_words(self.n_rows)
        on_occurrences = n_occurrences * (n_occurrences / max(self.n_rows, 1) + 4)
        if on_bitmaps <= max(on_occurrences * _WORDS_PER_OCCURRENCE_PAIR, 2**20):
            return DenseCounter(self.bitmaps(items))
        reserve_index(n_occurrences * _BYTES_PER_OCCURRENCE)
        return SparseCounter(*self.occurrences(items), len(items))

    def bitmaps(self, items: Array) -> Array:
        """One bitmap for each of these distinct items."""
        width = n_words(self.n_rows)
        new = [item for item in items.tolist() if item not in self._bitmap_of]
        self._reserved.resize((len(self._bitmap_of) + len(new) + len(items)) * width * 8)
        if new:
            self._bitmap_of.update(zip(new, self._new_bitmaps(new)))
        listed = [self._bitmap_of[item] for item in items.tolist()]
        return np.array(listed, np.uint64).reshape(len(items), width)

    def everywhere(self) -> Array:
        """The bitmap of all rows."""
        return pack(np.ones(self.n_rows, bool))

    def covers(self, members: Array) -> Iterator[tuple[slice, Array]]:
        """The bitmap of each itemset, in blocks. `members` is padded with -1."""
        used = distinct(members[members >= 0])
        everywhere = self.everywhere()
        bitmaps = np.vstack([self.bitmaps(used), everywhere])  # the last is that of the padding
        position = positions_in(used, len(self.items))
        for block in slices(len(members), 2**16 // len(everywhere)):
            cover = np.tile(everywhere, (block.stop - block.start, 1))
            for slot in position.take(members[block]).T:
                cover &= bitmaps.take(slot, axis=0)
            yield block, cover

    def all_covers(self, members: Array) -> Array:
        """The bitmaps of a few itemsets, all at once."""
        blocks = (covers for _, covers in self.covers(members))
        return np.vstack([np.zeros((0, n_words(self.n_rows)), np.uint64), *blocks])

    def count(self, members: Array) -> Array:
        """How many rows hold each itemset."""
        counts = (count_bits(covers) for _, covers in self.covers(members))
        return np.concatenate([np.zeros(0, np.int64), *counts])

    def forget_bitmaps(self) -> None:
        self._bitmap_of = {}
        self._reserved.resize(0)

    @abstractmethod
    def occurrences(self, items: Array) -> tuple[Array, Array]:
        """The row of every occurrence of these items, and the item's position among them."""

    @abstractmethod
    def as_baskets(self) -> Baskets:
        """The rows as baskets, with the same item numbers."""

    @abstractmethod
    def _count_items(self) -> Array: ...

    @abstractmethod
    def _new_bitmaps(self, items: list[int]) -> Iterable[Array]: ...


class _BasketRows(LocalRows):
    data: Baskets

    def occurrences(self, items: Array) -> tuple[Array, Array]:
        which = positions_in(items, len(self.items)).take(self.data.items)
        hits = (which >= 0).nonzero()[0]
        return self.data.rows().take(hits), which.take(hits)

    def as_baskets(self) -> Baskets:
        return self.data

    def _count_items(self) -> Array:
        return np.bincount(self.data.items, minlength=len(self.items))

    def _new_bitmaps(self, items: list[int]) -> Array:
        width = n_words(self.n_rows)
        bitmaps = np.zeros((len(items), width), np.uint64)
        for words in slices(width, _OCCURRENCES_PER_BLOCK * width // (len(self.data.items) + 1)):
            part = self.take(np.arange(words.start * 64, min(words.stop * 64, self.n_rows)))
            rows, which = part.occurrences(np.array(items))
            bitmaps[:, words] = from_occurrences(which, rows, len(items), words.stop - words.start)
        return bitmaps


class _TableRows(LocalRows):
    data: Table[Nominal]

    def occurrences(self, items: Array) -> tuple[Array, Array]:
        position = positions_in(items, len(self.items))
        rows, which = [], []
        for number in distinct(self.items.column.take(items)).tolist():
            of_label = np.append(position.take(self.items.in_column(number)), np.int32(-1))
            found, labels = self.data.columns[number].cells_with(of_label >= 0, self.n_rows)
            rows.append(found)
            which.append(of_label.take(labels))
        return np.concatenate(rows), np.concatenate(which)

    def as_baskets(self) -> Baskets:
        if 4 * self.item_counts.sum() > self.n_rows * len(self.data.columns):  # no need to sort
            cells = np.empty((self.n_rows, len(self.data.columns)), index_type(len(self.items)))
            for at, column in enumerate(self.data.columns):
                item_of_label = np.append(self.items.in_column(at), -1).astype(cells.dtype)
                cells[:, at] = item_of_label.take(column.dense(self.n_rows))
            has_item = cells >= 0
            return Baskets(self.items.names, starts_of(has_item.sum(axis=1)), cells[has_item])
        row, item = self.occurrences(np.arange(len(self.items)))
        starts = starts_of(np.bincount(row, minlength=self.n_rows))
        return Baskets(self.items.names, starts, item.take(row.argsort(kind="stable")))

    def _count_items(self) -> Array:
        return np.concatenate([self._label_counts(column) for column in self.data.columns])

    def _label_counts(self, column: Column[Nominal]) -> Array:
        counts = np.zeros(len(column.attribute.labels) + 1, np.int64)  # slot 0: missing
        for block in slices(len(column.values), max(2**16, len(counts))):
            counts += np.bincount(column.values[block].astype(np.intp) + 1, minlength=len(counts))
        if len(column.values) < self.n_rows:
            counts[column.fill + 1] += self.n_rows - len(column.values)
        return counts[1:]

    def _new_bitmaps(self, items: list[int]) -> Iterator[Array]:
        for item in items:
            position = self.items.column[item]
            label = item - int(self.items.starts[position])
            yield pack(self.data.columns[position].dense(self.n_rows) == label)


def local_rows(data: Binned, items: Items | None = None) -> LocalRows:
    kind = _BasketRows if isinstance(data, Baskets) else _TableRows
    return kind(data, Items.of(data) if items is None else items)


def reserve_index(n_bytes: int = 0) -> budget.Reservation:
    remedies = {"min_support": "a higher support", "rows": "fewer rows"}
    return budget.Reservation("index of the rows", n_bytes, **remedies)
