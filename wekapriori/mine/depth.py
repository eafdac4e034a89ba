"""Closed and maximal itemsets, depth first, without the frequent itemsets that lie between them.

A node is an itemset, its cover, and a run of *entries*: the items that are still frequent with it.
Those that were branched on before come first, and then its *tail*, by rising count. Each item of
the tail makes a child. An entry with the child's own count joins the child if it is later, and
rules the child out if it is earlier. So each closed itemset is met exactly once (Uno et al., LCM).

With the baskets abc, abc, bd and d: b's rows all have nothing else, so b is closed. Those of a all
have b and c, which join it. Those of c all have a, which is earlier, so c is ruled out.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress, threads
from wekapriori.base.arrays import (
    Array,
    count_type,
    index_type,
    order_by,
    positions_in,
    ranges,
    run_slices,
    slices_by_weight,
)
from wekapriori.base.store import FlatStore, in_order
from wekapriori.mine.count.bitmaps import count_bits, count_both
from wekapriori.mine.count.projected import widths
from wekapriori.mine.count.rows import LocalRows

_PAIRS_PER_BLOCK, _WORDS_PER_BLOCK = 2**18, 2**21
_FEWEST_TASKS = 24
_BYTES_PER_PAIR = 96

Found = tuple[Array, Array]  # itemsets in the flat form, and their counts


class _Nodes(NamedTuple):
    members: Array
    starts: Array  # of each node's entries, and lastly their number
    n_earlier: Array
    item: Array  # by entry: its row in the bitmaps, or at the root its position in the order
    together: Array  # by entry: its count with the node

    def part(self, nodes: slice) -> "_Nodes":
        starts = self.starts[nodes.start : nodes.stop + 1]
        entries = slice(starts[0], starts[-1])
        by_entry = (self.item[entries], self.together[entries])
        return _Nodes(self.members[nodes], starts - starts[0], self.n_earlier[nodes], *by_entry)

    @property
    def n_tail(self) -> Array:
        return np.diff(self.starts) - self.n_earlier

    @property
    def n_pairs(self) -> Array:
        return self.n_tail * (self.n_earlier + (self.n_tail + 1) // 2)


class _Block(NamedTuple):
    """Nodes whose bitmaps have one width. Each spans just the rows of its node's first item."""

    nodes: _Nodes
    covers: Array
    bitmaps: Array
    names: Array  # each bitmap's item


def condensed(
    rows: LocalRows, min_count: int, is_maximal: bool, without: Array | None, max_length: int | None
) -> FlatStore:
    """The closed, or else the maximal, itemsets with up to `max_length` items."""
    search, found, size, widest = _Search(rows, min_count, is_maximal, max_length), [], 0, 0
    with budget.scope():
        reserved = budget.Reservation("itemsets", min_support="a higher support", max_length="")
        search.reserve = lambda more: reserved.resize(
            max(reserved.n_bytes, (size + more) * (24 + 6 * widest))
        )
        for members, counts in search.run(without):
            found.append((members, counts))
            size, widest = size + len(counts), max(widest, members.shape[1])
            search.reserve(0)
            progress.report(f"{size:,} itemsets")
        store = _store(rows, found, size, widest)
    budget.Reservation("itemsets", store.nbytes)
    return store


class _Search:
    def __init__(
        self, rows: LocalRows, min_count: int, is_maximal: bool, max_length: int | None
    ) -> None:
        self.rows, self.min_count, self.is_maximal = rows, min_count, is_maximal
        self.max_length = max_length or len(rows.items)
        self.reserve: Callable[[int], None] = lambda more: None  # for so many further itemsets

    def run(self, without: Array | None) -> Iterator[Found]:
        counts = self.rows.item_counts.astype(count_type(self.rows.n_rows))
        counts[[] if without is None else without] = 0
        frequent = (counts >= self.min_count).nonzero()[0]
        order = frequent.take(counts.take(frequent).argsort(kind="stable"))
        if not (n_items := len(order)):
            return
        counter, counts = self.rows.counter(order), counts.take(order)
        reserved = budget.Reservation("pairs", min_support="a higher support", ignore="")
        pairs = [(np.zeros(0, int), np.zeros(0, int))]
        for block in counter.pairs(self.min_count, slice(0, n_items)):
            reserved.grow(len(block[0]) * _BYTES_PER_PAIR)
            pairs.append(block)
        keys, together = map(np.concatenate, zip(*pairs))
        names = order.astype(index_type(len(self.rows.items)))
        root = _Nodes(
            names[None, :0], np.array([0, n_items]), np.zeros(1, int), np.arange(n_items), counts
        )
        found: list[Found] = []
        firsts, first = self._children(root, names, *np.divmod(keys, n_items), together, found)
        yield from found

        def projected(part: slice, width: int) -> _Block:
            nodes = firsts.part(part)
            owner = first[part].repeat(np.diff(nodes.starts))
            by_key = (owner * n_items + nodes.item).argsort()
            second = nodes.item.take(by_key)
            bitmaps = counter.project(owner, second, width, also_earlier=True)
            nodes = nodes._replace(item=positions_in(by_key, len(by_key))[:-1])
            covers = np.full((len(nodes.members), width), 2**64 - 1, np.uint64)
            return _Block(nodes, covers, bitmaps, names.take(second))

        width = widths(counts).take(first)
        weights = firsts.n_pairs + np.diff(firsts.starts) * width // 8
        tasks: list[Callable[[], _Block]] = [
            partial(projected, part, int(width[run.start]))
            for run in (run_slices(width) if len(first) else ())
            for part in slices_by_weight(weights, _PAIRS_PER_BLOCK, run)
        ]
        while 0 < len(tasks) < _FEWEST_TASKS:  # too few to share out evenly
            stepped = list(threads.in_parallel(lambda task: self._step(task()), tasks))
            yield from (piece for found, _ in stepped for piece in found)
            tasks = [partial(_Block, *block) for _, blocks in stepped for block in blocks]
        for found in threads.in_parallel(self._descend, tasks):
            yield from found

    def _descend(self, task: Callable[[], _Block]) -> list[Found]:
        found: list[Found] = []
        stack, size = [task()], 0
        while stack:
            threads.checkpoint()
            piece, blocks = self._step(stack.pop())
            found, stack, size = found + piece, stack + blocks, size + sum(len(c) for _, c in piece)
            self.reserve(size)
        return found

    def _step(self, block: _Block) -> tuple[list[Found], list[_Block]]:
        """Count each item of a tail with the entries before it, and make the children."""
        nodes, covers, bitmaps, names = block
        found: list[Found] = []
        n_tail = self._look_ahead(block, found) if self.is_maximal else nodes.n_tail
        node, tail = ranges(nodes.starts[:-1] + nodes.n_earlier, n_tail)
        starts = nodes.starts.take(node)
        covers = covers.take(node, axis=0) & bitmaps.take(nodes.item.take(tail), axis=0)
        frequent, size = [(tail[:0],) * 3], 0
        for part in slices_by_weight(tail - starts, _PAIRS_PER_BLOCK):
            child, earlier = ranges(starts[part], (tail - starts)[part])
            together = count_both(covers[part], child, bitmaps, nodes.item.take(earlier))
            at = (together >= self.min_count).nonzero()[0]
            frequent.append((earlier.take(at), tail[part].take(child.take(at)), together.take(at)))
            self.reserve((size := size + len(at)) * (size > _PAIRS_PER_BLOCK))
        pairs = map(np.concatenate, zip(*frequent))
        children, entry = self._children(nodes, names, *pairs, found, tail)  # type: ignore[call-arg,arg-type]
        covers = covers.take(tail.searchsorted(entry), axis=0)
        weights = children.n_pairs + children.n_tail * (
            covers.shape[1] * _PAIRS_PER_BLOCK // _WORDS_PER_BLOCK
        )
        parts = slices_by_weight(weights, _PAIRS_PER_BLOCK)
        return found, [_Block(children.part(part), covers[part], bitmaps, names) for part in parts]

    def _look_ahead(self, block: _Block, found: list[Found]) -> Array:
        """If a node is frequent with its whole tail, nothing else below it can be maximal, and that
        only if no earlier entry extends it. Returns the lengths of the tails that are left."""
        nodes, covers, bitmaps, names = block
        n_tail, tail_start = nodes.n_tail, nodes.starts[:-1] + nodes.n_earlier
        whole, alive = covers.copy(), np.arange(len(covers))
        counts, slot = np.zeros(len(covers), int), 0
        while len(alive):
            piece = whole[alive] & bitmaps.take(
                nodes.item.take(tail_start.take(alive) + slot), axis=0
            )
            whole[alive], counts[alive], slot = piece, count_bits(piece), slot + 1
            alive = alive[(counts.take(alive) >= self.min_count) & (n_tail.take(alive) > slot)]
        is_frequent = counts >= self.min_count
        at = is_frequent.nonzero()[0]
        node, earlier = ranges(nodes.starts.take(at), nodes.n_earlier.take(at))
        extends = count_both(whole[at], node, bitmaps, nodes.item.take(earlier)) >= self.min_count
        at = at[np.bincount(node[extends], minlength=len(at)) == 0]
        node, entry = ranges(tail_start.take(at), n_tail.take(at))
        members = _extended(nodes.members[at], node, names.take(nodes.item.take(entry)))
        self._add(found, members, counts.take(at))
        return n_tail * ~is_frequent

    def _children(
        self,
        nodes: _Nodes,
        names: Array,
        earlier: Array,
        later: Array,
        together: Array,
        found: list[Found],
        tail: Array | None = None,
    ) -> tuple[_Nodes, Array]:
        """From the frequent pairs of entries: the children with a tail, and each one's entry."""
        n_entries = len(nodes.item)
        is_child = np.zeros(n_entries, bool)
        is_child[slice(None) if tail is None else tail] = True
        is_child[later[together == nodes.together.take(later)]] = False
        entry = is_child.nonzero()[0]
        child_of = positions_in(entry, n_entries)

        at = is_child.take(earlier).nonzero()[0]
        owner, other, count = child_of.take(earlier.take(at)), later.take(at), together.take(at)
        joins = count == nodes.together.take(entry).take(owner)
        parents = nodes.starts.searchsorted(entry, "right") - 1
        members = np.column_stack(
            [nodes.members.take(parents, axis=0), names.take(nodes.item.take(entry))]
        )
        joining = joins.nonzero()[0]
        joining = joining.take(owner.take(joining).argsort(kind="stable"))
        members = _extended(
            members, owner.take(joining), names.take(nodes.item.take(other.take(joining)))
        )

        in_tail = (~joins).nonzero()[0]
        n_tail = np.bincount(owner.take(in_tail), minlength=len(entry))
        n_earlier = np.bincount(later, minlength=n_entries).take(entry)
        done = ((n_tail == 0) & (n_earlier == 0)).nonzero()[0] if self.is_maximal else slice(None)
        self._add(found, members[done], nodes.together.take(entry[done]))

        goes_on = n_tail > 0
        if members.shape[1] >= self.max_length:
            goes_on &= (members >= 0).sum(axis=1) < self.max_length
            in_tail = in_tail[goes_on.take(owner.take(in_tail))]
        kept = goes_on.nonzero()[0]
        is_child[entry[~goes_on]] = False
        before = is_child.take(later).nonzero()[0]
        owners = np.concatenate([child_of.take(later.take(before)), owner.take(in_tail)])
        counts = np.concatenate([np.zeros(len(before), count.dtype), count.take(in_tail)])
        items = nodes.item.take(np.concatenate([earlier.take(before), other.take(in_tail)]))
        _, counts, items = _sorted_together(owners, counts, items)
        starts = np.append(0, (n_tail + n_earlier).take(kept).cumsum())
        return _Nodes(members[kept], starts, n_earlier.take(kept), items, counts), entry.take(kept)

    def _add(self, found: list[Found], members: Array, counts: Array) -> None:
        members = in_order(members).astype(members.dtype)
        if members.shape[1] > self.max_length:
            is_short = members[:, self.max_length] < 0
            members, counts = members[is_short], counts[is_short]
        found.append((members[:, : (members >= 0).any(axis=0).sum()], counts))


def _extended(members: Array, row: Array, items: Array) -> Array:
    """The flat itemsets with further items for these rising rows. Gaps of -1 may lie anywhere.

    >>> _extended(np.array([[1], [2]]), np.array([0, 0, 1]), np.array([7, 8, 9])).tolist()
    [[1, 7, 8], [2, 9, -1]]
    """
    if not len(row):
        return members
    slot = np.arange(len(row)) - row.searchsorted(row)
    added = np.full((len(members), slot.max() + 1), -1, members.dtype)
    added[row, slot] = items
    members = in_order(np.hstack([members, added])).astype(members.dtype)
    return members[:, : (members >= 0).any(axis=0).sum()]


def _sorted_together(first: Array, second: Array, third: Array) -> tuple[Array, Array, Array]:
    """Sorting packed words is several times faster than finding their order."""
    low, middle = (int(piece.max(initial=0)).bit_length() for piece in (third, second))
    if int(first.max(initial=0)).bit_length() + middle + low > 63:
        order = order_by([first, second, third])
        return first.take(order), second.take(order), third.take(order)
    words = (first.astype(np.int64) << middle | second) << low | third
    words.sort()
    return words >> middle + low, words >> low & 2**middle - 1, words & 2**low - 1


def _store(rows: LocalRows, found: list[Found], size: int, widest: int) -> FlatStore:
    """Shorter itemsets come first."""
    members, start = np.full((size, widest), -1, index_type(len(rows.items))), 0
    lengths = [(piece >= 0).sum(axis=1, dtype=index_type(widest)) for piece, _ in found]
    order = np.concatenate([np.zeros(0, np.int8), *lengths]).argsort(kind="stable")
    place = positions_in(order, size)
    for piece, _ in found:
        members[place[start : (start := start + len(piece))], : piece.shape[1]] = piece
    counts = np.concatenate([np.zeros(0, np.int32), *(piece for _, piece in found)])
    return FlatStore(rows.items, rows.n_rows, members, counts.take(order))
