"""Apriori's last steps: count the candidates, and keep the frequent ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, count_type, distinct, is_run_start
from wekapriori.mine.count.bitmaps import Tree, TreeLevel
from wekapriori.mine.count.rows import Counter, PairCounter, Rows
from wekapriori.mine.lattice import Level
from wekapriori.mine.relations import Relations

_ALL_ROWS = 0


class SupportCounter:
    """Counts itemsets in groups of rows: group 0 is all rows, and each target's rows are one more.

    An itemset is frequent if it reaches the least count in one of the `deciding` groups, which are
    the targets' if there are any. A count under the least is kept as 0.
    """

    def __init__(
        self, rows: Rows, targets: Sequence[Rows], min_count: int, without: Array | None
    ) -> None:
        self.min_count, self.n_rows, self._groups = min_count, rows.n_rows, [rows, *targets]
        self.items, self._has_targets = rows.items, bool(targets)
        self.deciding = range(1, len(self._groups)) if targets else range(_ALL_ROWS, 1)

        _reserve_for_targets(14 * len(targets) * len(rows.items))
        counts = np.empty((len(self._groups), len(rows.items)), count_type(rows.n_rows))
        for row, group in zip(counts, self._groups):
            row[:] = group.item_counts
        counts[counts < min_count] = 0
        if without is not None:
            counts[:, without] = 0
        best = self.best(counts)
        frequent = best.nonzero()[0]
        # Rare items first make far fewer candidates.
        self.order: Array = frequent.take(best.take(frequent).argsort(kind="stable"))
        self._item_counts = counts.take(self.order, axis=1)
        self._counters: dict[int, Counter] = {}
        self._pair_keys = self.order[:0]
        self._pair_of: list[Array] = []  # from the second level up; see `TreeLevel.pair`

    def best(self, counts: Array) -> Array:
        """Each itemset's highest deciding count."""
        return counts[self.deciding.start :].max(axis=0)

    def single_items(self) -> list[Level]:
        totals = np.array([group.n_rows for group in self._groups], self._item_counts.dtype)
        return Level.of_items(totals, self._item_counts)

    def frequent_pairs(self, levels: list[Level], watch: Callable[[int], None]) -> Iterator[Level]:
        """The second level. `watch` is told how many pairs there are so far."""
        n_items, found = len(self.order), []
        for group in self.deciding:
            blocks, size = [(np.zeros(0, np.int64), np.zeros(0, np.int64))], 0
            for block in self._pair_counters[group].pairs(self.min_count, slice(0, n_items)):
                blocks.append(block)
                watch(size := size + len(block[0]))
            found.append([np.concatenate(part) for part in zip(*blocks)])

        if self.items.catalogue.relatives:  # without their pairs, no longer itemset holds them
            are_related = Relations(self.items).are_relatives
            for pairs in found:
                is_kept = ~are_related(*self.order.take(np.divmod(pairs[0], n_items)))
                pairs[:] = (array[is_kept] for array in pairs)
        keys = self._pair_keys = distinct(np.concatenate([group_keys for group_keys, _ in found]))
        _reserve_for_targets(20 * len(self.deciding) * len(keys) * self._has_targets)
        counts = np.zeros((len(self._groups), len(keys)), self._item_counts.dtype)
        for group, (group_keys, group_counts) in zip(self.deciding, found):
            counts[group, keys.searchsorted(group_keys)] = group_counts
        links = np.array(np.divmod(keys, n_items)[::-1], np.int32)
        is_implied = counts == self._item_counts[:, links].min(axis=1)
        if self._has_targets:
            self._choose_counter(_ALL_ROWS, len(keys))
        yield self.keep_frequent(levels, Level(links, links[0], counts, is_implied))

    def prepare(self, last: Level) -> None:
        """Choose the counters that suit the candidates which this level will give."""
        self._pair_of.append(self._pairs(*last.links[-2:]).astype(np.int32, copy=False))
        for group, is_implied in enumerate(last.is_implied):
            self._choose_counter(group, last.n_later.sum() * share_to_count(is_implied))

    def count(self, levels: list[Level], candidates: Array) -> Level:
        """The candidates with their deciding counts."""
        counts = np.zeros((len(self._groups), candidates.shape[1]), self._item_counts.dtype)
        is_implied = np.zeros(counts.shape, bool)
        for group in self.deciding:
            counts[group], is_implied[group] = self._count(group, levels, candidates)
        return Level(candidates, levels[-1].item.take(candidates[-2]), counts, is_implied)

    def keep_frequent(self, levels: list[Level], counted: Level) -> Level:
        """With targets, only the frequent candidates are counted on all rows."""
        frequent = counted.where(self.best(counted.counts) > 0)
        if self._has_targets:
            overall = self._count(_ALL_ROWS, levels, frequent.links)
            frequent.counts[_ALL_ROWS], frequent.is_implied[_ALL_ROWS] = overall
        return frequent

    @cached_property
    def _pair_counters(self) -> list[PairCounter]:
        return [group.counter(self.order) for group in self._groups]

    def _choose_counter(self, group: int, n_candidates: float) -> None:
        counter = self._counters.get(group) or self._pair_counters[group]
        self._counters[group] = counter.prepared(self._pair_keys, n_candidates)

    def _count(self, group: int, levels: list[Level], candidates: Array) -> tuple[Array, Array]:
        """Some candidates' counts in one group, and whether each is implied."""
        last, links = levels[-1], candidates.astype(np.intp)
        least, is_known = infer_counts(last.counts[group], last.is_implied[group], links)
        counts, unknown = least.copy(), (~is_known).nonzero()[0]
        if len(unknown):
            tree = self._tree(levels, *links[-2:].take(unknown, axis=1))
            counted = self._counters[group].count(tree)
            counts[unknown] = np.where(counted >= self.min_count, counted, 0)
        return counts, counts == least

    def _pairs(self, later: Array, earlier: Array) -> Array:
        """A merge has the first and the last item of its later parent."""
        if self._pair_of:
            return self._pair_of[-1].take(later)
        return self._pair_keys.searchsorted(earlier.astype(np.int64) * len(self.order) + later)

    def _tree(self, levels: list[Level], later: Array, earlier: Array) -> Tree:
        """The merges of these parents, with just the prefixes that lead to them."""
        tree, prefix, item = [], earlier, levels[-1].item.take(later)
        pair = self._pairs(later, earlier)
        for level, pair_of in zip(levels[:0:-1], [*self._pair_of[::-1], levels[1].item]):
            is_new = is_run_start(prefix)
            tree.append(TreeLevel(is_new.cumsum() - 1, item, pair))
            nodes = prefix.take(is_new.nonzero()[0])
            prefix, item, pair = (each.take(nodes) for each in (level.prefix, level.item, pair_of))
        return [TreeLevel(prefix, item), *reversed(tree)]


def _reserve_for_targets(n_bytes: int) -> None:
    budget.Reservation("counts for each target", n_bytes, target="fewer targets")


def infer_counts(counts: Array, is_implied: Array, links: Array) -> tuple[Array, Array]:
    """For each candidate, the least count of its subsets, and whether that is surely its count.

    This is the counting inference of PASCAL (Bastide et al., 2000). An itemset is *implied* if one
    of its subsets has the same count. If every row with A has B, then AB is implied, and so is
    ABC, which has just the rows of AC:

    >>> counts, is_implied = np.array([5, 3, 4]), np.array([True, False, False])  # AB, AC, BC
    >>> infer_counts(counts, is_implied, links=np.array([[2], [1], [0]]))
    (array([3]), array([ True]))
    """
    least = counts.take(links).min(axis=0)
    return least, is_implied.take(links).any(axis=0) | (least == 0)


def share_to_count(is_implied: Array) -> float:
    """About what share of the next level's candidates cannot be inferred."""
    return float(1 - np.mean(is_implied)) ** 2
