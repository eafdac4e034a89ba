"""Which items a log's catalogue keeps apart: relatives in any itemset, and groups across a rule."""

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.items import Items
from wekapriori.mine.count.bitmaps import from_occurrences, n_words


class Relations:
    def __init__(self, items: Items) -> None:
        number, self._size = {id: n for n, id in enumerate(items.column_names)}, len(items) + 1
        relatives, groups = items.catalogue.relatives, items.catalogue.groups
        pairs = [(number[a], number[b]) for a, b in relatives if {a, b} <= number.keys()]
        first, second = np.array(pairs, np.int64).reshape(-1, 2).T
        keys = np.append(first * self._size + second, second * self._size + first)
        self._keys = distinct(np.append(keys, self._size**2))  # so that every search ends on a key

        code: dict[str, int] = {}
        pairs = [(number[id], code.setdefault(g, len(code))) for id, g in groups if id in number]
        budget.Reservation("groups of `across`", 8 * self._size * n_words(len(code)))
        item, group = np.array(pairs, np.int64).reshape(-1, 2).T
        self._groups = from_occurrences(item, group, self._size, n_words(max(len(code), 1)))

    def are_relatives(self, first: Array, second: Array) -> Array:
        """Whether two items stand together on some line. The padding, -1, is nobody's relative."""
        keys = first.astype(np.int64) * self._size + second
        return self._keys.take(self._keys.searchsorted(keys)) == keys

    def allow(self, premises: Array, consequences: Array) -> Array:
        """For rules as padded rows of items, whether the sides share no group and no relatives."""
        of_premise, of_consequence = (
            np.bitwise_or.reduce(self._groups.take(side.T, axis=0))
            for side in (premises, consequences)
        )
        are_related = self.are_relatives(premises[:, :, None], consequences[:, None, :])
        return ~((of_premise & of_consequence).any(axis=1) | are_related.any(axis=(1, 2)))
