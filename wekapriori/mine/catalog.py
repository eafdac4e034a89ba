"""What an itemset's id stands for: its items and its count."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekapriori.arrays import Array, factorize, order_by, positions_in, run_slices
from wekapriori.data import Items
from wekapriori.mine.lattice import Lattice


class Catalog(NamedTuple):
    lattice: Lattice
    counts: Array  # by id
    base: tuple[int, ...] = ()  # items that every itemset has besides those in the lattice

    @classmethod
    def of(cls, lattice: Lattice) -> "Catalog":
        return cls(lattice, lattice.counts[0])

    @property
    def items(self) -> Items:
        return self.lattice.items

    def lengths(self, ids: Array) -> Array:
        return self.lattice.lengths(ids).astype(np.int32) + len(self.base)

    def members(self, ids: Array) -> Array:
        """One row for each itemset: its items in Weka's order, padded with the number of items."""
        members = self.lattice.members(ids)
        if self.base:
            members = np.sort(np.hstack([members, np.tile(self.base, (len(ids), 1))]), axis=1)
        return members

    def ranks(self, ids: Array, *, as_binary: bool = False) -> Array:
        """Each itemset's place among these, by length and then by its items in Weka's order.

        `as_binary` reads an itemset as a binary number instead, whose lowest bit is the first item.
        """
        unique, position = factorize(ids)
        members = self.members(unique)
        if as_binary:
            descending = np.sort((members + 1) % (len(self.items) + 1), axis=1)[:, ::-1]
            keys = [np.zeros(len(unique), np.int8), *descending.T]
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
        lengths = self.lengths(unique)
        name_of = np.fromiter(names, object, len(names))
        objects = np.empty(len(unique), object)
        for run in run_slices(lengths):
            for start in range(run.start, run.stop, 2**14):
                block = slice(start, min(start + 2**14, run.stop))
                slots = name_of.take(self.members(unique[block]).T).tolist()
                objects[block] = np.fromiter(map(make, zip(*slots)), object, block.stop - start)
        return objects, position
