"""Keep a search within its limits, and stop a hopeless one early."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.items import Items
from wekapriori.base.names import printable
from wekapriori.mine.lattice import Level
from wekapriori.mine.support import SupportCounter

_MAX_ITEMSETS = 2**31 - 1  # ids are 32 bits wide
_FEW_CANDIDATES = 2**16
_BYTES_PER_PAIR = 48
BYTES_PER_NODE = 32  # of the search's tree: as it is found, in its level, and in a result
_MOST_NAMED = 60


class TooManyItemsetsError(Exception):
    """A search passed the number of candidates that its caller allowed."""


def to_ignore(items: Items, order: Array, levels: Sequence[Level]) -> str | None:
    """Advice to ignore the items that every row holds, and those with just the rows of another, if
    there are any. Each of them doubles the itemsets, and says nothing."""
    counts = levels[1].counts[0]
    is_idle = counts == levels[0].counts[0, 0]
    if len(levels) > 2:
        later, earlier = levels[2].links
        are_copies = (levels[2].counts[0] == counts[later]) & (counts[later] == counts[earlier])
        is_idle[later[are_copies]] = True
    columns = distinct(items.column.take(order[is_idle]))
    if not len(columns):
        return None
    names = ",".join(items.column_names[column] for column in columns[:_MOST_NAMED].tolist())
    more = f" and {len(columns) - _MOST_NAMED:,} more" if len(columns) > _MOST_NAMED else ""
    return f"`ignore={printable(names)!r}`{more} (constant, or copies of others)"


class Forecast:
    """Watches the list of levels as it grows."""

    def __init__(
        self, levels: list[Level], support: SupportCounter, max_length: float, max_candidates: float
    ) -> None:
        self._levels, self._support = levels, support
        self._reserved = budget.Reservation("itemsets")
        self.max_length, self._max_candidates = max_length, max_candidates

    def check_next_level(self) -> None:
        self._reserve(0, 0, self._certain_bytes())
        if len(self._levels) > 2 and self._levels[-1].n_later.sum() > self._max_candidates:
            raise TooManyItemsetsError

    def check_pairs(self, n_pairs: int) -> None:
        if n_pairs > self._max_candidates:
            raise TooManyItemsetsError
        self._reserve(n_pairs, n_pairs * _BYTES_PER_PAIR)

    def watching(self, blocks: Iterable[Level]) -> Iterator[Level]:
        """The blocks of a new level, each only once there is room for it."""
        size = n_bytes = 0
        for block in blocks:
            size, n_bytes = size + block.size, n_bytes + block.nbytes
            self._reserve(size, n_bytes)
            progress.report(f"level {len(self._levels)}: {size:,} itemsets")
            yield block

    def of_tree(self, with_links: bool) -> Callable[[Array], None]:
        """What watches the depth-first search, which tells its number of itemsets of each
        length."""
        reserved = budget.Reservation("itemsets")

        def watch(sizes: Array) -> None:
            if sizes[2:].max(initial=0) > self._max_candidates:
                raise TooManyItemsetsError
            longest = min(len(sizes) - 1, 64)  # all its subsets are yet to come
            size = max(int(sizes.sum()), 2**longest - 1)
            n_links = int(sizes @ np.arange(len(sizes))) * with_links
            reserved.resize(size * BYTES_PER_NODE + 4 * n_links if size <= _MAX_ITEMSETS else 2**62)
            progress.report(f"{sizes.sum():,} itemsets")

        return watch

    def check_candidates(self) -> None:
        """After the depth-first search, refuse just what Apriori would have refused."""
        if self._max_candidates < math.inf:
            merged = (level for k, level in enumerate(self._levels) if 2 <= k < self.max_length)
            if any(level.n_later.sum() > self._max_candidates for level in merged):
                raise TooManyItemsetsError

    def n_bytes(self) -> int:
        """The levels so far, with what a result derives from them."""
        return sum(level.nbytes + 16 * level.size for level in self._levels)

    def _certain_bytes(self) -> float:
        """A lower bound on the size of the levels to come.

        Each last item costs its prefix some rows. If k last items of one prefix together cost so
        few that it stays frequent, then it is frequent with each of their 2 ** k subsets.
        """
        before, last = self._levels[-2:]
        if last.n_later.sum() < _FEW_CANDIDATES:
            return 0
        most, room = 0.0, min(self.max_length - len(self._levels) + 1, 62)
        for group in self._support.deciding:
            prefix_count = before.counts[group].take(last.prefix)
            loss = prefix_count - last.counts[group]
            lost = loss.cumsum(dtype=np.int64)
            lost_from_here = lost.take(np.arange(last.size) + last.n_later) - lost + loss
            stays_frequent = prefix_count - lost_from_here >= self._support.min_count
            n_free = np.minimum(last.n_later[stays_frequent], room)
            most = max(most, float((np.exp2(n_free) - 1).sum()))
        return most * last.nbytes / last.size

    def _reserve(self, new_size: int, new_bytes: int, certain_bytes: float = 0) -> None:
        """The levels so far, with room to join the new one's blocks and to hash the last."""
        last, length = self._levels[-1], len(self._levels)
        size = sum(level.size for level in self._levels[1:]) + new_size
        n_bytes = self.n_bytes() + 16 * new_size + 2 * new_bytes + 48 * last.size
        needed = n_bytes + certain_bytes if size <= _MAX_ITEMSETS else math.inf
        if budget.has_room(needed - self._reserved.n_bytes):
            return self._reserved.resize(n_bytes)
        best, n_rows = self._support.best(last.counts), self._support.n_rows
        count = max(int(np.quantile(best, 0.99)), 2 * self._support.min_count)
        support = math.ceil(1000 * min(count / n_rows, 1)) / 1000
        is_universal = best.min() == n_rows  # no support would leave one out
        raise budget.refusal(
            "itemsets",
            f"stopped at level {length} with {size:,} itemsets",
            min_support=None if is_universal else f"a support of {support:g}",
            max_length=f"`max_length={length - 1}`" if length > 2 else None,
            ignore=to_ignore(self._support.items, self._support.order, self._levels)
            or "`ignore` for the items that most rows hold",
        )
