"""The depth-first search: Eclat (Zaki, 2000), with LCM's closures (Uno et al., 2004).

A *node* is an itemset, its *cover* (the bitmap of its rows), and its *entries*: the items that are
frequent with it. Each entry of its *tail* makes a child, whose own entries come from those after
it. With the baskets abc, abc, ab and bc, and a least count of 2:

    a: 3, tail b c   ->   ab: 3, tail c   ->   abc: 2
                          ac: 2
    b: 4, tail c     ->   bc: 3
    c: 3

For closed and maximal itemsets a node also keeps the entries that came *earlier*. An entry that all
its rows hold joins the node if it is later, and rules it out if it is earlier, so each closed
itemset is met just once. Here b joins a, which gives ab and abc. Then come b and bc, and c is ruled
out by b.
"""

from typing import Any, NamedTuple

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.mine.depth.bits import U, count_both, count_in_used, intersect, is_within, list_used
from wekapriori.mine.depth.compiling import kernel, step
from wekapriori.mine.depth.projection import Index, draw_bitmaps, find_companions, sort_rising

ALL, CLOSED, MAXIMAL = 0, 1, 2
DONE, PAUSED, NEEDS_ROOM = 0, 1, 2

# A node's entries are those from `begin` to `end`. `next` is the one to branch on next.
_OF_A_NODE = ("count", "length", "cover", "width", "begin", "tail", "next", "end")
NODE = np.dtype([(name, np.int64) for name in _OF_A_NODE])
ENTRY = np.dtype([(name, np.int32) for name in ("item", "bitmap", "count")])
FOUND = np.dtype([(name, np.int32) for name in ("length", "item", "count")])

_WORDS_PER_STEP = 16  # what it costs to visit an entry, beside its words
_FEW_EARLIER = 40


class Job(NamedTuple):
    kind: int
    least: int
    max_length: int
    most_work: int  # in words, before the search pauses


class Space(NamedTuple):
    """The memory that one search works in."""

    nodes: Array  # those from the root to the present one
    entries: Array
    words: Array  # the companions' bitmaps, and then the nodes' covers
    itemset: Array  # the present node's items
    tally: Array  # by item
    companions: Array
    found: Array  # the itemsets as a tree, in preorder; a mere prefix has the count 0


@kernel
def search(
    index: Index, job: Job, space: Space, path: Array, floor: int, stop: int
) -> tuple[int, int, int]:
    """Go down the entries of `path` and search on, until the node at depth `floor` reaches `stop`.

    Returns why it ended, the depth that it was at, and the size of what it found.
    """
    nodes, entries, words, itemset, tally, companions, found = space
    depth = n_found = n_written = work = 0
    n_retraced = len(path) - 1
    nodes[0].next, nodes[0].length = path[0], 0
    while True:
        parent = nodes[U(depth)]
        if parent.next >= (stop if depth == floor else parent.end) and not n_retraced:
            if depth == floor:
                return DONE, depth, n_found
            depth -= 1
            continue
        if work > job.most_work or n_found + len(itemset) > len(found):
            return PAUSED, depth, n_found
        if depth + 2 > len(nodes):
            return NEEDS_ROOM, depth, n_found

        node = nodes[U(depth + 1)]
        if depth == 0:
            cost = _first_node(
                index, job, parent.next, node, entries, words, itemset, tally, companions
            )
        else:
            cost = _child(job, parent, node, entries, words, itemset)
        if cost < 0:
            return NEEDS_ROOM, depth, n_found
        parent.next, n_written = parent.next + 1, min(n_written, parent.length)

        work += 0 if n_retraced else cost
        if n_retraced:
            n_retraced, depth = n_retraced - 1, depth + 1
            node.next, n_written = path[depth], node.length if job.kind == ALL else 0
        elif node.count:
            length, count = node.length, node.count
            if job.kind == MAXIMAL:
                length, count = _maximal(job, node, entries, words, itemset)
            if count and length <= job.max_length:
                n_found = _write(found, n_found, itemset, n_written, length, count)
                n_written = length
            if node.tail < node.end and node.length < job.max_length:
                node.next, depth = node.tail, depth + 1


@step
def _first_node(
    index: Index,
    job: Job,
    first: int,
    node: Any,
    entries: Array,
    words: Array,
    itemset: Array,
    tally: Array,
    companions: Array,
) -> int:
    """Make the node of a single item. Returns the work that it took, or -1 if there is no room."""
    is_condensed = job.kind != ALL
    n, n_seen = find_companions(index, first, job.least, tally, companions)
    node.count = index.starts[first + 1] - index.starts[first]
    width = node.width = (node.count + 63) // 64
    needs_bitmaps = is_condensed or (n > 1 and job.max_length > 2)
    node.cover = (n + 1) * width if needs_bitmaps else 0
    if node.cover + 4 * width > len(words) or n > len(entries):
        return -1
    sort_rising(companions, n)
    node.begin = node.tail = node.end = 0
    node.length, itemset[0], count = 1, first, node.count
    for at in range(n):
        item = companions[at]
        if item > first:
            _add_later(job, node, entries, itemset, item, (at + 1) * width, tally[item])
        else:
            _add_earlier(node, entries, item, (at + 1) * width)
            count = 0 if tally[item] == node.count else count
        tally[item] = (at + 1) * width
    node.count = count
    if needs_bitmaps and count:
        for at in range(U(node.cover + width)):
            words[at] = U(0) if at < U(node.cover) else ~U(0)
        draw_bitmaps(index, first, tally, words)
    for at in range(n):
        tally[companions[at]] = 0
    return 8 * n_seen + node.cover


@step
def _child(job: Job, parent: Any, node: Any, entries: Array, words: Array, itemset: Array) -> int:
    """Make the node of the parent's next entry. Returns the work, or -1 if there is no room.

    A node that is ruled out gets the count 0.
    """
    chosen, width = entries[U(parent.next)], parent.width
    node.count, node.length, node.width = chosen.count, parent.length + 1, width
    node.begin = node.tail = node.end = parent.end
    node.cover, itemset[U(parent.length)] = parent.cover + width, chosen.item
    n_later = parent.end - parent.next - 1
    if job.kind == ALL and (n_later == 0 or node.length == job.max_length):
        return _WORDS_PER_STEP
    if node.cover + 2 * width > len(words) or 2 * parent.end - parent.begin > len(entries):
        return -1
    intersect(words, node.cover, parent.cover, chosen.bitmap, width)
    may_be_sparse = n_later > 4 and 2 * node.count < 3 * width
    n_used = list_used(words, node.cover, width) if may_be_sparse else width
    if job.kind != ALL and not _inherit_earlier(job, parent, node, entries, words, n_used):
        node.count = 0
    for at in range(parent.next + 1, parent.end if node.count else 0):
        later = entries[U(at)]
        if parent.count == node.count or parent.count == later.count:  # one changes nothing
            count = min(node.count, later.count)
        else:
            count = count_in_used(words, node.cover, later.bitmap, width, n_used)
        if count >= job.least:
            _add_later(job, node, entries, itemset, later.item, later.bitmap, count)
    n_visited = parent.end - (parent.next if job.kind == ALL else parent.begin)
    return n_visited * (n_used + _WORDS_PER_STEP)


@step
def _inherit_earlier(
    job: Job, parent: Any, node: Any, entries: Array, words: Array, n_used: int
) -> bool:
    """Take over the earlier entries, unless one of them rules the node out.

    Where they are many, it pays to drop those that are no longer frequent.
    """
    for at in range(parent.begin, parent.next):
        if is_within(words, node.cover, entries[U(at)].bitmap, node.width):
            return False
    is_leaf = parent.next + 1 == parent.end
    keeps_all = is_leaf or (job.kind == CLOSED and parent.next - parent.begin < _FEW_EARLIER)
    for at in range(parent.begin, parent.next):
        item, bitmap = entries[U(at)].item, entries[U(at)].bitmap
        if keeps_all or count_in_used(words, node.cover, bitmap, node.width, n_used) >= job.least:
            _add_earlier(node, entries, item, bitmap)
    return True


@step
def _add_earlier(node: Any, entries: Array, item: int, bitmap: int) -> None:
    entry = entries[U(node.end)]
    entry.item, entry.bitmap = item, bitmap
    node.tail = node.end = node.end + 1


@step
def _add_later(
    job: Job, node: Any, entries: Array, itemset: Array, item: int, bitmap: int, count: int
) -> None:
    """All itemsets keep the items' order, as Apriori does. For the others, the rarest go first."""
    at = node.end
    if job.kind != ALL:
        if count == node.count:
            itemset[U(node.length)] = item
            node.length += 1
            return
        while at > node.tail and entries[U(at - 1)].count > count:
            entries[U(at)] = entries[U(at - 1)]
            at -= 1
    entry = entries[U(at)]
    entry.item, entry.bitmap, entry.count = item, bitmap, count
    node.end += 1


@step
def _maximal(job: Job, node: Any, entries: Array, words: Array, itemset: Array) -> tuple[int, int]:
    """The length and the count of the node with its whole tail, if that is maximal; or zeros.

    If it is frequent, nothing else below the node can be maximal, so the tail is cut off.
    """
    whole, count, length = node.cover, node.count, node.length
    for at in range(node.tail, node.end):
        entry = entries[U(at)]
        count = count_both(words, whole, entry.bitmap, node.width)
        if count < job.least:
            return 0, 0
        intersect(words, node.cover + node.width, whole, entry.bitmap, node.width)
        whole, itemset[U(length)], length = node.cover + node.width, entry.item, length + 1
    node.end = node.tail
    for at in range(node.tail - 1, node.begin - 1, -1):
        if count_both(words, whole, entries[U(at)].bitmap, node.width) >= job.least:
            return 0, 0
    return length, count


@step
def _write(
    found: Array, n_found: int, itemset: Array, n_written: int, length: int, count: int
) -> int:
    """Add an itemset, of whose items the first `n_written` are in the tree already."""
    for at in range(n_written, length):
        row = found[U(n_found)]
        row.length, row.item, row.count = at + 1, itemset[U(at)], count if at + 1 == length else 0
        n_found += 1
    return n_found
