"""Distinct itemsets with their counts, each known by an *id*. Results are arrays of such ids.

A flat store has a row of item numbers for each itemset, padded with -1. The miner has a more
compact store for very many itemsets, and code that uses a store need not know which it has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from wekapriori.base.arrays import (
    Array,
    distinct_rows,
    factorize,
    index_type,
    order_by,
    positions_in,
    run_slices,
    slices,
)
from wekapriori.base.items import Items


class ItemsetStore(ABC):
    """Ids rise with the length of their itemsets."""

    items: Items
    n_rows: int
    counts: Array  # by id

    @abstractmethod
    def lengths(self, ids: Array) -> Array: ...

    @abstractmethod
    def members(self, ids: Array) -> Array:
        """One row for each itemset: its items in Weka's order, padded with -1."""

    @abstractmethod
    def has_any(self, items: Array) -> Array:
        """By id, whether the itemset has one of these items."""

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def longest(self) -> int:
        return int(self.lengths(np.arange(len(self))[-1:]).max(initial=0))

    def only(self, ids: Array) -> tuple["FlatStore", Array]:
        """A store of just these itemsets, and their ids in it."""
        unique, position = factorize(ids)
        flat = FlatStore(self.items, self.n_rows, self.members(unique), self.counts.take(unique))
        return flat, position.astype(np.int32)

    def ranks(self, ids: Array, *, as_binary: bool = False) -> Array:
        """Each itemset's place among these, by length and then by its items in Weka's order.

        `as_binary` reads an itemset as a binary number instead, whose lowest bit is the first item.
        """
        unique, position = factorize(ids)
        members = self.members(unique) + np.int32(1)
        if as_binary:
            keys = [np.zeros(len(unique), np.int8), *np.sort(members, axis=1)[:, ::-1].T]
        else:
            keys = [self.lengths(unique), *members.T]
        return positions_in(order_by(keys), len(unique)).take(position)

    def listed(self, ids: Array, make: Callable[[Iterable[str]], Any]) -> list[Any]:
        """For each id, what `make` makes of its items' names."""
        objects, position = self.build(ids, self.items.names, make)
        return objects.take(position).tolist()

    def build(
        self, ids: Array, names: Sequence[Any], make: Callable[[Iterable[Any]], object]
    ) -> tuple[Array, Array]:
        """One Python object for each distinct itemset, made from its items' `names`.

        Returns the objects, and for each id its object's position.
        """
        unique, position = factorize(ids)
        name_of = np.fromiter(names, object, len(names))
        objects = np.empty(len(unique), object)
        for run in run_slices(self.lengths(unique)):
            for block in slices(run.stop - run.start, 2**14):
                slots = name_of.take(self.members(unique[run][block]).T).tolist()
                size = block.stop - block.start
                itemsets = zip(*slots) if slots else [()] * size
                objects[run][block] = np.fromiter(map(make, itemsets), object, size)
        return objects, position


class FlatStore(ItemsetStore):
    def __init__(self, items: Items, n_rows: int, members: Array, counts: Array) -> None:
        """The rows of `members` are distinct, in order, and the shorter come first."""
        self.items, self.n_rows, self.counts = items, n_rows, counts
        self._members = members.astype(index_type(len(items)), copy=False)
        self._lengths = np.count_nonzero(members >= 0, axis=1).astype(np.int32)

    @classmethod
    def of(
        cls, items: Items, n_rows: int, members: Array, counts: Array
    ) -> tuple["FlatStore", Array]:
        """A store from rows in any order and with repeats, and each row's id."""
        members = in_order(members)
        rows, ids = distinct_rows(np.column_stack([(members >= 0).sum(axis=1), members]))
        count_of = np.zeros(len(rows), np.int64)
        count_of[ids] = counts
        return cls(items, n_rows, rows[:, 1:], count_of), ids

    def lengths(self, ids: Array) -> Array:
        return self._lengths.take(ids)

    def members(self, ids: Array) -> Array:
        return self._members.take(ids, axis=0)[:, : self.lengths(ids).max(initial=0)]

    def has_any(self, items: Array) -> Array:
        is_listed = positions_in(items, len(self.items)) >= 0
        return np.asarray(is_listed.take(self._members).any(axis=1))

    @property
    def nbytes(self) -> int:
        return self._members.nbytes + self._lengths.nbytes + self.counts.nbytes


def in_order(members: Array) -> Array:
    """Each row's items rising, with the padding last.

    >>> in_order(np.array([[4, -1, 2]])).tolist()
    [[2, 4, -1]]
    """
    ordered = members.astype(np.int32)
    ordered.view(np.uint32).sort(axis=1)  # without a sign, -1 is the greatest
    return ordered
