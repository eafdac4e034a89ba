"""Rows and counters that add up the counts of their partitions."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property

import numpy as np
from distributed import Client, get_client

from wekapriori.base.arrays import Array, factorize, slices_by_weight
from wekapriori.base.errors import InputError
from wekapriori.base.items import Items
from wekapriori.cluster.reading import read_partitions
from wekapriori.cluster.tasks import Task, each, gathered, reduced
from wekapriori.discretize import Binning
from wekapriori.mine.count.bitmaps import Tree, TreeLevel
from wekapriori.mine.count.rows import Counter, LocalRows, PairCounter
from wekapriori.read import Source
from wekapriori.read.request import Request

_PAIRS_PER_ROUND = 2**22


def cluster_rows(source: Source, request: Request, binning: Binning) -> "ClusterRows":
    if binning.method != "width":
        raise InputError(
            f"`discretize='{binning.method}'` needs all rows in one place, so it cannot be exact "
            "on a cluster; use width, or bin the data beforehand"
        )
    try:
        client = get_client()
    except ValueError:
        raise InputError("Dask data needs a client; make a dask.distributed.Client first") from None
    return ClusterRows(client, *read_partitions(client, source, request, binning))


class ClusterRows:
    def __init__(self, client: Client, items: Items, parts: list[Task]) -> None:
        self.items, self._client, self._parts = items, client, parts
        self._counter: tuple[Array, list[Task]] | None = None

    @property
    def n_rows(self) -> int:
        return int(self._totals[0])

    @property
    def item_counts(self) -> Array:
        return self._totals[1:]

    def given(self, items: Sequence[int]) -> "ClusterRows":
        if not items:
            return self
        return ClusterRows(self._client, self.items, each(self._client, _given, self._parts, items))

    def counter(self, items: Array) -> PairCounter:
        """Each partition's own counter, kept for as long as the descent asks for the same items."""
        if self._counter is None or not np.array_equal(self._counter[0], items):
            self._counter = items, each(self._client, _counter, self._parts, items)
        return _ClusterCounter(self._client, self._counter[1], len(items))

    def unindexed(self) -> "ClusterRows":
        rows = copy(self)
        rows._counter = None
        return rows

    def summed(self, count: Callable[[LocalRows], Array]) -> Array:
        return _summed(self._client, each(self._client, _applied, self._parts, count))

    @cached_property
    def _totals(self) -> Array:
        return self.summed(_totals)


class _ClusterCounter:
    def __init__(self, client: Client, counters: list[Task], n_items: int) -> None:
        self._client, self._counters, self._n_items = client, counters, n_items

    def count(self, tree: Tree) -> Array:
        narrow = [TreeLevel(*(array.astype(np.int32) for array in step)) for step in tree]
        return _summed(self._client, each(self._client, _count, self._counters, narrow))

    def prepared(self, pairs: Array, n_candidates: float) -> Counter:
        counters = each(self._client, _prepared, self._counters, pairs, n_candidates)
        return _ClusterCounter(self._client, counters, self._n_items)

    def pairs(self, min_count: int, firsts: slice) -> Iterator[tuple[Array, Array]]:
        """Only the sum says whether a pair is frequent, so the partitions report all that occur."""
        for block in slices_by_weight(np.arange(self._n_items)[::-1], _PAIRS_PER_ROUND, firsts):
            of_partitions = each(self._client, _pairs, self._counters, block)
            total = reduced(self._client, _sum_by_key, of_partitions)
            yield gathered(each(self._client, _at_least, [total], min_count))[0]


def _summed(client: Client, parts: list[Task]) -> Array:
    return gathered([reduced(client, _sum, parts)])[0]


# What runs on the workers


def _applied(rows: LocalRows, count: Callable[[LocalRows], Array]) -> Array:
    return rows.summed(count)


def _given(rows: LocalRows, items: Sequence[int]) -> LocalRows:
    return rows.unindexed().given(items)


def _counter(rows: LocalRows, items: Array) -> PairCounter:
    return rows.unindexed().counter(items)


def _totals(rows: LocalRows) -> Array:
    return np.append(rows.n_rows, rows.item_counts)


def _prepared(counter: PairCounter, pairs: Array, n_candidates: float) -> Counter:
    return counter.prepared(pairs, n_candidates)


def _count(counter: Counter, tree: Tree) -> Array:
    return counter.count(tree)


def _pairs(counter: PairCounter, firsts: slice) -> tuple[Array, Array]:
    return _sum_by_key(list(counter.pairs(1, firsts)))


def _at_least(pairs: tuple[Array, Array], min_count: int) -> tuple[Array, Array]:
    keys, counts = pairs
    return keys[counts >= min_count], counts[counts >= min_count]


def _sum(parts: list[Array]) -> Array:
    return np.stack(parts).sum(axis=0, dtype=np.result_type(np.int64, *parts))


def _sum_by_key(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    nothing = (np.zeros(0, np.int64), np.zeros(0, np.int64))
    keys, counts = map(np.concatenate, zip(nothing, *parts))
    keys, position = factorize(keys)
    totals = np.zeros(len(keys), np.int64)
    np.add.at(totals, position, counts)
    return keys, totals
