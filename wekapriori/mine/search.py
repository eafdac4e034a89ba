"""Apriori's level-wise search: merge prefixes, prune by subsets, count what is left."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wekapriori import job
from wekapriori.arrays import (
    Array,
    count_type,
    distinct,
    is_run_start,
    later_in_run,
    pairs_within_runs,
    slices_by_weight,
)
from wekapriori.mine.bitmaps import Step, Tree
from wekapriori.mine.lattice import Lattice, Level, MergeIndex
from wekapriori.mine.rows import Counter, PairCounter, Rows

_CANDIDATES_PER_BLOCK = 2**16
_MAX_ITEMSETS = 2**31 - 1  # ids are 32 bits wide


class TooManyItemsetsError(Exception):
    """A search passed the number of itemsets that its caller allowed."""


def mine(
    rows: Rows,
    min_count: int,
    *,
    targets: Sequence[Rows] = (),
    without: Array | None = None,
    max_length: int | None = None,
    max_candidates: int | None = None,
) -> Lattice:
    """All itemsets that `min_count` rows hold, made of any items but those in `without`.

    `targets` are parts of the rows, such as those of each class. With them an itemset is large if
    `min_count` rows of some one target hold it, and it gets a joint count for each.

    `max_candidates` is for callers that choose their own limits, and choose again when refused.
    """
    with job.scope():
        search = _Search(rows, targets, min_count, without, max_length or _MAX_ITEMSETS)
        job.report(f"level 1: {search.levels[1].size:,} itemsets")
        while search.levels[-1].size > 1 and len(search.levels) <= search.max_length:
            if not search.add_level(max_candidates or math.inf):
                break
    job.Hold("itemsets", search.held.n_bytes)
    return replace(search.start, levels=tuple(search.levels))


class _Search:
    def __init__(
        self,
        rows: Rows,
        targets: Sequence[Rows],
        min_count: int,
        without: Array | None,
        max_length: int,
    ) -> None:
        kinds = [rows, *targets]
        self.min_count, self.max_length = min_count, max_length
        self.deciding = range(1, len(kinds)) or range(1)  # the kinds of count that make one large
        self.dtype = count_type(rows.n_rows)

        counts = np.array([kind.item_counts for kind in kinds], self.dtype)
        counts[counts < min_count] = 0
        if without is not None:
            counts[:, without] = 0
        best = counts[self.deciding.start :].max(axis=0)
        large = best.nonzero()[0]
        order = large.take(best.take(large).argsort(kind="stable"))  # rare first: fewer candidates

        totals = np.array([kind.n_rows for kind in kinds], self.dtype)
        self.start = Lattice.of_items(rows.items, order, totals, counts.take(order, axis=1))
        self.levels = list(self.start.levels)
        self.kinds, self.held = kinds, job.Hold("itemsets")
        self.counters: dict[int, Counter] = {}
        self.pair_keys = order[:0]
        # Whether a count of the last level equals that of one of the itemset's own subsets.
        self.is_implied = self.levels[1].counts == totals[:, None]

    @cached_property
    def pair_counters(self) -> list[PairCounter]:
        return [kind.counter(self.start.order) for kind in self.kinds]

    def add_level(self, max_candidates: float) -> bool:
        """Mine the next level, and say whether it holds anything."""
        last = self.levels[-1]
        later = later_in_run(last.prefix)
        self._check_room(0, 0, self._certain_bytes(later))
        if last.links.shape[0] == 1:
            blocks = self._pairs(max_candidates)
        elif later.sum() > max_candidates:
            raise TooManyItemsetsError
        elif not later.any():
            return False
        else:
            for kind, is_implied in enumerate(self.is_implied):
                self._prepare(kind, later.sum() * (1 - is_implied.mean()) ** 2)
            index = MergeIndex(self.levels[-2], last)
            parts = slices_by_weight(later, _CANDIDATES_PER_BLOCK)
            blocks = job.in_parallel(lambda part: self._extend(index, later, part), parts)

        found, flags, size, n_bytes = [], [], 0, 0
        for level, is_implied in blocks:
            found.append(level)
            flags.append(is_implied)
            size, n_bytes = size + level.size, n_bytes + level.nbytes
            self._check_room(size, n_bytes)
            job.report(f"level {len(self.levels)}: {size:,} itemsets")
        if size:
            self.levels.append(Level(*(np.concatenate(part, axis=-1) for part in zip(*found))))
            self.is_implied = np.concatenate(flags, axis=-1)
            self._check_room(0, 0)
        return size > 0

    def _pairs(self, most: float) -> Iterator[tuple[Level, Array]]:
        """The second level, which the counters find whole."""
        n_items = self.levels[1].size
        large_by_kind = []
        for kind in self.deciding:
            blocks, size = [(np.zeros(0, np.int64), np.zeros(0, np.int64))], 0
            for block in self.pair_counters[kind].pairs(self.min_count, slice(0, n_items)):
                blocks.append(block)
                size += len(block[0])
                if size > most:
                    raise TooManyItemsetsError
                self._check_room(size, 48 * size)
            large_by_kind.append([np.concatenate(part) for part in zip(*blocks)])

        keys = distinct(np.concatenate([large for large, _ in large_by_kind]))
        self.pair_keys = keys
        if 0 not in self.deciding:
            self._prepare(0, len(keys))
        first, second = np.divmod(keys, n_items)
        links = np.array([second, first], np.int32)
        counts = np.zeros((len(self.kinds), len(keys)), self.dtype)
        for kind, (large, large_counts) in zip(self.deciding, large_by_kind):
            counts[kind, keys.searchsorted(large)] = large_counts
        yield self._finish(links, counts, counts == self.levels[1].counts[:, links].min(axis=1))

    def _prepare(self, kind: int, n_candidates: float) -> None:
        counter = self.counters.get(kind) or self.pair_counters[kind]
        self.counters[kind] = counter.prepared(self.pair_keys, n_candidates)

    def _extend(self, index: MergeIndex, later: Array, part: slice) -> tuple[Level, Array]:
        """The large merges of one part of the last level.

        Merging ABC and ABD gives ABCD. Its other subsets, BCD and ACD, are the merges of BC with
        BD and of AC with AD: of the two parents' own subsets, link by link.
        """
        subsets = self.levels[-1].links[:-1]
        a, b = pairs_within_runs(later, part)
        links = np.empty((len(subsets) + 2, len(a)), np.int32)
        for j, subset in enumerate(subsets):
            links[j] = index.find(subset.take(a), subset.take(b))
        links[-2], links[-1] = b, a
        links = _columns(links, links.min(axis=0) >= 0)

        counts = np.zeros((len(self.kinds), links.shape[1]), self.dtype)
        is_implied = np.zeros(counts.shape, bool)
        for kind in self.deciding:
            counts[kind], is_implied[kind] = self._count(kind, links)
        is_large = counts.max(axis=0) > 0
        return self._finish(*(_columns(array, is_large) for array in (links, counts, is_implied)))

    def _finish(self, links: Array, counts: Array, is_implied: Array) -> tuple[Level, Array]:
        """Large itemsets as a level. With targets, only these need a count of their own."""
        if 0 not in self.deciding:
            counts[0], is_implied[0] = self._count(0, links)
        return Level(links, self.levels[-1].item.take(links[-2]), counts), is_implied

    def _count(self, kind: int, links: Array) -> tuple[Array, Array]:
        """One kind of count of some candidates (0 if it is small), and whether it is implied.

        A candidate with an implied subset has the least count of its subsets, and so needs no
        counting (Bastide et al., PASCAL, 2000).
        """
        subsets = links.astype(np.intp)
        least = self.levels[-1].counts[kind].take(subsets).min(axis=0)
        is_known = self.is_implied[kind].take(subsets).any(axis=0)
        unknown = (~is_known & (least > 0)).nonzero()[0]
        counts = least.copy()
        if len(unknown):
            counted = self.counters[kind].count(self._tree(*subsets[-2:].take(unknown, axis=1)))
            counts[unknown] = np.where(counted >= self.min_count, counted, 0)
        return counts, counts == least

    def _tree(self, b: Array, a: Array) -> Tree:
        """The merges of `a` and `b`, with just the prefixes that lead to them."""
        tree, item = [], self.levels[-1].item.take(b)
        for level in reversed(self.levels[1:]):
            is_new = is_run_start(a)
            tree.append(Step(is_new.cumsum() - 1, item))
            nodes = a.take(is_new.nonzero()[0])
            a, item = level.prefix.take(nodes), level.item.take(nodes)
        return [Step(a, item), *reversed(tree)]

    def _certain_bytes(self, later: Array) -> float:
        """A lower bound on the size of the levels to come, so that a hopeless job stops early.

        Each sibling loses some of its prefix's rows. If a few siblings together lose so little that
        the prefix stays large, then the prefix is large with every subset of them.
        """
        before, last = self.levels[-2:]
        if later.sum() < _CANDIDATES_PER_BLOCK:
            return 0
        most = 0.0
        for kind in self.deciding:
            prefix_count = before.counts[kind].take(last.prefix)
            loss = prefix_count - last.counts[kind]
            lost = loss.cumsum(dtype=np.int64)
            lost_from_here = lost.take(np.arange(last.size) + later) - lost + loss
            stays_large = prefix_count - lost_from_here >= self.min_count
            free = np.minimum(later[stays_large], min(self.max_length - len(self.levels) + 1, 62))
            most = max(most, float((np.exp2(free) - 1).sum()))
        return most * last.nbytes / last.size

    def _check_room(self, new_size: int, new_bytes: int, certain_bytes: float = 0) -> None:
        """Claim the levels so far, with room to join the new one's blocks and index the last."""
        size = sum(level.size for level in self.levels[1:]) + new_size
        n_bytes = sum(level.nbytes for level in self.levels) + 16 * size + 2 * new_bytes
        n_bytes += 48 * self.levels[-1].size
        needed = n_bytes + certain_bytes if size <= _MAX_ITEMSETS else math.inf
        if not job.has_room(needed - self.held.n_bytes):
            best = self.levels[-1].counts[self.deciding.start :].max(axis=0)
            count = max(int(np.quantile(best, 0.99)), 2 * self.min_count)
            support = math.ceil(1000 * min(count / self.start.n_rows, 1)) / 1000
            is_universal = best.min() == self.start.n_rows  # no support would leave one out
            raise job.refusal(
                "itemsets",
                f"stopped at level {len(self.levels)} with {size:,} itemsets",
                min_support=None if is_universal else f"a support of {support:g}",
                max_length=f"--max-length {len(self.levels) - 1}" if len(self.levels) > 2 else None,
                ignore="--ignore for the items that most rows hold",
            )
        self.held.resize(n_bytes)


def _columns(array: Array, keep: Array) -> Array:
    return array if keep.all() else array.take(keep.nonzero()[0], axis=1)
