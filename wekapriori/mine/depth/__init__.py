"""The compiled depth-first search, for long jobs. Importing this package imports Numba.

`search` works in slices. What a slice leaves undone becomes further tasks, so that the threads
share the work, and the budget, progress and Ctrl-C have their turn in between.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple, get_args

import numpy as np

from wekapriori.base import progress, threads
from wekapriori.base.arrays import Array, positions_in, slices_by_weight
from wekapriori.base.data import Baskets
from wekapriori.base.job import running
from wekapriori.mine.count.rows import reserve_index
from wekapriori.mine.depth.levels import count_by_length, levels_of, link
from wekapriori.mine.depth.projection import Index, index_of
from wekapriori.mine.depth.search import DONE, ENTRY, FOUND, NEEDS_ROOM, NODE, Job, Space, search
from wekapriori.mine.lattice import Level
from wekapriori.options import Kind

_WORK_PER_SLICE, _FOUND_PER_SLICE = 2**26, 2**18
_FIRST_ROOM = 2**17  # in words and in entries
_BYTES_PER_OCCURRENCE = 16


class _Task(NamedTuple):
    """The arguments of `search`. Tasks in the order of their paths are in preorder."""

    path: tuple[int, ...]
    floor: int
    stop: int
    room: int


def depth_first(
    baskets: Baskets,
    order: Array,
    singles: list[Level],
    min_count: int,
    kind: Kind,
    max_length: int | None,
    watch: Callable[[Array], None],
) -> list[Level]:
    """The levels, with prefixes as their only links. `watch` is told their sizes as they grow."""
    counts, pieces = singles[1].counts[0], []
    job = Job(get_args(Kind).index(kind), min_count, max_length or len(order), _WORK_PER_SLICE)
    reserved = reserve_index(_BYTES_PER_OCCURRENCE * len(baskets.items))
    ranks = positions_in(order, len(baskets.names)).take(baskets.items)
    index, n_bytes = index_of(baskets.starts, ranks, counts, kind != "all"), reserved.n_bytes
    del ranks
    parts = slices_by_weight(counts, -(-int(counts.sum()) // (3 * threads.allowed())))
    tasks = [_Task((part.start,), 0, part.stop, _FIRST_ROOM) for part in parts]
    sizes, n_levels = np.zeros(len(order) + 1, np.int64), 0
    while tasks:
        rooms = sorted(task.room for task in tasks if task.room > _FIRST_ROOM)
        reserved.resize(n_bytes + 8 * sum(rooms[-threads.allowed() :]))
        results, tasks = zip(tasks, threads.at_once(partial(_run, index, job), tasks)), []
        for task, (tree, own_sizes, rest) in results:
            pieces.append((task.path, tree, own_sizes))
            tasks += rest
            sizes[: len(own_sizes)] += own_sizes
            n_levels = max(n_levels, len(own_sizes))
            watch(sizes[:n_levels])
    pieces.sort(key=lambda piece: piece[0])
    return levels_of([piece[1:] for piece in pieces], singles[0])


def _run(index: Index, job: Job, task: _Task) -> tuple[Array, Array, list[_Task]]:
    """One slice: its tree, the size of that at each length, and the tasks that are left."""
    n_items = len(index.starts) - 1
    space = Space(
        nodes=np.zeros(max(task.room >> 10, len(task.path)) + 1, NODE),
        entries=np.empty(task.room, ENTRY),
        words=np.empty(task.room, np.uint64),
        itemset=np.empty(n_items, np.int32),
        tally=np.zeros(n_items, np.int32),
        companions=np.empty(n_items + 1, np.int32),
        found=np.empty(_FOUND_PER_SLICE + n_items, FOUND),
    )
    path = np.array(task.path, np.int64)
    ending, depth, n_found = search(index, job, space, path, task.floor, task.stop)
    tree, sizes = space.found[:n_found], np.zeros(n_items + 1, np.int64)
    count_by_length(tree, sizes)
    if 2 * n_found <= _FOUND_PER_SLICE:  # a copy lets the large buffer go
        tree = tree.view(np.int32).copy().view(FOUND)
    sizes = sizes[: sizes.nonzero()[0].max(initial=0) + 1].copy()
    task = task._replace(room=2 * task.room) if ending == NEEDS_ROOM else task
    return tree, sizes, [] if ending == DONE else list(_rest(task, space.nodes[: depth + 1]))


def _rest(task: _Task, nodes: Array) -> Iterator[_Task]:
    """What is left when a search stops at these nodes, as up to three tasks.

    The highest node with entries left has the most work. Those entries are halved, and what lies
    below its present one is the third task.
    """
    path, ends = (nodes["next"] - 1).tolist(), nodes["end"].tolist()
    path[-1] += 1
    if tuple(path) <= task.path:  # it made no headway
        yield task
        return
    ends[task.floor], last = task.stop, len(path) - 1
    depth = next((d for d in range(task.floor, last) if path[d] + 1 < ends[d]), last)
    if depth < last:
        yield _Task(tuple(path), depth + 1, ends[depth + 1], task.room)
    start = path[depth] + (depth < last)
    middle = (start + ends[depth] + 1) // 2
    for begin, end in ((start, middle), (middle, ends[depth])):
        if begin < end:
            yield _Task((*path[:depth], begin), depth, end, task.room)


@cache
def load() -> None:
    """Take the kernels from Numba's cache or compile them, by a tiny job on this thread."""
    from numba.core import event

    class Notice(event.Listener):
        def on_start(self, _: object) -> None:
            progress.report("compiling the search, which takes some seconds and is done only once")

        def on_end(self, _: object) -> None: ...

    one = np.ones((1, 2), np.int32)
    baskets = Baskets(("a", "b"), np.array([0, 2]), np.arange(2))
    order, start = np.arange(2), Level.of_items(one[:, 0], one)
    with event.install_listener("numba:compile", Notice()), running(2**40, n_threads=1):
        _, singles, pairs = depth_first(baskets, order, start, 1, "all", None, lambda _: None)
        link(singles, pairs, 1)
