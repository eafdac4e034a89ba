"""Apriori's last steps: count the candidates, and keep the large ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from wekapriori.base import budget
from wekapriori.base.arrays import Array, count_type, distinct, is_run_start
from wekapriori.mine.count.bitmaps import Step, Tree
from wekapriori.mine.count.rows import Counter, PairCounter, Rows
from wekapriori.mine.infer import infer_counts, share_to_count
from wekapriori.mine.lattice import Level

_ALL_ROWS = 0


class Census:
    """Keeps one *kind* of count for all rows, and one more for each target's rows.

    The `deciding` kinds make an itemset large: those of the targets if there are any. A count
    under the least is kept as 0.
    """

    def __init__(
        self, rows: Rows, targets: Sequence[Rows], min_count: int, without: Array | None
    ) -> None:
        self.min_count, self.n_rows, self._kinds = min_count, rows.n_rows, [rows, *targets]
        self.items, self._has_targets = rows.items, bool(targets)
        self.deciding = range(1, len(self._kinds)) if targets else range(_ALL_ROWS, 1)

        budget.Hold(
            "counts for each target", 14 * len(targets) * len(rows.items), target="fewer targets"
        )
        counts = np.empty((len(self._kinds), len(rows.items)), count_type(rows.n_rows))
        for own, kind in zip(counts, self._kinds):
            own[:] = kind.item_counts
        counts[counts < min_count] = 0
        if without is not None:
            counts[:, without] = 0
        best = self.best(counts)
        large = best.nonzero()[0]
        # Rare items first make far fewer candidates.
        self.order: Array = large.take(best.take(large).argsort(kind="stable"))
        self._item_counts = counts.take(self.order, axis=1)
        self._counters: dict[int, Counter] = {}
        self._pair_keys = self.order[:0]
        self._pair_of: list[Array] = []  # from the second level up; see `Step.pair`

    def best(self, counts: Array) -> Array:
        """Each itemset's highest deciding count."""
        return counts[self.deciding.start :].max(axis=0)

    def single_items(self) -> list[Level]:
        totals = np.array([kind.n_rows for kind in self._kinds], self._item_counts.dtype)
        return Level.of_items(totals, self._item_counts)

    def large_pairs(self, levels: list[Level], watch: Callable[[int], None]) -> Iterator[Level]:
        """The second level. `watch` is told how many pairs there are so far."""
        n_items, found = len(self.order), []
        for kind in self.deciding:
            blocks, size = [(np.zeros(0, np.int64), np.zeros(0, np.int64))], 0
            for block in self._pair_counters[kind].pairs(self.min_count, slice(0, n_items)):
                blocks.append(block)
                watch(size := size + len(block[0]))
            found.append([np.concatenate(part) for part in zip(*blocks)])

        keys = self._pair_keys = distinct(np.concatenate([own_keys for own_keys, _ in found]))
        budget.Hold(
            "counts for each target",
            20 * len(self.deciding) * len(keys) * self._has_targets,
            target="fewer targets",
        )
        counts = np.zeros((len(self._kinds), len(keys)), self._item_counts.dtype)
        for kind, (own_keys, own_counts) in zip(self.deciding, found):
            counts[kind, keys.searchsorted(own_keys)] = own_counts
        links = np.array(np.divmod(keys, n_items)[::-1], np.int32)
        is_implied = counts == self._item_counts[:, links].min(axis=1)
        if self._has_targets:
            self._choose_counter(_ALL_ROWS, len(keys))
        yield self.keep_large(levels, Level(links, links[0], counts, is_implied))

    def prepare(self, last: Level) -> None:
        """Choose the counters that suit the candidates which this level will give."""
        self._pair_of.append(self._pairs(*last.links[-2:]).astype(np.int32, copy=False))
        for kind, is_implied in enumerate(last.is_implied):
            self._choose_counter(kind, last.n_later.sum() * share_to_count(is_implied))

    def count(self, levels: list[Level], candidates: Array) -> Level:
        """The candidates with their deciding counts."""
        counts = np.zeros((len(self._kinds), candidates.shape[1]), self._item_counts.dtype)
        is_implied = np.zeros(counts.shape, bool)
        for kind in self.deciding:
            counts[kind], is_implied[kind] = self._count(kind, levels, candidates)
        return Level(candidates, levels[-1].item.take(candidates[-2]), counts, is_implied)

    def keep_large(self, levels: list[Level], counted: Level) -> Level:
        """With targets, only the large candidates are counted on all rows."""
        large = counted.where(self.best(counted.counts) > 0)
        if self._has_targets:
            own = self._count(_ALL_ROWS, levels, large.links)
            large.counts[_ALL_ROWS], large.is_implied[_ALL_ROWS] = own
        return large

    @cached_property
    def _pair_counters(self) -> list[PairCounter]:
        return [kind.counter(self.order) for kind in self._kinds]

    def _choose_counter(self, kind: int, n_candidates: float) -> None:
        counter = self._counters.get(kind) or self._pair_counters[kind]
        self._counters[kind] = counter.prepared(self._pair_keys, n_candidates)

    def _count(self, kind: int, levels: list[Level], candidates: Array) -> tuple[Array, Array]:
        """One kind of count of some candidates, and whether it is implied."""
        last, links = levels[-1], candidates.astype(np.intp)
        least, is_known = infer_counts(last.counts[kind], last.is_implied[kind], links)
        counts, unknown = least.copy(), (~is_known).nonzero()[0]
        if len(unknown):
            counted = self._counters[kind].count(
                self._tree(levels, *links[-2:].take(unknown, axis=1))
            )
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
            tree.append(Step(is_new.cumsum() - 1, item, pair))
            nodes = prefix.take(is_new.nonzero()[0])
            prefix, item, pair = (own.take(nodes) for own in (level.prefix, level.item, pair_of))
        return [Step(prefix, item), *reversed(tree)]
