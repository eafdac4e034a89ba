"""How many rules a search could have returned: the family that significance is corrected for.

It is every pair of a frequent premise and a frequent consequence within the limits on length. That
depends on how common each side is, and not on how well the two go together.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets
from wekapriori.base.errors import MemoryBudgetError
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.levels import mine

_MOST_MEMORY = 2**29  # for counting exactly
_MOST_RULES = 10**300  # still a float


class Family:
    """A number of rules that may take a search of its own, and so is worked out on first use."""

    def __init__(self, size: int | Callable[[], int]) -> None:
        self._size = size

    @cached_property
    def size(self) -> int:
        if callable(self._size):
            self._size = self._size()  # lets go of the rows
        return min(self._size, _MOST_RULES)

    def times(self, factor: int) -> "Family":
        return Family((lambda: self.size * factor) if callable(self._size) else self._size * factor)

    def __reduce__(self) -> tuple[type["Family"], tuple[int]]:
        return Family, (self.size,)


def n_rules(premises: Sequence[int], consequences: Sequence[int], max_length: float) -> int:
    """The pairs of a premise and a consequence, given how many there are of each length from 0.

    >>> n_rules(premises=[0, 5, 3], consequences=[0, 5, 3], max_length=3)  # 5*5 + 5*3 + 3*5
    55
    """
    return sum(
        n_premises * n_consequences
        for k, n_premises in enumerate(premises)
        for j, n_consequences in enumerate(consequences)
        if k + j <= max_length
    )


def frequent_by_length(
    rows: Rows, min_count: int, without: Array, max_length: int | None
) -> list[int]:
    """How many frequent itemsets there are of each length from 0 or, if very many, at most."""
    try:
        with budget.scope(min(budget.limit(), _MOST_MEMORY)):
            lattice = mine(rows.unindexed(), min_count, without=without, max_length=max_length)
        return [level.size for level in lattice.levels]
    except MemoryBudgetError:
        frequent = np.setdiff1d((rows.item_counts >= min_count).nonzero()[0], without)
        widest = len(set(rows.items.column[frequent].tolist()))
        if isinstance(rows, LocalRows) and isinstance(rows.data, Baskets):
            widest = min(widest, int(rows.data.sizes().max()))
        # A row holds only so many itemsets of k items, and a frequent one takes min_count rows.
        return [
            min(math.comb(len(frequent), k), rows.n_rows * math.comb(widest, k) // min_count)
            for k in range(min(widest, max_length or widest, 1000) + 1)
        ]
